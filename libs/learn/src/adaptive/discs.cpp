#include "adaptive/discs.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

#include "tensors.hpp"

namespace candle::adaptive {
namespace {

constexpr Index prior_count = 4;
constexpr Index explained = 4, significance = 5, misfit = 6, mending = 7;
constexpr float tiny = 1e-12F;

using Table = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Index place_of_largest(const Table& values) {
  return std::max_element(values.data(), values.data() + values.size()) - values.data();
}

}  // namespace

Discs::Discs(const Scene& scene, const at::Tensor& candidates, const at::Tensor& background)
    : positions_(to_matrix(scene.positions)),
      touching_(scene.cortex.touching.target.cpu()),
      largest_(positions_.rows() / 25 + 1),
      growths_(2 * candidates.size(0)) {
  const at::Tensor chosen = candidates.cpu();
  candidates_.assign(chosen.const_data_ptr<std::int64_t>(),
                     chosen.const_data_ptr<std::int64_t>() + chosen.size(0));
  Eigen::MatrixXf covariance = to_matrix(background);
  covariance.diagonal() *= 1 + diagonal_loading;
  whitener_ =
      covariance.llt().matrixU().solve(Eigen::MatrixXf::Identity(covariance.rows(), covariance.rows()));
  columns_ = multiply(to_matrix(scene.cortex.lead).transpose(), whitener_);
}

Discs::Growth Discs::grow(int centre, bool by_steps) const {
  Growth growth{.regions = {}, .inverse_norm = Vector::Zero(largest_)};
  std::vector<bool> is_reached(positions_.rows());
  is_reached[centre] = true;
  std::vector<std::pair<float, int>> frontier = {{0, centre}};
  Eigen::RowVectorXf column = Eigen::RowVectorXf::Zero(columns_.cols());
  const auto links = touching_.accessor<std::int64_t, 2>();
  while (std::ssize(growth.regions) < largest_ && !frontier.empty()) {
    const auto nearest = by_steps ? frontier.begin() : std::ranges::min_element(frontier);
    const int region = nearest->second;
    frontier.erase(nearest);
    column += columns_.row(region);
    growth.inverse_norm[std::ssize(growth.regions)] = 1 / std::sqrt(column.squaredNorm() + tiny);
    growth.regions.push_back(region);
    for (Index link = 0; link < links.size(1); ++link)
      if (const auto other = static_cast<int>(links[region][link]); !is_reached[other]) {
        is_reached[other] = true;
        frontier.emplace_back((positions_.row(other) - positions_.row(centre)).squaredNorm(), other);
      }
  }
  // A small island runs out of regions. The rest of its discs then have no score, and add nobody.
  growth.regions.resize(largest_, centre);
  return growth;
}

const Discs::Growth& Discs::growth(Index candidate, bool by_steps) {
  auto& known = growths_[2 * candidate + (by_steps ? 1 : 0)];
  if (!known) known = grow(candidates_[candidate], by_steps);
  return *known;
}

Vector Discs::closeness(Index candidate) const {
  constexpr auto reach = static_cast<float>(50 * millimetre);
  const Matrix offsets =
      positions_(candidates_, Eigen::placeholders::all).rowwise() - positions_.row(candidates_[candidate]);
  return (-(offsets.rowwise().squaredNorm().array() / (reach * reach)).square()).max(-20).exp();
}

void Discs::search(const Source& source, const Vector& unexplained, Matrix& features) {
  const Vector belief = source.share.cwiseProduct(unexplained);
  const float size = belief.sum();
  std::vector<const Growth*> growths;
  std::vector<float> log_priors;
  for (Index centre = 0; centre < belief.size(); ++centre)
    if (belief[centre] > 0.04F * belief.maxCoeff())
      for (const bool by_steps : {false, true}) {
        growths.push_back(&growth(centre, by_steps));
        log_priors.push_back(std::log(belief[centre]));
      }
  if (growths.empty()) return;

  const Vector responses = columns_ * source.field;
  Table scores(std::ssize(growths), largest_);
  for (Index row = 0; row < scores.rows(); ++row) {
    float sum = 0;
    for (Index last = 0; last < largest_; ++last) {
      sum += responses[growths[row]->regions[last]];
      scores(row, last) = sum * growths[row]->inverse_norm[last];
    }
  }
  const auto [best_row, best_last] = std::div(place_of_largest(scores), largest_);
  const float best = scores(best_row, best_last);
  Vector residual = source.field;
  for (const int region : std::span(growths[best_row]->regions).first(best_last + 1))
    residual -= best * growths[best_row]->inverse_norm[best_last] * columns_.row(region).transpose();
  // What the best disc leaves shows how far the noise and the lead field can be trusted.
  const float variance = std::max(0.1F, residual.squaredNorm() / static_cast<float>(residual.size()));

  const float weight = std::min(1.0F, size / 2);
  const Eigen::Map<const Eigen::ArrayXf> of_centre(log_priors.data(), scores.rows());
  const Table likelihood = scores * scores.abs() / (2 * variance);
  const Table of_size =
      -5 * (Eigen::ArrayXf::LinSpaced(largest_, 2, largest_ + 1.0F) / (size + 1)).log().square().transpose();
  for (Index prior = 0; prior < prior_count; ++prior) {
    Table posterior = (likelihood * (prior % 2 == 0 ? 1 : 0.33F)).colwise() + of_centre;
    if (prior >= 2) posterior.rowwise() += of_size.row(0);
    posterior = (posterior - posterior.maxCoeff()).max(-30).exp();
    Vector membership = Vector::Zero(positions_.rows());
    for (Index row = 0; row < scores.rows(); ++row) {
      float of_larger = 0;
      for (Index last = largest_ - 1; last >= 0; --last)
        membership[growths[row]->regions[last]] += of_larger += posterior(row, last);
    }
    features.row(prior) += weight / posterior.sum() * membership(candidates_).transpose();
  }

  const Eigen::RowVectorXf own = weight * source.share.transpose();
  features.row(explained) += own;
  features.row(significance) += (std::log1p(best * best / variance) / 2 - 2) * own;
  features.row(misfit) += std::log(variance) * own;
  for (Index candidate = 0; candidate < own.size(); ++candidate) {
    const auto column = columns_.row(candidates_[candidate]);
    features(mending, candidate) +=
        own[candidate] * column.dot(residual) / std::sqrt(variance * column.squaredNorm() + tiny);
  }
}

at::Tensor Discs::fit(const at::Tensor& samples, const at::Tensor& activity, const at::Tensor& probability) {
  constexpr int most_sources = 4;
  const Matrix white = multiply(to_matrix(samples), whitener_);
  const Matrix courses = to_matrix(activity);
  const Vector belief = to_matrix(probability.view({-1, 1}));
  const Eigen::ArrayXf strength = courses.colwise().norm().transpose().array() + tiny;
  const Matrix own_columns = columns_(candidates_, Eigen::placeholders::all);

  Matrix features = Matrix::Zero(fit_count, belief.size());
  Vector unexplained = belief;
  for (int found = 0; found < most_sources && unexplained.maxCoeff() > 0.05F; ++found) {
    const Index peak = place_of_largest(unexplained.array() * strength);
    const Vector near = closeness(peak);
    // The peak's time course says which regions are in step with it, and their mean is a better one.
    Source source;
    Vector course = courses.col(peak).normalized();
    Vector amplitude = courses.transpose() * course;
    for (int pass = 0; pass < 2; ++pass) {
      source.share = near.array() * (1.3F * amplitude.array() / strength).max(0).min(1).square();
      course = (courses * source.share.cwiseProduct(unexplained).cwiseProduct(amplitude)).normalized();
      amplitude = courses.transpose() * course;
    }
    const Vector of_others = amplitude.array() * (1 - source.share.array()) * (3 * belief.array()).min(1);
    source.field = white.transpose() * course - own_columns.transpose() * of_others;
    search(source, unexplained, features);
    unexplained.array() *= 1 - source.share.array();
  }
  const Table inside = features.topRows(prior_count).array().max(1e-3F).min(0.999F);
  features.topRows(prior_count) = (inside / (1 - inside)).log() / 3 + 1;
  return to_tensor(features).unsqueeze(0).to(samples.device());
}

}  // namespace candle::adaptive
