#include "candle/head/bem.hpp"

#include <numbers>

#include "bem_solver.hpp"
#include "candle/core/threads.hpp"
#include "candle/geometry/surface_search.hpp"
#include "dipole_potentials.hpp"

namespace candle {
namespace {

/// [unknowns, electrodes]: how each electrode reads the potentials on the shells.
Matrix electrode_weights(const TiledShells& shells, const Points& electrodes) {
  Matrix weights = Matrix::Zero(unknown_offsets(shells).back(), std::ssize(electrodes));
  const SurfaceSearch scalp(shells.front().mesh);
  for (Index electrode = 0; electrode < weights.cols(); ++electrode) {
    const SurfacePoint closest = scalp.closest(electrodes[electrode]);
    for (int k = 0; k < 3; ++k)
      weights(closest.triangle[k], electrode) = static_cast<float>(closest.weights[k]);
  }
  return weights;
}

/// Turns weights on the shells' potentials into weights on the right-hand side of the equations.
Matrix transfer_matrix(const TiledShells& shells, const Conductivity& conductivity, const Matrix& weights) {
  Matrix transfer = solve_transposed(shells, weights);
  const auto ratio = static_cast<float>(conductivity.skull / conductivity.brain);
  if (ratio > 0.1F) return transfer;

  // Outside a resistive skull the potential is a small difference of large terms. Splitting off the potential
  // of a brain with an insulating skull removes them (Hamalainen and Sarvas 1989).
  TiledShell brain = shells.back();
  brain.jump = brain.sum;
  const Index rows = brain.padded_size();
  transfer *= ratio;
  transfer.bottomRows(rows) +=
      solve_transposed({brain}, (1 + ratio) * weights.bottomRows(rows) - 2 * transfer.bottomRows(rows));
  return transfer;
}

}  // namespace

Matrix bem_lead_field(const Shells& shells, const Conductivity& conductivity, const Points& electrodes,
                      const std::vector<Source>& sources) {
  const TiledShells tiled = {TiledShell(shells.scalp, conductivity.scalp, 0),
                             TiledShell(shells.outer_skull, conductivity.skull, conductivity.scalp),
                             TiledShell(shells.inner_skull, conductivity.brain, conductivity.skull)};
  Matrix transfer = transfer_matrix(tiled, conductivity, electrode_weights(tiled, electrodes));
  Matrix points(3, transfer.rows());
  for (Index first = 0; const TiledShell& shell : tiled) {
    points.middleCols(first, shell.padded_size()) = shell.coordinates;
    transfer.middleRows(first, shell.padded_size()) /= static_cast<float>(2 * std::numbers::pi * shell.sum);
    transfer
        .middleRows(first + std::ssize(shell.mesh.vertices),
                    shell.padded_size() - std::ssize(shell.mesh.vertices))
        .setZero();
    first += shell.padded_size();
  }

  constexpr Index sources_per_task = 48;
  Matrix lead_field = Matrix::Zero(std::ssize(sources), transfer.cols());
  parallel_for(divide_up(lead_field.rows(), sources_per_task), [&](Index task) {
    const Index first = task * sources_per_task;
    const Index count = std::min(sources_per_task, lead_field.rows() - first);
    multiply_add(dipole_potentials(std::span(sources).subspan(first, count), points), transfer,
                 lead_field.middleRows(first, count));
  });
  return lead_field.transpose();
}

}  // namespace candle
