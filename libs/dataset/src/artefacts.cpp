#include "artefacts.hpp"

#include "candle/dataset/sensor_noise.hpp"
#include "candle/geometry/mesh.hpp"
#include "candle/signal/filter.hpp"

namespace candle {
namespace {

bool is_electrode(const Problem& problem, Index channel) {
  return problem.types.empty() || problem.types[channel] == "eeg";
}

/// A bump that peaks somewhere in the window.
Eigen::RowVectorXf envelope(Index samples, double width_in_samples, Random& random) {
  const auto peak = static_cast<float>(random.below(samples));
  const auto time = Eigen::RowVectorXf::LinSpaced(samples, 0, static_cast<float>(samples - 1)).array();
  return (-((time - peak) / width_in_samples).square() / 2).exp();
}

}  // namespace

Matrix blink(const Problem& problem, Index samples, Random& random) {
  // The eyes lie under the frontal poles. Each is a dipole that a blink turns up, and a glance sideways.
  const auto cortex = bounding_box(problem.position);
  const Point between(cortex.center().x(), cortex.max().y() + random.uniform(-10, 5) * millimetre,
                      cortex.center().z() - random.uniform(30, 55) * millimetre);
  const Point moment =
      random.below(4) == 0 ? Point(random.uniform(-1, 1), 0, 0) : Point(0, random.uniform(0, 1), 1);
  Vector topography = Vector::Zero(std::ssize(problem.sensors));
  for (Index channel = 0; channel < topography.size(); ++channel)
    for (const double side : {-32 * millimetre, 32 * millimetre}) {
      const Point offset = problem.sensors[channel] - between - Point(side, 0, 0);
      constexpr double blur = 20 * millimetre;
      if (is_electrode(problem, channel))
        topography[channel] +=
            static_cast<float>(moment.dot(offset) / std::pow(offset.squaredNorm() + blur * blur, 1.5));
    }
  return topography * envelope(samples, random.uniform(0.04, 0.12) * problem.rate, random);
}

Matrix muscle_burst(const Problem& problem, Index samples, Random& random) {
  const Index channels = std::ssize(problem.sensors);
  Matrix burst = Matrix::Zero(channels, samples);
  for (auto muscles = 1 + random.below(4); muscles > 0; --muscles) {
    // Muscles lie around the rim of the scalp: take the lowest of three sensors.
    Point place = problem.sensors[random.below(channels)];
    for (int attempt = 0; attempt < 2; ++attempt)
      if (const Point& other = problem.sensors[random.below(channels)]; other.z() < place.z()) place = other;
    const double reach = random.uniform(8, 30) * millimetre;
    Matrix course = white_noise(1, samples, random);
    BandPass(0.12 * problem.rate, 0.4 * problem.rate, problem.rate).apply(course);
    course.array() *= envelope(samples, random.log_uniform(0.05, 2) * problem.rate, random).array();
    for (Index channel = 0; channel < channels; ++channel)
      if (is_electrode(problem, channel))
        burst.row(channel) +=
            static_cast<float>(std::exp(-(problem.sensors[channel] - place).norm() / reach)) * course;
  }
  return burst;
}

CorrelatedBackground::CorrelatedBackground(const Problem& problem, Index samples, Random& random) {
  constexpr Index components = 32;
  const Eigen::ArrayX3f places = as_columns(problem.position).transpose().cast<float>();
  const double reach = random.uniform(10, 30) * millimetre;
  Matrix by_component(components, places.rows());
  for (auto field : by_component.rowwise()) {
    const auto centre = places.row(random.below(places.rows())).eval();
    // The floor keeps far regions from values so small that arithmetic on them is slow.
    field = ((places.rowwise() - centre).square().rowwise().sum() / (-2 * reach * reach)).max(-20).exp();
    field *= static_cast<float>(random.log_uniform(0.5, 1));
  }
  fields = by_component.transpose();
  courses = power_law_noise(components, samples, random.uniform(1, 2), random);
  Matrix alpha = white_noise(components, samples, random);
  BandPass(8, std::min(12.0, 0.45 * problem.rate), problem.rate).apply(alpha);
  courses.colwise() -= courses.rowwise().mean().eval();
  courses =
      courses.rowwise().normalized() + static_cast<float>(random.uniform()) * alpha.rowwise().normalized();
  courses = std::sqrt(static_cast<float>(samples)) * courses.rowwise().normalized().eval();
}

}  // namespace candle
