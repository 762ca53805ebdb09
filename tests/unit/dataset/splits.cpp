#include "candle/dataset/splits.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "support/support.hpp"

namespace candle {
namespace {

/// Three heads a subject, four patterns a cluster and nine runs a pattern.
Catalogue split_catalogue(int subjects, const std::string& setting = "seed=1") {
  Catalogue catalogue;
  catalogue.config.set(setting);
  catalogue.heads.resize(3 * subjects);
  for (int i = 0; HeadEntry& head : catalogue.heads) head.subject = std::to_string(i++ % subjects);
  catalogue.patterns.resize(40);
  for (int i = 0; Pattern& pattern : catalogue.patterns) pattern.cluster = i++ / 4;
  catalogue.simulations.resize(360);
  for (int i = 0; SimulationEntry& run : catalogue.simulations) run.pattern = i++ / 9;
  assign_splits(catalogue);
  return catalogue;
}

TEST_CASE("three items give one of each split, and many give the fractions") {
  CHECK(interleaved_splits(3, {0.7, 0.15, 0.15}) ==
        std::vector{Split::training, Split::validation, Split::test});
  const auto many = interleaved_splits(1113, {0.7, 0.15, 0.15});
  CHECK(std::ranges::count(many, Split::training) == 779);
  CHECK(std::ranges::count(many, Split::test) == 167);
  CHECK(!std::ranges::contains(interleaved_splits(50, {0.8, 0.2, 0}), Split::test));
}

TEST_CASE("no subject is in the test and in another split") {
  for (const int subjects : {2, 3, 20}) {
    std::map<std::string, std::set<Split>> of_subject;
    std::set<Split> all;
    for (const HeadEntry& head : split_catalogue(subjects).heads) {
      of_subject[head.subject].insert(head.split);
      all.insert(head.split);
    }
    CHECK(all.size() == 3);
    for (const auto& [subject, splits] : of_subject)
      CHECK((splits.size() == 1 || (subjects == 2 && !splits.contains(Split::test))));
  }
}

TEST_CASE("held-out clusters are all test, and every other pattern has runs in each split") {
  const Catalogue catalogue = split_catalogue(5, "split.held_out_patterns=0.2");
  std::set<int> clusters;
  for (const int pattern : catalogue.held_out_patterns) clusters.insert(catalogue.patterns[pattern].cluster);
  CHECK(clusters.size() == 2);
  CHECK(catalogue.held_out_patterns.size() == 8);
  std::map<int, std::set<Split>> of_pattern;
  for (const SimulationEntry& run : catalogue.simulations) of_pattern[run.pattern].insert(run.split);
  for (const auto& [pattern, splits] : of_pattern)
    CHECK(splits == (clusters.contains(pattern / 4)
                         ? std::set{Split::test}
                         : std::set{Split::training, Split::validation, Split::test}));
}

TEST_CASE("fractions must sum to 1") {
  CHECK_REFUSED(split_catalogue(5, "split.fractions=[0.5, 0.1, 0.1]"), "must sum to 1");
}

}  // namespace
}  // namespace candle
