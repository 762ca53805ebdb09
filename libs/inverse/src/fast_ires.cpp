#include <algorithm>
#include <cmath>

#include "estimators.hpp"

namespace candle {
namespace {

constexpr Index most_courses = 8;
constexpr double weakest_course = 0.02;  // in energy, of the strongest
constexpr int most_rounds = 10;
constexpr int first_steps = 200;
constexpr int later_steps = 60;
constexpr float settled = 0.02F;  // relative change in a round

/// A value for each region or edge, and for each time course.
using Courses = Eigen::Array<float, Eigen::Dynamic, most_courses, Eigen::RowMajor>;
using Course = Eigen::Array<float, 1, most_courses>;

Eigen::Map<Matrix> as_matrix(Courses& values) { return {values.data(), values.rows(), most_courses}; }

/// 1 where a value is zero, falling to 1/21 at its column's largest.
Courses reweighted(const Courses& values) {
  const Course largest = values.abs().colwise().maxCoeff().max(1e-20F);
  return 0.05F / (values.abs().rowwise() / largest + 0.05F);
}

/// Minimises |u . D J| + |w . J| over the J with |X - G J|^2 <= bound, by Chambolle and Pock's primal-dual
/// method: a step needs one projection, where FISTA within ADMM needs twenty.
class EdgeSparseFit {
 public:
  EdgeSparseFit(const WhiteModel& model, Courses data, double bound, Courses start, const Course& sparsity)
      : model_(model),
        data_(std::move(data)),
        bound_(bound),
        sparsity_(sparsity),
        sources_(std::move(start)) {
    const Neighbours& neighbours = model.neighbours;
    for (int region = 0; region < std::ssize(neighbours); ++region)
      for (const int other : neighbours[region])
        if (other > region) {
          edges_.push_back({region, other});
          norm_ =
              std::max(norm_, static_cast<float>(neighbours[region].size() + neighbours[other].size() + 1));
        }
    edge_duals_.setZero(std::ssize(edges_), most_courses);
    edge_weights_.setOnes(std::ssize(edges_), most_courses);
    region_duals_.setZero(model.regions(), most_courses);
    region_weights_ = sparsity.replicate(model.regions(), 1);
  }

  [[nodiscard]] const Courses& sources() const { return sources_; }

  void run(int steps) {
    const float primal_step = 0.05F * sources_.abs().maxCoeff();
    const float dual_step = 1 / (primal_step * norm_);
    Courses ahead = sources_;
    Courses next(sources_.rows(), most_courses);
    for (int step = 0; step < steps; ++step) {
      region_duals_ = (region_duals_ + dual_step * ahead).min(region_weights_).max(-region_weights_);
      next = sources_ - primal_step * region_duals_;
      for (Index edge = 0; edge < std::ssize(edges_); ++edge) {
        const auto [a, b] = edges_[edge];
        const Course limit = edge_weights_.row(edge);
        const Course dual =
            (edge_duals_.row(edge) + dual_step * (ahead.row(a) - ahead.row(b))).min(limit).max(-limit);
        edge_duals_.row(edge) = dual;
        next.row(a) -= primal_step * dual;
        next.row(b) += primal_step * dual;
      }
      project(next);
      ahead = 2 * next - sources_;
      sources_.swap(next);
    }
  }

  void reweight() {
    region_weights_ = reweighted(sources_).rowwise() * sparsity_;
    if (edges_.empty()) return;
    for (Index edge = 0; edge < std::ssize(edges_); ++edge)
      edge_weights_.row(edge) = sources_.row(edges_[edge][0]) - sources_.row(edges_[edge][1]);
    edge_weights_ = reweighted(edge_weights_);
  }

 private:
  /// Onto the ellipsoid of those that fit the data. G's rows are orthogonal, so that takes one multiplier,
  /// which Newton's method finds from below.
  void project(Courses& sources) const {
    Courses residual = -data_;
    multiply_add(model_.gain, as_matrix(sources), as_matrix(residual));
    const Eigen::ArrayXd misfit = residual.square().rowwise().sum().cast<double>();
    double multiplier = 0;
    Eigen::ArrayXd kept = Eigen::ArrayXd::Ones(misfit.size());
    for (int step = 0; step < 30; ++step) {
      const double total = (misfit * kept.square()).sum();
      if (total < 1.0001 * bound_) break;
      multiplier += total * (std::sqrt(total / bound_) - 1) / (misfit * model_.power * kept.cube()).sum();
      kept = (1 + multiplier * model_.power).inverse();
    }
    residual.colwise() *= (multiplier * kept).cast<float>().eval();
    multiply_add(model_.columns, as_matrix(residual), as_matrix(sources), -1);
  }

  const WhiteModel& model_;
  Courses data_;
  double bound_;
  Course sparsity_;
  Courses sources_;
  std::vector<std::array<int, 2>> edges_;
  float norm_ = 1;  ///< a bound on the squared norm of [D; I]
  Courses edge_duals_;
  Courses edge_weights_;
  Courses region_duals_;
  Courses region_weights_;
};

/// The share of `energy` that may stay unexplained: with a known noise level, about the 95% quantile of
/// chi-squared.
double default_misfit(const WhiteModel& model, Index courses, double energy) {
  if (!model.knows_noise_level) return 0.05;
  const auto freedom = static_cast<double>(model.rank() * courses);
  return std::clamp((freedom + 1.645 * std::sqrt(2 * freedom)) / energy, 0.01, 0.9);
}

}  // namespace

Matrix fast_ires(const WhiteModel& model, const Matrix& data, const MethodSettings& settings) {
  const PrincipalAxes principal(data);
  const Index count =
      std::min(most_courses, (principal.energy >= weakest_course * principal.energy[0]).count());
  const double energy = principal.energy.head(count).sum();
  const Vector shares = (principal.energy.head(count) / energy).sqrt().cast<float>();
  const Matrix courses = shares.cwiseInverse().asDiagonal() * multiply(principal.axes.topRows(count), data);
  Courses maps = Courses::Zero(model.rank(), most_courses);
  maps.leftCols(count) = principal.axes.topRows(count).transpose() * shares.asDiagonal();

  Courses start(model.regions(), most_courses);
  multiply_into(weighted_mne_kernel(model, default_lambda2) / model.unit, as_matrix(maps), as_matrix(start));
  const Course sizes = start.abs().colwise().sum();
  const double misfit = settings.regularisation.value_or(default_misfit(model, count, energy));
  const auto alpha = static_cast<float>(settings.sparsity.value_or(0.08));
  EdgeSparseFit fit(model, maps, std::min(misfit, 0.99), start, alpha * sizes / sizes.maxCoeff());
  fit.run(first_steps);
  for (int round = 1; round < most_rounds; ++round) {
    const Courses before = fit.sources();
    fit.reweight();
    fit.run(later_steps);
    if ((fit.sources() - before).matrix().norm() < settled * before.matrix().norm()) break;
  }
  return multiply(model.unit * fit.sources().leftCols(count).matrix(), courses);
}

}  // namespace candle
