#include "candle/head/bem.hpp"

#include <numbers>

#include "bem_solver.hpp"
#include "candle/core/threads.hpp"
#include "candle/geometry/surface_search.hpp"
#include "dipole_fields.hpp"

namespace candle {
namespace {

/// Each electrode reads the scalp's potential at one point.
void set_electrode_weights(const TiledShell& scalp, const Points& electrodes, MatrixView weights) {
  const SurfaceSearch search(scalp.mesh);
  for (Index electrode = 0; electrode < weights.cols(); ++electrode) {
    const SurfacePoint closest = search.closest(electrodes[electrode]);
    for (int k = 0; k < 3; ++k)
      weights(closest.triangle[k], electrode) = static_cast<float>(closest.weights[k]);
  }
}

/// The magnetic field of the volume currents is that of dipoles on the shells, of density -jump V n
/// (Geselowitz 1970). These are they for a potential of one volt at each unknown.
std::vector<Source> secondary_sources(const TiledShells& shells) {
  std::vector<Source> sources;
  for (const TiledShell& shell : shells) {
    Points areas(shell.padded_size(), Point::Zero());
    for (const Triangle& triangle : shell.mesh.triangles)
      for (const int vertex : triangle) areas[vertex] += shell.mesh.vector_area(triangle) / 3;
    for (Index vertex = 0; vertex < shell.padded_size(); ++vertex)
      sources.push_back({{.position = shell.coordinates.col(vertex),
                          .moment = (-shell.jump * areas[vertex]).cast<float>()}});
  }
  return sources;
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

Matrix bem_lead_field(const Shells& shells, const Conductivity& conductivity, const std::vector<Coil>& coils,
                      const Points& electrodes, const std::vector<Source>& sources) {
  const TiledShells tiled = {TiledShell(shells.scalp, conductivity.scalp, 0),
                             TiledShell(shells.outer_skull, conductivity.skull, conductivity.scalp),
                             TiledShell(shells.inner_skull, conductivity.brain, conductivity.skull)};
  const CoilArray coil_array(coils);
  const Index coil_count = std::ssize(coils);
  Matrix weights = Matrix::Zero(unknown_offsets(tiled).back(), coil_count + std::ssize(electrodes));
  // In microtesla, the solver's sums of squares stay well within a float's range.
  constexpr float microtesla = 1e-6F;
  if (coil_count > 0)
    weights.leftCols(coil_count) = coil_array.outputs(secondary_sources(tiled)) / microtesla;
  set_electrode_weights(tiled.front(), electrodes, weights.rightCols(std::ssize(electrodes)));
  Matrix transfer = transfer_matrix(tiled, conductivity, weights);
  transfer.leftCols(coil_count) *= microtesla;

  Matrix points(3, transfer.rows());
  for (Index first = 0; const TiledShell& shell : tiled) {
    points.middleCols(first, shell.padded_size()) = shell.coordinates;
    transfer.middleRows(first, shell.padded_size()) /= static_cast<float>(2 * std::numbers::pi * shell.sum);
    first += shell.padded_size();
  }

  constexpr Index sources_per_task = 48;
  Matrix lead_field = Matrix::Zero(std::ssize(sources), transfer.cols());
  parallel_for(divide_up(lead_field.rows(), sources_per_task), [&](Index task) {
    const Index first = task * sources_per_task;
    const auto group =
        std::span(sources).subspan(first, std::min(sources_per_task, lead_field.rows() - first));
    auto rows = lead_field.middleRows(first, std::ssize(group));
    rows.leftCols(coil_count) = coil_array.outputs(group);
    multiply_add(dipole_potentials(group, points), transfer, rows);
  });
  return lead_field.transpose();
}

}  // namespace candle
