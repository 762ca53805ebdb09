#include <array>

#include "baselines.hpp"
#include "candle/geometry/fitting.hpp"
#include "candle/signal/spherical_spline.hpp"
#include "operators.hpp"

namespace candle {
namespace {

constexpr std::int64_t image_side = 9;
constexpr std::int64_t filters = 64;
constexpr std::int64_t hidden_units = 200;
constexpr double dropout = 0.2;
/// Of the two convolutions and the dense layer.
constexpr std::array<std::int64_t, 3> units = {filters * 7 * 7, filters * 5 * 5, hidden_units};

/// [pixels, channels]: the scalp from above, in the projection that keeps distances from its top. Pixels
/// beyond the lowest electrode stay zero.
Matrix scalp_image(const Points& electrodes) {
  const Points directions =
      transformed(electrodes, Eigen::Affine3d(Eigen::Translation3d(-fit_sphere(electrodes).centre)));
  double reach = 0;
  for (const Point& direction : directions)
    reach = std::max(reach, std::atan2(direction.head<2>().norm(), direction.z()));
  Points pixels;
  Vector inside(image_side * image_side);
  for (Index pixel = 0; pixel < inside.size(); ++pixel) {
    const Eigen::Vector2d place =
        (Eigen::Vector2i(pixel % image_side, pixel / image_side).cast<double>().array() + 0.5) * 2 /
            image_side -
        1;
    const double angle = reach * place.norm();
    const Eigen::Vector2d sideways = std::sin(angle) * place.normalized();
    pixels.emplace_back(sideways.x(), sideways.y(), std::cos(angle));
    inside[pixel] = place.norm() <= 1 ? 1 : 0;
  }
  return inside.asDiagonal() * spherical_spline(directions, pixels);
}

at::Tensor unit_samples(const at::Tensor& signals) {
  return signals * (signals.square().sum(-1, true) + 1e-20).rsqrt();
}

class ConvDip final : public FixedCapNetwork {
 public:
  ConvDip(const Layout& layout, std::uint64_t seed)
      : FixedCapNetwork(layout, "ConvDip", "A m / m^2"),
        seed_(seed),
        image_(register_buffer("image", to_tensor(scalp_image(layout.electrodes)))) {
    add_layer("convolution0", {filters, 1, 3, 3});
    add_layer("convolution1", {filters, filters, 3, 3});
    add_layer("hidden", {hidden_units, units[1]});
    add_layer("output", {regions(), hidden_units});
  }

  /// Appends the dropout's factors, [windows, 1, units], which a window's samples share.
  [[nodiscard]] Batch collate(std::span<const Window> windows, std::int64_t first) const override {
    Batch batch = FixedCapNetwork::collate(windows, first);
    batch.push_back(torch::empty({std::ssize(windows), 1, units[0] + units[1] + units[2]}));
    for (Index index = 0; index < std::ssize(windows); ++index) {
      Random random(seed_, Purpose::dropout, {first + index});
      auto factors = matrix_at(batch.back(), index);
      for (float& factor : factors.row(0)) factor = random.uniform() < dropout ? 0 : 1 / (1 - dropout);
    }
    return batch;
  }

  [[nodiscard]] Names loss_names() const override { return {"cosine_loss"}; }

  /// One less the cosine between each sample's estimate and its activity.
  [[nodiscard]] at::Tensor losses(const Batch& batch) const override {
    const FormedWindows windows = form(batch);
    const at::Tensor estimate = forward(windows.eeg, batch.back().split_with_sizes(units, -1));
    return 1 - (unit_samples(estimate) * unit_samples(windows.activity())).sum(-1).mean().unsqueeze(0);
  }

 private:
  /// With Glorot's uniform weights.
  void add_layer(const std::string& name, at::IntArrayRef shape) {
    const at::Tensor weights = 2 * torch::rand(shape) - 1;
    const double fans = weights[0].numel() + weights.select(1, 0).numel();
    weights_.push_back(register_parameter(name + "_weights", weights * std::sqrt(6 / fans)));
    biases_.push_back(register_parameter(name + "_bias", torch::zeros({shape[0]})));
  }

  /// Without `factors` nothing drops out.
  [[nodiscard]] at::Tensor forward(const at::Tensor& eeg, const std::vector<at::Tensor>& factors = {}) const {
    const auto activate = [&](int layer, const at::Tensor& x) {
      const at::Tensor active = x.tanh().reshape({eeg.size(0), eeg.size(1), -1});
      return factors.empty() ? active : active * factors[layer];
    };
    at::Tensor x = dense(unit_samples(eeg) * std::sqrt(channels()), image_);
    for (int layer = 0; layer < 2; ++layer) {
      const std::int64_t side = image_side - 2 * layer;
      x = activate(layer, at::conv2d(x.view({-1, weights_[layer].size(1), side, side}), weights_[layer],
                                     biases_[layer]));
    }
    return dense(activate(2, dense(x, weights_[2], biases_[2])), weights_[3], biases_[3]);
  }

  /// The loss leaves each sample's scale open, so it is set to give the EEG's power.
  [[nodiscard]] Inverse inverse_for(const Matrix& gain) const override {
    return [this, gain](const Matrix& eeg) {
      double deviation = 0;
      const at::Tensor input = standardised(eeg, deviation);
      Matrix activity = to_matrix(forward(input)[0].t());
      const Eigen::ArrayXd wanted = deviation * to_matrix(input[0]).cast<double>().rowwise().norm();
      const Eigen::ArrayXd caused = multiply(gain, activity).cast<double>().colwise().norm().transpose();
      activity *= (caused > 0).select(wanted / caused, 0).cast<float>().matrix().asDiagonal();
      return pool_over_time(std::move(activity));
    };
  }

  std::uint64_t seed_;
  at::Tensor image_;
  std::vector<at::Tensor> weights_, biases_;
};

}  // namespace

std::shared_ptr<Network> make_convdip(const Layout& layout, std::uint64_t seed) {
  return std::make_shared<ConvDip>(layout, seed);
}

}  // namespace candle
