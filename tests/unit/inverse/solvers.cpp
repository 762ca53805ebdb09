#include "candle/inverse/explained.hpp"
#include "candle/inverse/methods.hpp"
#include "candle/inverse/row_space.hpp"
#include "support/support.hpp"

namespace candle {
namespace {

Matrix referenced_gain() {
  Matrix gain =
      1e-3F * normal_matrix(19, 120, 1) * normal_matrix(120, 1, 2).array().exp().matrix().asDiagonal();
  gain.rowwise() -= gain.colwise().mean().eval();
  gain.col(50).setZero();
  return gain;
}

/// The regions lie in a chain, but for the empty one.
Problem chain_problem() {
  Problem problem{.gain = referenced_gain()};
  problem.neighbours.resize(120);
  for (int region = 1; region < 120; ++region)
    if (region != 50 && region != 51) {
      problem.neighbours[region - 1].push_back(region);
      problem.neighbours[region].push_back(region - 1);
    }
  return problem;
}

}  // namespace

TEST_CASE("unbiased methods find a single noiseless source exactly, however weak its column") {
  const Problem problem = chain_problem();
  for (const std::string method : {"sloreta", "eloreta", "lcmv", "music", "champagne"}) {
    INFO(method);
    const auto solver = make_solver(method, problem);
    for (int region = 0; region < 50; ++region) {
      int peak = 0;
      solver->apply(problem.gain.col(region) * normal_matrix(1, 9, 3)).map.maxCoeff(&peak);
      CHECK(peak == region);
    }
  }
}

TEST_CASE("MUSIC and Champagne recover three sources' waveforms") {
  const Problem problem = chain_problem();
  Matrix truth = Matrix::Zero(120, 40);
  truth({7, 61, 99}, Eigen::placeholders::all) = normal_matrix(3, 40, 4);
  const Matrix data = problem.gain * truth;
  CHECK(relative_error(make_solver("music", problem)->apply(data).activity, truth) < 1e-4);
  CHECK(relative_error(make_solver("champagne", problem, {.regularisation = 1e-4})->apply(data).activity,
                       truth) < 0.01);
}

TEST_CASE("every method takes silence, one sample, an empty region and a covariance of low rank") {
  Problem problem = chain_problem();
  const Eigen::MatrixXd mixing = 1e-6 * (problem.gain.leftCols(12).cast<double>()).colwise().normalized();
  problem.noise_covariance = mixing * mixing.transpose();
  const Matrix data = mixing.cast<float>() * normal_matrix(12, 1, 5) * 30;
  for (const std::string& method : classical_methods()) {
    INFO(method);
    const auto solver = make_solver(method, problem);
    CHECK(solver->apply(Matrix::Zero(19, 4)).active.empty());
    const Estimate estimate = solver->apply(data);
    CHECK(!estimate.active.empty());
    CHECK(estimate.map[50] == 0);
    // What lies outside the data's rank, such as a common offset, changes nothing.
    CHECK(relative_error(solver->apply(data.array() + 1e-5F).activity, estimate.activity) < 0.01);
  }
}

TEST_CASE("the share that the minimum norm explains is that of its estimate") {
  const auto white = whiten(chain_problem());
  const Matrix data = normal_matrix(19, 33, 6);
  for (const std::optional<double> lambda2 : {std::optional<double>(), {1e-3}, {5.0}}) {
    const Matrix currents = make_solver("mne", white, {.regularisation = lambda2})->apply(data).activity;
    CHECK(minimum_norm_share(*white, data, lambda2) ==
          doctest::Approx(explained_share(*white, data, currents)).epsilon(1e-5));
  }
}

TEST_CASE("a method that does not exist, and a covariance of zeros, are refused") {
  Problem problem = chain_problem();
  CHECK_REFUSED(make_solver("sloretta", problem), "did you mean 'sloreta'");
  problem.noise_covariance = Eigen::MatrixXd::Zero(19, 19);
  CHECK_REFUSED(make_solver("mne", problem), "noise covariance");
}

TEST_CASE("the average reference costs one rank") { CHECK(RowSpace(referenced_gain()).values.size() == 18); }

TEST_CASE("Otsu's threshold parts two groups, and nothing from a constant") {
  CHECK(above_otsu_threshold(Vector{{1, 9, 2, 1.5, 8, 0}}) == std::vector{1, 4});
  CHECK(above_otsu_threshold(Vector::Ones(5)).empty());
}

}  // namespace candle
