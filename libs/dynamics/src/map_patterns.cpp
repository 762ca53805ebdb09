#include "candle/dynamics/map_patterns.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "candle/core/threads.hpp"
#include "clustering.hpp"

namespace candle {
namespace {

/// Where the `count` largest values are, the largest first.
std::vector<int> largest(const Vector& values, Index count) {
  std::vector<int> order(values.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, std::greater(), [&](int index) { return values[index]; });
  order.resize(std::min(count, values.size()));
  return order;
}

/// [maps, components]. The maps' term vectors are `maps` times the terms' transpose; they are never formed.
Matrix reduced_term_vectors(const Matrix& maps, const Matrix& terms, int components, Random& random) {
  const Matrix covariance = multiply(multiply(terms, scatter_matrix(maps)), terms.transpose());
  return multiply(maps, multiply(leading_subspace(covariance, components, random), terms).transpose());
}

/// Rows sum to 1.
Matrix smoothing_matrix(const Points& positions, double width) {
  const Eigen::Matrix3Xf scaled = (as_columns(positions) / width).cast<float>();
  Matrix weights(scaled.cols(), scaled.cols());
  for (Index region = 0; region < scaled.cols(); ++region) {
    const Eigen::RowVectorXf squared = (scaled.colwise() - scaled.col(region)).colwise().squaredNorm();
    weights.row(region) = (squared.array().min(60) / -2).exp();
    weights.row(region) /= weights.row(region).sum();
  }
  return weights;
}

std::vector<int> perturbed(Vector map, const Matrix& smoothing, double drop, Random& random) {
  for (float& value : map)
    if (random.uniform() < drop) value = 0;
  const Vector smooth = smoothing * map;
  int peak = 0;
  const float threshold = smooth.maxCoeff(&peak) / 2;
  std::vector<int> regions;
  for (int region = 0; region < smooth.size(); ++region)
    if (smooth[region] > threshold || region == peak) regions.push_back(region);
  return regions;
}

std::string top_terms(const Vector& map, const NamedMaps& terms) {
  constexpr int shown = 6;  // the first few are often synonyms
  Names names;
  const Vector correlation = terms.values * map;
  for (const int term : largest(correlation, shown))
    if (names.empty() || correlation[term] > 0) names.push_back(terms.names[term]);
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

void standardise(Eigen::Ref<Eigen::RowVectorXf> map) {
  const Eigen::RowVectorXd centred = map.cast<double>().array() - map.cast<double>().mean();
  const bool flat = centred.norm() <= 1e-5 * map.cast<double>().norm();
  map = (centred * (flat ? 0 : 1 / centred.norm())).cast<float>();
}

Eigen::RowVectorXf map_of_peaks(const Points& peaks, const Eigen::ArrayX3f& positions) {
  constexpr auto width = static_cast<float>(6 * millimetre);
  constexpr float reach = 4 * width;
  Eigen::ArrayXf nearest = Eigen::ArrayXf::Constant(positions.rows(), reach * reach);
  for (const Point& peak : peaks) {
    const auto along = [&](int axis) {
      return (positions.col(axis) - static_cast<float>(peak[axis])).square();
    };
    nearest = nearest.min(along(0) + along(1) + along(2));
  }
  Eigen::RowVectorXf map = (nearest / (-2 * width * width)).exp();
  standardise(map);
  return map;
}

NamedMaps term_maps(const Matrix& study_maps, const Eigen::SparseMatrix<float>& usage, const Names& terms,
                    int count) {
  const Eigen::RowVectorXf mean = study_maps.colwise().mean();
  Matrix maps = Matrix::Zero(usage.cols(), study_maps.cols());
  parallel_for(usage.cols(), [&](Index term) {
    for (Eigen::SparseMatrix<float>::InnerIterator use(usage, term); use; ++use)
      maps.row(term) += use.value() * (study_maps.row(use.row()) - mean);
    // At this scale chance gives a rare and a common term maps of the same length.
    if (const float length = usage.col(term).norm(); length > 0) maps.row(term) /= length;
  });
  const std::vector<int> best = largest(maps.rowwise().norm(), count);
  NamedMaps chosen{.names = {}, .values = maps(best, Eigen::placeholders::all)};
  for (Index row = 0; row < chosen.values.rows(); ++row) {
    chosen.names.push_back(terms[best[row]]);
    standardise(chosen.values.row(row));
  }
  return chosen;
}

MapRecipe::MapRecipe(const Config& config)
    : patterns(pattern_count(config)),
      variations(config.integer("sources.variations", {.low = 1, .high = 1000})),
      components(config.integer("sources.components", {.low = 1, .high = 1000})),
      drop(config.number("sources.drop", {.low = 0, .high = 0.9})),
      smoothing(config.number("sources.smoothing_mm", {.low = 0.1, .high = 50}) * millimetre),
      seed(config.seed()) {}

std::vector<Pattern> patterns_from_maps(Matrix maps, const NamedMaps& terms, const Points& positions,
                                        const MapRecipe& recipe) {
  const auto clusters =
      static_cast<int>(std::min(divide_up(recipe.patterns, recipe.variations), maps.rows()));
  // A lone cluster's mean is the mean of all maps, and nothing would be left of it.
  if (clusters > 1) maps.rowwise() -= maps.colwise().mean().eval();
  Random random(recipe.seed, Purpose::map_clusters);
  const Matrix reduced = reduced_term_vectors(maps, terms.values, recipe.components, random);
  const Matrix means = cluster_means(maps, k_means(reduced, clusters, random), clusters);

  const Matrix smoothing = smoothing_matrix(positions, recipe.smoothing);
  std::vector<Pattern> patterns(recipe.patterns);
  parallel_for(recipe.patterns, [&](Index index) {
    const auto cluster = static_cast<int>(index * clusters / recipe.patterns);
    Random own(recipe.seed, Purpose::source_pattern, {index});
    patterns[index] = {.name = top_terms(means.row(cluster), terms),
                       .regions = perturbed(means.row(cluster), smoothing, recipe.drop, own),
                       .cluster = cluster};
  });
  return patterns;
}

}  // namespace candle
