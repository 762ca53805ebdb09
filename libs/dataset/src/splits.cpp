#include "candle/dataset/splits.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace candle {
namespace {

enum SplitDraw : std::uint8_t { of_heads, of_clusters, of_runs };

/// Gives each of `groups` a split, in random order.
std::vector<Split> shuffled_splits(int groups, const SplitFractions& fractions, std::uint64_t seed) {
  const std::vector<Split> sequence = interleaved_splits(groups, fractions);
  std::vector<Split> splits;
  for (const int place : Random(seed, Purpose::split, {of_heads}).permutation(groups))
    splits.push_back(sequence[place]);
  return splits;
}

void split_heads(std::vector<HeadEntry>& heads, const SplitFractions& fractions, std::uint64_t seed) {
  std::map<std::string, int> subjects;
  for (const HeadEntry& head : heads) subjects.try_emplace(head.subject, subjects.size());
  if (subjects.size() > 2) {
    const auto splits = shuffled_splits(static_cast<int>(subjects.size()), fractions, seed);
    for (HeadEntry& head : heads) head.split = splits[subjects[head.subject]];
    return;
  }
  // Of two subjects, the second is the test, and the first one's heads serve training and validation.
  const bool second_is_test = subjects.size() == 2 && fractions[2] > 0;
  const auto in_test = [&](const HeadEntry& head) { return second_is_test && subjects[head.subject] == 1; };
  const auto others = static_cast<int>(std::ssize(heads) - std::ranges::count_if(heads, in_test));
  const auto splits =
      shuffled_splits(others, {fractions[0], fractions[1], second_is_test ? 0 : fractions[2]}, seed);
  for (int next = 0; HeadEntry& head : heads) head.split = in_test(head) ? Split::test : splits[next++];
}

std::vector<int> hold_out_patterns(const std::vector<Pattern>& patterns, double share, std::uint64_t seed) {
  const int clusters = std::ranges::max(patterns, {}, &Pattern::cluster).cluster + 1;
  const auto place = Random(seed, Purpose::split, {of_clusters}).permutation(clusters);
  std::vector<int> held_out;
  for (int index = 0; index < std::ssize(patterns); ++index)
    if (patterns[index].cluster != no_cluster &&
        place[patterns[index].cluster] < std::lround(share * clusters))
      held_out.push_back(index);
  return held_out;
}

/// Each connectome gets a run, and the rest go by its number of heads. A connectome's runs are consecutive,
/// so it has its own share of the patterns.
void deal_to_connectomes(Catalogue& catalogue, Split split, bool backgrounds) {
  std::vector<SimulationEntry*> runs;
  for (SimulationEntry& run : catalogue.simulations)
    if (run.split == split && (catalogue.patterns[run.pattern].cluster == no_cluster) == backgrounds)
      runs.push_back(&run);
  std::vector<int> wanted;
  for (const HeadEntry& head : catalogue.heads)
    if (head.split == split) wanted.push_back(head.connectome);
  if (runs.empty() || wanted.empty()) return;

  const std::set distinct(wanted.begin(), wanted.end());
  if (runs.size() < distinct.size())
    catalogue.config.reject(
        backgrounds ? "sources.backgrounds" : "sources.count",
        fmt::format("gives a split only {} runs for {} connectomes", runs.size(), distinct.size()));
  std::multiset owners(distinct.begin(), distinct.end());
  const size_t rest = runs.size() - distinct.size();
  for (size_t i = 0; i < rest; ++i) owners.insert(wanted[i * wanted.size() / rest]);
  for (size_t next = 0; const int owner : owners) runs[next++]->connectome = owner;
}

}  // namespace

SplitFractions split_fractions(const Config& config) {
  const auto values = config.numbers("split.fractions", 3, {.low = 0, .high = 1});
  if (std::abs(values[0] + values[1] + values[2] - 1) > 1e-6)
    config.reject("split.fractions", "must sum to 1");
  return {values[0], values[1], values[2]};
}

std::vector<Split> interleaved_splits(size_t count, const SplitFractions& fractions) {
  const Eigen::Array3d wanted =
      Eigen::Array3d(fractions.data()) / (fractions[0] + fractions[1] + fractions[2]);
  Eigen::Array3d given = Eigen::Array3d::Zero();
  std::vector<Split> splits;
  while (splits.size() < count) {
    const Eigen::Array3d owed = wanted * static_cast<double>(splits.size() + 1) - given;
    int split = 0;
    (given == 0 && wanted > 0).select(Eigen::Array3d(30, 20, 10), owed).maxCoeff(&split);
    ++given[split];
    splits.push_back(static_cast<Split>(split));
  }
  return splits;
}

void assign_splits(Catalogue& catalogue) {
  const Config& config = catalogue.config;
  const SplitFractions fractions = split_fractions(config);
  split_heads(catalogue.heads, fractions, config.seed());
  catalogue.held_out_patterns = hold_out_patterns(
      catalogue.patterns, config.number("split.held_out_patterns", {.low = 0, .high = 1}), config.seed());

  std::vector<std::vector<SimulationEntry*>> runs(catalogue.patterns.size());
  for (SimulationEntry& simulation : catalogue.simulations) runs[simulation.pattern].push_back(&simulation);
  const std::vector<Split> sequence = interleaved_splits(catalogue.simulations.size(), fractions);
  size_t next = 0;
  for (int pattern = 0; pattern < std::ssize(runs); ++pattern) {
    // The backgrounds, which come last, open the sequence again, so that each split has one.
    if (pattern > 0 && catalogue.patterns[pattern].cluster == no_cluster &&
        catalogue.patterns[pattern - 1].cluster != no_cluster)
      next = 0;
    const bool held_out = std::ranges::binary_search(catalogue.held_out_patterns, pattern);
    for (const int run : Random(config.seed(), Purpose::split, {of_runs, pattern})
                             .permutation(static_cast<int>(runs[pattern].size())))
      runs[pattern][run]->split = held_out ? Split::test : sequence[next++];
  }
  for (const Split split : all_splits)
    for (const bool backgrounds : {false, true}) deal_to_connectomes(catalogue, split, backgrounds);
}

}  // namespace candle
