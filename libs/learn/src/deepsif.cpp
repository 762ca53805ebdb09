#include <array>

#include "baselines.hpp"
#include "operators.hpp"

namespace candle {
namespace {

constexpr std::int64_t width = 500;
constexpr std::int64_t recurrent_layers = 3;

at::Tensor largest_to_one(const at::Tensor& signals) {
  return signals / signals.abs().amax({1, 2}, true).clamp_min(1e-30);
}

/// cuDNN warns at every call that it must gather the weights, which lie in the optimiser's buffer.
struct IgnoredWarnings final : c10::WarningHandler {
  void process(const c10::Warning& /*warning*/) override {}
};

class DeepSif final : public FixedCapNetwork {
 public:
  explicit DeepSif(const Layout& layout) : FixedCapNetwork(layout, "DeepSIF", "arbitrary units") {
    const std::array<std::array<std::int64_t, 2>, 6> sizes = {{{channels(), channels()},
                                                               {channels(), channels()},
                                                               {width, channels()},
                                                               {width, width},
                                                               {width, channels()},
                                                               {width, width}}};
    for (const auto& [outputs, inputs] : sizes) {
      const std::string name = fmt::format("spatial{}_", spatial_.size());
      spatial_.push_back({add_uniform(name + "weights", {outputs, inputs}, inputs),
                          add_uniform(name + "bias", {outputs}, inputs)});
    }
    for (std::int64_t layer = 0; layer < recurrent_layers; ++layer) {
      const auto add = [&](const char* name, at::IntArrayRef shape) {
        recurrent_.push_back(add_uniform(fmt::format("{}_l{}", name, layer), shape, regions()));
      };
      add("weight_ih", {4 * regions(), layer == 0 ? width : regions()});
      add("weight_hh", {4 * regions(), regions()});
      add("bias_ih", {4 * regions()});
      add("bias_hh", {4 * regions()});
    }
  }

  /// Appends [windows, 1, regions], which is one on the sources.
  [[nodiscard]] Batch collate(std::span<const Window> windows, std::int64_t first) const override {
    Batch batch = FixedCapNetwork::collate(windows, first);
    batch.push_back(torch::zeros({std::ssize(windows), 1, regions()}));
    for (Index index = 0; index < std::ssize(windows); ++index)
      for (const int region : windows[index].sources) matrix_at(batch.back(), index)(0, region) = 1;
    return batch;
  }

  [[nodiscard]] Names loss_names() const override { return {"source_loss"}; }

  /// The summed squared error against the sources alone.
  [[nodiscard]] at::Tensor losses(const Batch& batch) const override {
    const FormedWindows windows = form(batch);
    const at::Tensor error = forward(windows.eeg) - largest_to_one(windows.activity() * batch.back());
    return error.square().sum({1, 2}).mean(0, true);
  }

 private:
  at::Tensor add_uniform(const std::string& name, at::IntArrayRef shape, std::int64_t inputs) {
    return register_parameter(name, (2 * torch::rand(shape) - 1) / std::sqrt(inputs));
  }

  [[nodiscard]] at::Tensor forward(const at::Tensor& eeg) const {
    const auto linear = [&](int index, const at::Tensor& x) {
      return dense(x, spatial_[index][0], spatial_[index][1]);
    };
    const at::Tensor x = largest_to_one(eeg);
    const at::Tensor first = at::elu(x + linear(1, at::elu(linear(0, x))));
    const at::Tensor second = at::elu(linear(4, first) + linear(3, at::elu(linear(2, first))));
    const at::Tensor rest = eeg.new_zeros({recurrent_layers, eeg.size(0), regions()});
    IgnoredWarnings ignored;
    const c10::WarningUtils::WarningHandlerGuard quietly(&ignored);
    return std::get<0>(at::lstm(at::elu(linear(5, second)), {rest, rest}, recurrent_, /*has_biases=*/true,
                                recurrent_layers, /*dropout=*/0, /*train=*/at::GradMode::is_enabled(),
                                /*bidirectional=*/false, /*batch_first=*/true));
  }

  [[nodiscard]] Inverse inverse_for(const Matrix& /*gain*/) const override {
    return [this](const Matrix& eeg) {
      double deviation = 0;
      return pool_over_time(to_matrix(forward(standardised(eeg, deviation))[0].t()));
    };
  }

  std::vector<std::array<at::Tensor, 2>> spatial_;  ///< weights and bias
  std::vector<at::Tensor> recurrent_;
};

}  // namespace

std::shared_ptr<Network> make_deepsif(const Layout& layout) { return std::make_shared<DeepSif>(layout); }

}  // namespace candle
