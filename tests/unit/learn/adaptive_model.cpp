#include <ATen/ops/arange.h>
#include <ATen/ops/eye.h>

#include "adaptive/active_set.hpp"
#include "adaptive/discs.hpp"
#include "candle/geometry/icosphere.hpp"
#include "candle/learn/trained_model.hpp"
#include "support/support.hpp"
#include "tensors.hpp"

namespace candle {
namespace {

/// Radial dipoles on an ellipsoid, in an endless conductor. The sensors are off centre, so that no two modes
/// are equally strong.
Problem toy_problem(int subdivisions, int sensor_subdivisions = 1) {
  const Mesh sphere = icosphere(subdivisions);
  Problem problem{.gain = {},
                  .area = Vector::Ones(std::ssize(sphere.vertices)),
                  .neighbours = vertex_neighbours(sphere),
                  .rate = 125};
  for (const Point& direction : sphere.vertices)
    problem.position.emplace_back(direction.cwiseProduct(Point(0.06, 0.075, 0.05)));
  for (const Point& direction : icosphere(sensor_subdivisions).vertices)
    problem.sensors.emplace_back(0.1 * direction + Point(0.003, 0.007, 0.011));
  problem.gain.resize(std::ssize(problem.sensors), problem.area.size());
  for (Index channel = 0; channel < problem.gain.rows(); ++channel)
    for (Index region = 0; region < problem.gain.cols(); ++region) {
      const Point offset = problem.sensors[channel] - problem.position[region];
      problem.gain(channel, region) =
          static_cast<float>(offset.dot(sphere.vertices[region]) / std::pow(offset.norm(), 3));
    }
  reference_eeg(problem.gain, {});
  return problem;
}

constexpr int source = 100;

/// A discharge around one region, over a background in all.
Matrix discharge(const Problem& problem, Index samples) {
  Matrix activity = 0.3 * normal_matrix(problem.gain.cols(), samples, 1);
  const Eigen::ArrayXf time = Eigen::ArrayXf::LinSpaced(samples, 0, static_cast<float>(samples - 1)) -
                              static_cast<float>(samples - 1) / 2;
  for (Index region = 0; region < activity.rows(); ++region)
    if ((problem.position[region] - problem.position[source]).norm() < 15 * millimetre)
      activity.row(region) += 8 * (-time.square() / 12).exp().matrix().transpose();
  return multiply(problem.gain, activity);
}

Estimate solve(const Problem& problem, const Matrix& eeg) {
  static const TrainedModel model(shipped_model_file());
  Names notes;
  return model.prepare(problem, notes)->apply(eeg);
}

double miss_mm(const Problem& problem, const Estimate& estimate) {
  Index likeliest = 0;
  estimate.probability->maxCoeff(&likeliest);
  return (problem.position[likeliest] - problem.position[source]).norm() / millimetre;
}

}  // namespace

TEST_CASE("the shipped model does not depend on units, sign or the order of channels") {
  const Problem problem = toy_problem(3);
  const Matrix eeg = discharge(problem, 125);
  const Estimate plain = solve(problem, eeg);
  Problem other = problem;
  other.gain = 1e-9F * problem.gain.colwise().reverse();
  const Estimate changed = solve(other, -1e-13F * eeg.colwise().reverse());
  CHECK(relative_error(*changed.probability, *plain.probability) < 0.01);
  // Without noise, a covariance has a condition of up to rank / diagonal_loading = 2e5, in single precision.
  CHECK(relative_error(changed.activity, -1e-4F * plain.activity) < 0.05);
  CHECK(relative_error(multiply(problem.gain, plain.activity), eeg) < 0.5);
}

TEST_CASE("the shipped model finds a discharge at any number of samples, regions and channels") {
  struct Sizes {
    int subdivisions, sensors, samples;
  };
  for (const auto& [subdivisions, sensors, samples] :
       {Sizes{3, 1, 1}, {3, 1, 13}, {3, 2, 125}, {3, 1, 900}, {2, 1, 125}, {4, 1, 125}}) {
    INFO(fmt::format("{} subdivisions, {} samples", subdivisions, samples));
    const Problem problem = toy_problem(subdivisions, sensors);
    const Estimate estimate = solve(problem, discharge(problem, samples));
    REQUIRE(estimate.activity.rows() == problem.gain.cols());
    REQUIRE(estimate.activity.cols() == samples);
    CHECK(estimate.activity.allFinite());
    CHECK(miss_mm(problem, estimate) < 15);
  }
}

TEST_CASE("silence, and a region without vertices, give zeros") {
  Problem problem = toy_problem(3);
  const Estimate silent = solve(problem, Matrix::Zero(problem.gain.rows(), 125));
  CHECK(silent.active.empty());
  CHECK(silent.map.isZero(0));
  problem.area[7] = 0;
  problem.gain.col(7).setZero();
  const Estimate estimate = solve(problem, discharge(problem, 125));
  CHECK((*estimate.probability)[7] == 0);
  CHECK(miss_mm(problem, estimate) < 15);
}

TEST_CASE("a noise covariance hides what it describes") {
  Problem problem = toy_problem(3);
  Index far = 0;
  (as_columns(problem.position).colwise() - problem.position[source]).colwise().norm().maxCoeff(&far);
  const Matrix eeg = discharge(problem, 125) + 60 * problem.gain.col(far) * normal_matrix(1, 125, 2);
  const Eigen::MatrixXd gain = problem.gain.cast<double>();
  const float without = (*solve(problem, eeg).probability)[far];
  problem.noise_covariance =
      0.09 * gain * gain.transpose() + 3600 * gain.col(far) * gain.col(far).transpose();
  const Estimate with = solve(problem, eeg);
  CHECK((*with.probability)[far] < without / 3);
  CHECK(miss_mm(problem, with) < 15);
}

TEST_CASE("the search over discs finds two sources' exact shapes from a blurred estimate") {
  const Problem problem = toy_problem(3, 2);
  const adaptive::Scene scene = adaptive::Staging(problem).scene;
  const Matrix lead = to_matrix(scene.cortex.lead);
  Matrix truth = Matrix::Zero(40, lead.cols());
  Matrix blurred = truth;
  Matrix probability = Matrix::Zero(1, lead.cols());
  for (const auto& [centre, radius] : {std::pair(source, 14 * millimetre), {500, 20 * millimetre}}) {
    const Matrix course = normal_matrix(truth.rows(), 1, centre);
    for (Index region = 0; region < lead.cols(); ++region) {
      const double distance = (problem.position[region] - problem.position[centre]).norm() / radius;
      const auto blur = static_cast<float>(std::exp(-distance * distance));
      if (distance < 1) truth.col(region) = course;
      blurred.col(region) += blur * course;
      probability(0, region) += blur;
    }
  }
  adaptive::Discs discs(scene, at::arange(lead.cols()), at::eye(lead.rows()).mul(1e-4));
  const Matrix fit = to_matrix(
      discs.fit(to_tensor(multiply(truth, lead.transpose())), to_tensor(blurred), to_tensor(probability))[0]);
  REQUIRE((truth.row(0).array() != 0).count() > 15);
  // The first row is a third of the logit, plus 1.
  CHECK(((fit.row(0).array() > 1) == (truth.row(0).array() != 0)).all());
}

TEST_CASE("the active set holds the likely regions, and one of each probable place") {
  Points line;
  for (int region = 0; region < 60; ++region) line.emplace_back(4 * millimetre * region, 0, 0);
  Vector probability = Vector::Constant(60, 0.002F);
  probability.head(8) << 0.9F, 0.9F, 0.9F, 0.9F, 0.8F, 0.6F, 0.2F, 0.1F;
  probability.segment(30, 5) << 0.15F, 0.16F, 0.2F, 0.16F, 0.15F;
  probability[50] = 0.25F;
  CHECK(adaptive::active_set(probability, line) == std::vector{0, 1, 2, 3, 4, 5, 32});
}

}  // namespace candle
