#include "spread.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "candle/core/log.hpp"
#include "candle/core/threads.hpp"

namespace candle {
namespace {

constexpr std::array label_texts = {&Labels::name, &Labels::subject, &Labels::scenario, &Labels::noise};
constexpr std::array label_numbers = {&Labels::snr_db, &Labels::depth_mm, &Labels::extent_cm2};

std::string packed(const Labels& labels) {
  Names fields;
  for (const auto text : label_texts) fields.push_back(without_controls(labels.*text));
  for (const auto number : label_numbers) fields.push_back(fmt::format("{}", labels.*number));
  return fmt::format("{}", fmt::join(fields, "\t"));
}

Labels unpacked(std::string_view line) {
  Labels labels;
  const auto fields = split(line, "\t");
  size_t next = 0;
  for (const auto text : label_texts) labels.*text = fields.at(next++);
  for (const auto number : label_numbers) labels.*number = parse_number(fields.at(next++)).value_or(missing);
  return labels;
}

/// Every rank's lines, in the ranks' order.
Names gathered(const World& world, const Names& own) {
  Names all;
  for (int rank = 0; rank < world.size(); ++rank) {
    std::string text = fmt::format("{}", fmt::join(own, "\n"));
    world.broadcast(text, rank);
    for (const auto line : words(text, "\n")) all.emplace_back(line);
  }
  return all;
}

}  // namespace

std::optional<Sample> load_or_skip(const SampleSet& set, int index, Names& skipped) {
  try {
    Sample sample = set.load(index);
    sample.labels.name = set.names[index];
    return sample;
  } catch (const InputError& error) {
    if (set.condition.experiment == Experiment::simulated) throw;
    skipped.push_back(without_controls(fmt::format("{} is left out. {}", set.names[index], error.what())));
    return std::nullopt;
  }
}

Outcomes for_each_sample(const World& world, const SampleSet& set, const std::string& task, Index width,
                         const std::function<void(const Sample&, std::span<double>)>& compute) {
  const Index count = std::ssize(set.names);
  // A rank takes neighbours, so that it builds few subjects' heads.
  const Index first = divide_up(count * world.rank(), world.size());
  const Index end = divide_up(count * (world.rank() + 1), world.size());
  Eigen::ArrayXXd values = Eigen::ArrayXXd::Zero(width, count);
  Eigen::ArrayXd was_read = Eigen::ArrayXd::Zero(count);
  Names labels;
  Names skipped;
  world.agree([&] {
    std::optional<Progress> progress;
    if (world.is_root()) progress.emplace(task + " " + set.condition.title(), end - first);
    for (Index next = first; next < end;) {
      std::vector<std::pair<Index, Sample>> batch;
      for (; next < end && std::ssize(batch) < 8 * thread_count(); ++next)
        if (auto sample = load_or_skip(set, static_cast<int>(next), skipped)) {
          labels.push_back(packed(sample->labels));
          batch.emplace_back(next, std::move(*sample));
        }
      parallel_for(std::ssize(batch), [&](Index slot) {
        const auto& [index, sample] = batch[slot];
        was_read[index] = 1;
        values.col(index) = missing;
        compute(sample, std::span(values.col(index).data(), width));
        if (progress) progress->advance();
      });
    }
  });
  // One rank alone has each value, so the sums are exact.
  world.sum(std::span(values.data(), values.size()));
  world.sum(std::span(was_read.data(), was_read.size()));

  Outcomes outcomes{.labels = {}, .values = {}, .skipped = gathered(world, skipped)};
  for (const std::string& line : gathered(world, labels)) outcomes.labels.push_back(unpacked(line));
  world.agree([&] {
    if (outcomes.labels.empty()) throw InputError("no sample could be read. " + outcomes.skipped.at(0));
  });
  std::vector<Index> kept;
  for (Index index = 0; index < count; ++index)
    if (was_read[index] != 0) kept.push_back(index);
  outcomes.values = values(Eigen::placeholders::all, kept);
  return outcomes;
}

}  // namespace candle
