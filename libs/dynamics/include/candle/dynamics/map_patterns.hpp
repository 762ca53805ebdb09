#pragma once

#include <Eigen/SparseCore>
#include <vector>

#include "candle/core/matrix.hpp"
#include "candle/dynamics/patterns.hpp"

namespace candle {

/// Maps over an atlas's regions, one a row.
struct NamedMaps {
  Names names;
  Matrix values;
};

/// Gives a map zero mean and unit length, so that a product of two is their correlation. A flat one becomes
/// zero.
void standardise(Eigen::Ref<Eigen::RowVectorXf> map);

/// A study's standardised map: a Gaussian of each region's distance from the nearest of its peaks.
Eigen::RowVectorXf map_of_peaks(const Points& peaks, const Eigen::ArrayX3f& positions);

/// The standardised maps of the `count` terms that say most about place. A term's map is its regression on
/// the studies' maps; `usage` is [studies, terms].
NamedMaps term_maps(const Matrix& study_maps, const Eigen::SparseMatrix<float>& usage, const Names& terms,
                    int count);

struct MapRecipe {
  explicit MapRecipe(const Config& config);

  int patterns;
  int variations;  ///< of each cluster
  int components;
  double drop;
  double smoothing;  ///< m
  std::uint64_t seed;
};

/// Describes standardised maps by their correlations with the terms' maps, reduces those by PCA, clusters
/// them, and perturbs each cluster's mean map. With too few maps there are fewer clusters, each of more
/// patterns.
std::vector<Pattern> patterns_from_maps(Matrix maps, const NamedMaps& terms, const Points& positions,
                                        const MapRecipe& recipe);

}  // namespace candle
