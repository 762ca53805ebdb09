#include "contenders.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "candle/signal/filter.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

/// From "NAME=FILE", or from a file that gives its own name: a run's model is called after the run.
std::pair<std::string, Path> named_file(const Config& config, const std::string& entry) {
  if (const size_t equals = entry.find('='); equals < entry.find('/'))
    return {entry.substr(0, equals), config.resolve(entry.substr(equals + 1))};
  const Path file = config.resolve(entry);
  Path named = fs::weakly_canonical(fs::absolute(file));
  if (named == model_file(named.parent_path())) named = named.parent_path();
  return {(fs::is_directory(named) ? named.filename() : named.stem()).string(), file};
}

Contender read_method(const Config& config, const std::string& entry) {
  Names known = classical_methods();
  if (std::ranges::contains(known, lower_case(entry))) return {.name = lower_case(entry)};
  if (entry == "candle") return {.name = entry, .source = TrainedModel(shipped_model_file())};
  const auto [name, file] = named_file(config, entry);
  known.emplace_back("candle");
  if (!fs::exists(file) && entry.find_first_of("=/.") == std::string::npos)
    throw InputError(entry, "is neither a method nor a model's file; did you mean '{}'?",
                     nearest_word(entry, known));
  return {.name = name, .source = TrainedModel(file)};
}

Estimate cropped(Estimate estimate, Index first, Index count) {
  if (count == estimate.activity.cols()) return estimate;
  return pool_over_time(estimate.activity.middleCols(first, count));
}

Estimate run_model(const TrainedModel& model, const Sample& sample) {
  const Preprocessing trained = model.preprocessing();
  Problem problem = sample.problem;
  problem.rate = trained.output_rate;
  Names notes;
  const auto solver = model.prepare(problem, notes);
  if (sample.scored < sample.data.cols() && model.architecture() == "adaptive") {
    // It takes windows of any length, and its probabilities are of the whole window.
    if (!sample.band_limited) return solver->apply(sample.scored_data());
    const Matrix data = resample(sample.data, sample.problem.rate, problem.rate);
    const auto at_model_rate = [&](Index index) {
      return std::min(data.cols() - 1,
                      std::lround(static_cast<double>(index) * problem.rate / sample.problem.rate));
    };
    const Index first = at_model_rate(sample.first_scored);
    return solver->apply(
        data.middleCols(first, at_model_rate(sample.first_scored + sample.scored - 1) - first + 1));
  }
  if (sample.problem.rate == problem.rate)
    return cropped(solver->apply(sample.data), sample.first_scored, sample.scored);
  if (!sample.band_limited) {
    // The model sees one window's worth of samples as if they were at its own rate.
    const Index count = std::clamp(trained.window_samples(), sample.scored, sample.data.cols());
    const Index first =
        std::clamp<Index>(sample.first_scored - (count - sample.scored) / 2, 0, sample.data.cols() - count);
    return cropped(solver->apply(sample.data.middleCols(first, count)), sample.first_scored - first,
                   sample.scored);
  }
  Estimate estimate = solver->apply(resample(sample.data, sample.problem.rate, problem.rate));
  estimate.activity =
      resample(estimate.activity, problem.rate, sample.problem.rate).leftCols(sample.data.cols()).eval();
  return cropped(std::move(estimate), sample.first_scored, sample.scored);
}

}  // namespace

std::vector<Contender> read_contenders(const Config& config) {
  std::vector<Contender> contenders;
  for (const std::string& entry : config.texts("eval.methods")) {
    if (entry == "classical")
      for (const std::string& method : classical_methods()) contenders.push_back({.name = method});
    else
      contenders.push_back(read_method(config, entry));
  }
  for (const std::string& entry : config.texts("eval.estimates")) {
    const auto [name, file] = named_file(config, entry);
    contenders.push_back({.name = name, .source = StoredEstimates(file)});
  }
  if (contenders.empty()) config.reject("eval.methods", "must name a method");
  std::set<std::string> names;
  for (const Contender& contender : contenders)
    if (contender.name.empty() || !names.insert(contender.name).second)
      throw InputError(contender.name, "each method needs a name of its own; give files as NAME=FILE");
  return contenders;
}

Estimate Contest::run(const Contender& contender, const MethodSettings& settings) {
  if (const auto* model = std::get_if<TrainedModel>(&contender.source)) return run_model(*model, sample_);
  if (const auto* stored = std::get_if<StoredEstimates>(&contender.source)) return stored->of(sample_);
  if (!white_) white_ = whiten(sample_.problem);
  const auto solver = make_solver(contender.name, white_, settings);
  // A beamformer needs many samples for its covariance.
  if (contender.name == "lcmv")
    return cropped(solver->apply(sample_.data), sample_.first_scored, sample_.scored);
  return solver->apply(sample_.scored_data());
}

}  // namespace candle
