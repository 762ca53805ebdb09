#include "channel_subset.hpp"

#include <algorithm>
#include <cmath>

#include "candle/head/head_settings.hpp"
#include "candle/signal/channel_names.hpp"

namespace candle {
namespace {

constexpr int fewest_channels = 3;

/// Ascending. Those of `wanted` that `available` lacks go to `absent`.
std::vector<int> rows_of(const Names& wanted, const Names& available, Names& absent) {
  std::vector<int> rows;
  for (size_t index = 0; const auto& match : match_electrodes(wanted, available)) {
    if (match)
      rows.push_back(*match);
    else
      absent.push_back(wanted[index]);
    ++index;
  }
  std::ranges::sort(rows);
  rows.erase(std::ranges::unique(rows).begin(), rows.end());
  return rows;
}

Names picked(const Names& all, const std::vector<int>& rows) {
  Names kept;
  for (const int row : rows) kept.push_back(all.at(row));
  return kept;
}

/// From the top down, each as far as can be from those before it.
std::vector<int> spread_evenly(const Points& sensors, int count) {
  std::vector<int> rows;
  int next = 0;
  as_columns(sensors).row(2).maxCoeff(&next);
  Eigen::RowVectorXd distance = Eigen::RowVectorXd::Constant(std::ssize(sensors), 1e9);
  while (std::ssize(rows) < count) {
    rows.push_back(next);
    distance = distance.cwiseMin((as_columns(sensors).colwise() - sensors[next]).colwise().norm());
    distance[next] = -1;
    distance.maxCoeff(&next);
  }
  return rows;
}

}  // namespace

Names choose_channels(const std::string& entry, const DatasetReader& dataset, const Config& config) {
  if (entry == "all") return {};
  const Names& all = dataset.catalogue().channels;
  Names absent;
  if (const auto count = parse_number(entry)) {
    if (*count != std::floor(*count) || *count < fewest_channels || *count > static_cast<double>(all.size()))
      config.reject("eval.channels",
                    fmt::format("a count must be from {} to the data set's {}", fewest_channels, all.size()));
    const Names clinical = {"Fp1", "Fp2", "F7", "F3", "Fz", "F4", "F8", "T7", "C3", "Cz",
                            "C4",  "T8",  "P7", "P3", "Pz", "P4", "P8", "O1", "O2"};
    const std::vector<int> rows = rows_of(clinical, all, absent);
    const bool is_clinical = absent.empty() && *count == static_cast<double>(clinical.size());
    if (is_clinical) return picked(all, rows);
    int head = 0;
    while (dataset.is_skipped(head)) ++head;
    return picked(all, spread_evenly(dataset.head(head).electrodes, static_cast<int>(*count)));
  }
  Names notes;
  return place_sensors(load_subject({}), {.electrodes = name_or_file(config, entry), .trans = ""}, notes)
      .names;
}

std::vector<int> channel_rows(const Names& wanted, const DatasetReader& dataset) {
  Names absent;
  std::vector<int> rows = rows_of(wanted, dataset.catalogue().channels, absent);
  if (!absent.empty())
    throw InputError(dataset.path(), "lacks channels that eval.channels asks for: {}", list_briefly(absent));
  return rows;
}

}  // namespace candle
