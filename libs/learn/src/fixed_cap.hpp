#pragma once

#include <functional>

#include "network.hpp"

namespace candle {

/// Signals are [windows, time, channels or regions].
struct FormedWindows {
  /// Takes signals from the rate of `coarse_activity` to the network's.
  [[nodiscard]] at::Tensor resampled(const at::Tensor& coarse) const;
  [[nodiscard]] at::Tensor activity() const { return resampled(coarse_activity); }

  at::Tensor resampler;        ///< [time, coarse time]; empty if the rates are the same
  at::Tensor coarse_activity;  ///< not yet scaled
  at::Tensor eeg = {};         ///< of unit mean square, with one scale for all channels
  at::Tensor clean = {};       ///< the same without its noise
  at::Tensor scale = {};       ///< [windows, 1, 1], by which the EEG was multiplied
};

/// A network for one cap and one atlas. Other caps reach it by spherical splines.
class FixedCapNetwork : public Network {
 public:
  /// From EEG [channels, samples] in volts, on the network's own cap.
  using Inverse = std::function<Estimate(const Matrix& eeg)>;

  FixedCapNetwork(Layout layout, std::string title, std::string units);

  [[nodiscard]] bool is_tied_to_layout() const final { return true; }

  /// The factors of X = L Y + noise. A network appends what else it needs.
  [[nodiscard]] Batch collate(std::span<const Window> windows, std::int64_t first) const override;

  /// The problem must be on its atlas.
  [[nodiscard]] std::unique_ptr<Solver> solver(const Problem& problem, Names& notes) const final;

 protected:
  static constexpr size_t factor_count = 5;

  /// Forms the EEG where the batch is.
  static FormedWindows form(const Batch& batch);

  /// `gain` is on the network's own cap. The result is called without gradients.
  [[nodiscard]] virtual Inverse inverse_for(const Matrix& gain) const = 0;

  [[nodiscard]] std::int64_t channels() const { return std::ssize(layout_.channels); }
  [[nodiscard]] std::int64_t regions() const { return std::ssize(layout_.regions); }

  /// [1, time, channels] on the weights' device, centred in time and divided by `deviation`, its RMS.
  [[nodiscard]] at::Tensor standardised(const Matrix& eeg, double& deviation) const;
  [[nodiscard]] at::Device device() const { return parameters().front().device(); }

 private:
  [[nodiscard]] Matrix to_own_cap(const Problem& problem, Names& notes) const;

  Layout layout_;
  std::string title_;
  std::string units_;
};

}  // namespace candle
