#include <algorithm>
#include <memory>
#include <mutex>

#include "candle/geometry/graph.hpp"
#include "estimators.hpp"
#include "graph_modes.hpp"

namespace candle {
namespace {

constexpr Index most_modes = 300;

/// A connected part of the cortex, as a rule a hemisphere.
struct Piece {
  std::vector<int> regions;
  Matrix modes;  ///< [regions, modes], each times its prior standard deviation
};

/// A mode's variance is minus the logarithm of its eigenvalue, as a share of 1.05 times the largest that is
/// kept.
Matrix weighted_modes(const std::vector<int>& regions, const Neighbours& neighbours) {
  if (regions.size() == 1) return Matrix::Ones(1, 1);
  Neighbours graph;
  for (const int region : regions)
    for (int& other : graph.emplace_back(neighbours[region]))
      other = static_cast<int>(std::ranges::lower_bound(regions, other) - regions.begin());
  auto [values, vectors] = smoothest_modes(graph, most_modes);
  values[0] = values[1];
  const Vector deviations = (-(values / (1.05F * values.maxCoeff())).log()).sqrt();
  return vectors * deviations.asDiagonal();
}

/// Heads with one atlas share their modes, so the last ones are kept.
std::shared_ptr<const std::vector<Piece>> pieces_with_modes(const Neighbours& neighbours) {
  static std::mutex mutex;
  static Neighbours last_graph;
  static std::shared_ptr<const std::vector<Piece>> last_pieces;
  const std::scoped_lock lock(mutex);
  if (neighbours != last_graph) {
    const std::vector<int> piece_of = connected_pieces(neighbours);
    std::vector<Piece> pieces(std::ranges::max(piece_of) + 1);
    for (int region = 0; const int piece : piece_of) pieces[piece].regions.push_back(region++);
    parallel_for(std::ssize(pieces), [&](Index index) {
      pieces[index].modes = weighted_modes(pieces[index].regions, neighbours);
    });
    last_pieces = std::make_shared<const std::vector<Piece>>(std::move(pieces));
    last_graph = neighbours;
  }
  return last_pieces;
}

}  // namespace

Matrix gbf_kernel(const WhiteModel& model, double lambda2) {
  Matrix prior_columns(model.regions(), model.rank());
  const auto pieces = pieces_with_modes(model.neighbours);
  for (const Piece& piece : *pieces) {
    const Matrix columns = model.columns(piece.regions, Eigen::placeholders::all);
    prior_columns(piece.regions, Eigen::placeholders::all) =
        multiply(piece.modes, times(piece.modes.transpose(), columns));
  }
  return minimum_norm_kernel(model, prior_columns, lambda2);
}

}  // namespace candle
