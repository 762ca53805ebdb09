#include "fixed_cap.hpp"

#include "candle/geometry/fitting.hpp"
#include "candle/signal/channel_names.hpp"
#include "candle/signal/preprocessing.hpp"
#include "candle/signal/spherical_spline.hpp"
#include "operators.hpp"

namespace candle {
namespace {

class FixedCapSolver final : public Solver {
 public:
  FixedCapSolver(std::shared_ptr<const Layer::Module> owner, FixedCapNetwork::Inverse inverse, Matrix to_cap,
                 std::string name, std::string units)
      : owner_(std::move(owner)),
        inverse_(std::move(inverse)),
        to_cap_(std::move(to_cap)),
        name_(std::move(name)),
        units_(std::move(units)) {}

  [[nodiscard]] Estimate apply(const Matrix& eeg) const override {
    const at::NoGradGuard no_gradients;
    return inverse_(multiply(to_cap_, eeg));
  }
  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] std::string units() const override { return units_; }

 private:
  std::shared_ptr<const Layer::Module> owner_;
  FixedCapNetwork::Inverse inverse_;
  Matrix to_cap_;
  std::string name_;
  std::string units_;
};

at::Tensor root_mean_square(const at::Tensor& signals) { return signals.square().mean({1, 2}, true).sqrt(); }

}  // namespace

FixedCapNetwork::FixedCapNetwork(Layout layout, std::string title, std::string units)
    : layout_(std::move(layout)), title_(std::move(title)), units_(std::move(units)) {}

Batch FixedCapNetwork::collate(std::span<const Window> windows, std::int64_t /*first*/) const {
  const std::int64_t count = std::ssize(windows);
  const std::int64_t samples = windows.front().samples();
  const std::int64_t coarse_samples = windows.front().activity.cols();
  const auto& resampler = windows.front().resampler;
  Batch batch = {torch::empty({count, channels(), regions()}),
                 torch::empty({count, coarse_samples, regions()}), torch::empty({count, samples, channels()}),
                 torch::empty({count, 1, 1}),
                 resampler ? to_tensor(resampler->transpose()) : torch::empty({0, 0})};
  for (Index index = 0; index < count; ++index) {
    const Window& window = windows[index];
    if (window.gain.rows() != channels() || window.gain.cols() != regions() || window.samples() != samples ||
        window.activity.cols() != coarse_samples)
      throw std::logic_error(title_ + " was given windows of several shapes");
    const float level = window.sensor_noise.norm() / std::sqrt(window.sensor_noise.size());
    matrix_at(batch[0], index) = window.gain;
    matrix_at(batch[1], index) = window.activity.transpose();
    matrix_at(batch[2], index) = window.sensor_noise.transpose() / (level > 0 ? level : 1);
    matrix_at(batch[3], index)(0, 0) = std::pow(10, -window.snr_db / 20);
  }
  return batch;
}

at::Tensor FormedWindows::resampled(const at::Tensor& coarse) const {
  return resampler.numel() == 0 ? coarse : product(resampler.expand({coarse.size(0), -1, -1}), coarse);
}

FormedWindows FixedCapNetwork::form(const Batch& batch) {
  FormedWindows windows{.resampler = batch[4], .coarse_activity = batch[1]};
  const at::Tensor clean = windows.resampled(product(batch[1], batch[0].mT()));
  const at::Tensor eeg = at::addcmul(clean, batch[2], batch[3] * root_mean_square(clean));
  windows.scale = root_mean_square(eeg).reciprocal();
  windows.eeg = eeg * windows.scale;
  windows.clean = clean * windows.scale;
  return windows;
}

at::Tensor FixedCapNetwork::standardised(const Matrix& eeg, double& deviation) const {
  const Eigen::MatrixXd centred = (eeg.colwise() - eeg.rowwise().mean().eval()).cast<double>();
  deviation = centred.norm() / std::sqrt(centred.size());
  return to_tensor((centred.transpose() / (deviation > 0 ? deviation : 1)).cast<float>())
      .unsqueeze(0)
      .to(device());
}

/// [the network's channels, the problem's]
Matrix FixedCapNetwork::to_own_cap(const Problem& problem, Names& notes) const {
  notes.push_back(fmt::format("The model uses the {} electrodes of its training cap.", channels()));
  if (problem.channels == layout_.channels) return Matrix::Identity(channels(), channels());
  // Electrodes come after any coils.
  const Index count = problem.types.empty() ? problem.gain.rows() : std::ranges::count(problem.types, "eeg");
  if (count == 0) throw InputError("--model", "{} was trained on EEG, and there is no EEG channel", title_);
  // The two heads share an atlas, so their regions say how one lies on the other.
  const Points wanted = transformed(layout_.electrodes, fit_affine(layout_.positions, problem.position));
  const Eigen::Affine3d centring(Eigen::Translation3d(-fit_sphere(wanted).centre));
  Matrix to_cap = Matrix::Zero(channels(), problem.gain.rows());
  auto from_electrodes = to_cap.rightCols(count);
  from_electrodes =
      spherical_spline(transformed(Points(problem.sensors.end() - count, problem.sensors.end()), centring),
                       transformed(wanted, centring));
  const auto matches =
      match_electrodes(layout_.channels, Names(problem.channels.end() - count, problem.channels.end()));
  Names missing;
  for (Index channel = 0; channel < channels(); ++channel) {
    if (const auto match = matches[channel])
      from_electrodes.row(channel) = Eigen::RowVectorXf::Unit(count, *match);
    else
      missing.push_back(layout_.channels[channel]);
  }
  if (!missing.empty())
    notes.back() += " These were interpolated by spherical splines: " + list_briefly(missing) + ".";
  return to_cap;
}

std::unique_ptr<Solver> FixedCapNetwork::solver(const Problem& problem, Names& notes) const {
  if (problem.regions != layout_.regions) throw std::logic_error(title_ + " was given another atlas");
  Matrix to_cap = average_referenced(to_own_cap(problem, notes));
  Inverse inverse = inverse_for(multiply(to_cap, problem.gain));
  return std::make_unique<FixedCapSolver>(shared_from_this(), std::move(inverse), std::move(to_cap), title_,
                                          units_);
}

}  // namespace candle
