#include "candle/head/problem_parts.hpp"

#include <algorithm>
#include <map>

namespace candle {

Matrix merged_gain(const Matrix& gain, const RegionGroups& groups) {
  Matrix merged = Matrix::Zero(gain.rows(), std::ssize(groups));
  for (Index channel = 0; channel < gain.rows(); ++channel)
    for (Index group = 0; group < merged.cols(); ++group)
      for (const int region : groups[group]) merged(channel, group) += gain(channel, region);
  return merged;
}

Problem with_merged_regions(Problem problem, const RegionGroups& groups) {
  std::vector<int> group_of(problem.neighbours.size(), no_region);
  for (int group = 0; group < std::ssize(groups); ++group)
    for (const int region : groups[group]) group_of[region] = group;
  Points position(groups.size(), Point::Zero());
  Vector area = Vector::Zero(std::ssize(groups));
  Neighbours neighbours(groups.size());
  Names names;
  for (int group = 0; group < std::ssize(groups); ++group) {
    for (const int region : groups[group]) {
      position[group] += problem.area[region] * problem.position[region];
      area[group] += problem.area[region];
      for (const int touching : problem.neighbours[region])
        if (const int other = group_of[touching];
            other != group && other != no_region && !std::ranges::contains(neighbours[group], other))
          neighbours[group].push_back(other);
    }
    position[group] /= area[group];
    if (!problem.regions.empty()) names.push_back(problem.regions[groups[group].front()]);
  }
  problem.gain = merged_gain(problem.gain, groups);
  problem.position = std::move(position);
  problem.area = std::move(area);
  problem.neighbours = std::move(neighbours);
  problem.regions = std::move(names);
  return problem;
}

Vector gain_of_sensor_type(const Problem& problem) {
  const auto type_of = [&](Index channel) { return problem.types.empty() ? "eeg" : problem.types[channel]; };
  const Eigen::VectorXd power = problem.gain.rowwise().squaredNorm().cast<double>();
  std::map<std::string, Eigen::Array2d> power_and_count;
  for (Index channel = 0; channel < problem.gain.rows(); ++channel)
    power_and_count.try_emplace(type_of(channel), 0, 0).first->second += Eigen::Array2d(power[channel], 1);
  Vector norms(problem.gain.rows());
  for (Index channel = 0; channel < norms.size(); ++channel) {
    const Eigen::Array2d& sums = power_and_count[type_of(channel)];
    norms[channel] = sums[0] > 0 ? static_cast<float>(std::sqrt(sums[0] / sums[1])) : 1;
  }
  return norms;
}

}  // namespace candle
