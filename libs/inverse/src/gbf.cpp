#include <Eigen/Eigenvalues>
#include <algorithm>
#include <mutex>

#include "candle/core/threads.hpp"
#include "estimators.hpp"

namespace candle {
namespace {

constexpr Index most_modes = 300;
constexpr size_t largest_piece = 2500;  // regions; the modes' cost grows with the cube

/// A connected part of the cortex, as a rule a hemisphere.
struct Piece {
  std::vector<int> regions;
  Matrix modes = {};  ///< [regions, modes], each times its prior standard deviation
};

std::vector<Piece> connected_regions(const Neighbours& neighbours) {
  std::vector<Piece> pieces;
  std::vector<bool> reached(neighbours.size());
  for (int seed = 0; seed < std::ssize(neighbours); ++seed) {
    if (reached[seed]) continue;
    reached[seed] = true;
    std::vector regions{seed};
    for (size_t next = 0; next < regions.size(); ++next)
      for (const int other : neighbours[regions[next]])
        if (!reached[other]) {
          reached[other] = true;
          regions.push_back(other);
        }
    if (regions.size() > largest_piece)
      throw InputError("gbf", "takes at most {} regions a hemisphere, and this atlas has {}", largest_piece,
                       regions.size());
    std::ranges::sort(regions);
    pieces.push_back({.regions = std::move(regions)});
  }
  return pieces;
}

/// The smoothest eigenvectors of the graph's Laplacian. A mode's variance is minus the logarithm of its
/// eigenvalue, as a share of 1.05 times the largest that is kept.
Matrix weighted_modes(const std::vector<int>& regions, const Neighbours& neighbours) {
  const Index size = std::ssize(regions);
  if (size == 1) return Matrix::Ones(1, 1);
  Eigen::MatrixXf laplacian = Eigen::MatrixXf::Zero(size, size);
  for (Index row = 0; row < size; ++row)
    for (const int other : neighbours[regions[row]]) {
      laplacian(row, std::ranges::lower_bound(regions, other) - regions.begin()) = -1;
      laplacian(row, row) += 1;
    }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> solver(laplacian);
  Eigen::ArrayXf values = solver.eigenvalues().head(std::min(size, most_modes));
  values[0] = values[1];
  const Vector deviations = (-(values / (1.05F * values.maxCoeff())).log()).sqrt();
  return solver.eigenvectors().leftCols(values.size()) * deviations.asDiagonal();
}

/// Heads with one atlas share their modes, so the last ones are kept.
std::shared_ptr<const std::vector<Piece>> pieces_with_modes(const Neighbours& neighbours) {
  static std::mutex mutex;
  static Neighbours last_graph;
  static std::shared_ptr<const std::vector<Piece>> last_pieces;
  const std::scoped_lock lock(mutex);
  if (neighbours != last_graph) {
    std::vector<Piece> pieces = connected_regions(neighbours);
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
    const Matrix fields = multiply(model.gain(Eigen::placeholders::all, piece.regions), piece.modes);
    prior_columns(piece.regions, Eigen::placeholders::all) = multiply(piece.modes, fields.transpose());
  }
  return minimum_norm_kernel(model, prior_columns, lambda2);
}

}  // namespace candle
