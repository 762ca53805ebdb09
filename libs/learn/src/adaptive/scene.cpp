#include "adaptive/scene.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/linalg_eigh.h>

#include <Eigen/Cholesky>
#include <algorithm>

#include "adaptive/region_graphs.hpp"
#include "candle/head/problem_parts.hpp"
#include "tensors.hpp"

namespace candle::adaptive {
namespace {

/// Whitening by a covariance as it is would blow up the lead field's errors along with its weakest
/// directions.
Matrix sensor_whitener(const Problem& problem) {
  const Vector scale = gain_of_sensor_type(problem).cwiseInverse();
  if (!problem.noise_covariance) return scale.asDiagonal();
  constexpr double loading = 0.03;
  Eigen::MatrixXd covariance =
      scale.cast<double>().asDiagonal() * *problem.noise_covariance * scale.cast<double>().asDiagonal();
  covariance /= covariance.diagonal().mean();
  covariance.diagonal().array() += loading;
  const Eigen::LLT<Eigen::MatrixXf> factor(covariance.cast<float>());
  if (factor.info() != Eigen::Success || !covariance.allFinite())
    throw InputError("the noise covariance is zero, or is not positive");
  return factor.matrixL().solve(Eigen::MatrixXf(scale.asDiagonal()));
}

at::Tensor traits_of(const Problem& problem, const Points& places, const Matrix& lead) {
  const Index regions = lead.cols();
  Matrix traits(Cortex::trait_count, regions);
  traits.topRows(3) = as_columns(places).cast<float>();
  traits.row(0) = 2 * traits.row(0).array().abs() - 1.7F;
  traits.row(3) = (lead.colwise().squaredNorm().array() * regions / lead.rows() + 1e-4F).log() / 2;
  traits.row(4) = (problem.area.transpose().array() / problem.area.mean()).log();
  return to_tensor(traits).unsqueeze(0);
}

}  // namespace

Cortex Cortex::part(const at::Tensor& chosen) const {
  const at::Tensor own_places = at::arange(chosen.size(0), chosen.options());
  const at::Tensor places = chosen.new_full({lead.size(1)}, -1).index_copy_(0, chosen, own_places);
  const auto within = [&](const Graph& graph) {
    const at::Tensor target = places.take(graph.target.index_select(0, chosen));
    return Graph{.target = target.where(target.ge(0), own_places.unsqueeze(1)),
                 .weight = graph.weight.index_select(0, chosen).mul_(target.ge(0))};
  };
  return {.lead = lead.index_select(1, chosen),
          .traits = traits.index_select(2, chosen),
          .touching = within(touching),
          .near = within(near),
          .opposite = within(opposite)};
}

Scene Scene::unpack(std::span<const at::Tensor> tensors) {
  return {.cortex = {tensors[0],
                     tensors[1],
                     {tensors[2], tensors[3]},
                     {tensors[4], tensors[5]},
                     {tensors[6], tensors[7]}},
          .positions = tensors[8],
          .noise_columns = tensors[9],
          .noise_traits = tensors[10],
          .mode_depth = tensors[11],
          .facts = tensors[12]};
}

std::vector<at::Tensor> Scene::pack() const {
  return {cortex.lead,
          cortex.traits,
          cortex.touching.target,
          cortex.touching.weight,
          cortex.near.target,
          cortex.near.weight,
          cortex.opposite.target,
          cortex.opposite.weight,
          positions,
          noise_columns,
          noise_traits,
          mode_depth,
          facts};
}

Staging::Staging(const Problem& problem) {
  constexpr int merged_count = 1000;
  const Index given = (problem.area.array() > 0).count();
  if (given < 2 || problem.gain.isZero(0))
    throw InputError("the model needs a lead field of at least two regions");
  if (!problem.gain.allFinite()) throw InputError("the lead field has values that are not finite");
  groups = merge_regions(problem.neighbours, problem.position, problem.area,
                         given > most_regions ? merged_count : static_cast<int>(given));
  std::optional<Problem> merged;
  if (std::ssize(groups) < problem.gain.cols()) merged = with_merged_regions(problem, groups);
  const Problem& used = merged ? *merged : problem;

  const Matrix whitener = sensor_whitener(used);
  const Matrix white = used.noise_covariance ? multiply(whitener, used.gain)
                                             : Matrix(whitener.diagonal().asDiagonal() * used.gain);
  const auto [values, vectors] = at::linalg_eigh(to_tensor(multiply(white, white.transpose())));
  const Eigen::ArrayXf power = to_matrix(values.unsqueeze(1)).col(0).reverse();
  // Below this lie the directions that a reference or a projection removed, and rounding.
  const Index rank = std::min(most_modes, (power > 2e-6F * power[0]).count());
  const float scale = std::sqrt(static_cast<float>(rank) / power.head(rank).sum());
  const Matrix modes = scale * to_matrix(vectors).rightCols(rank).rowwise().reverse().transpose();
  const Matrix lead = multiply(modes, white);
  to_modes = multiply(modes, whitener);

  const Index channels = to_modes.cols();
  Matrix noise(rank, rank + channels);
  noise.leftCols(rank).setIdentity();
  noise.rightCols(channels) = to_modes * gain_of_sensor_type(used).asDiagonal();
  noise.rightCols(channels) *= std::sqrt(static_cast<float>(rank)) / noise.rightCols(channels).norm();
  Matrix noise_traits = Matrix::Zero(2, noise.cols());
  noise_traits.row(0).head(rank).setOnes();
  noise_traits.row(1).head(rank) = (power.head(rank) / power[0]).log().transpose() / 2;

  const auto octaves = [](Index count, double usual) {
    return static_cast<float>(std::log(static_cast<double>(count) / usual));
  };
  const auto coils = std::ranges::count_if(used.types, [](const std::string& type) { return type != "eeg"; });
  Matrix facts(Scene::fact_count, 1);
  facts << octaves(rank, 40), octaves(channels, 48) / 2, octaves(lead.cols(), 1000),
      static_cast<float>(coils) / static_cast<float>(channels), used.noise_covariance ? 1.0F : 0.0F,
      used.is_template ? 1.0F : 0.0F;

  const Points places = standard_places(used);
  scene = {.cortex = {.lead = to_tensor(lead),
                      .traits = traits_of(used, places, lead),
                      .touching = touching_graph(used),
                      .near = {},
                      .opposite = {}},
           .positions = to_tensor(as_columns(used.position).transpose().cast<float>()),
           .noise_columns = to_tensor(noise),
           .noise_traits = to_tensor(noise_traits).unsqueeze(0),
           .mode_depth = to_tensor(noise_traits.row(1).head(rank))[0],
           .facts = to_tensor(facts).unsqueeze(0)};
  std::tie(scene.cortex.near, scene.cortex.opposite) = near_and_opposite_graphs(places);
}

}  // namespace candle::adaptive
