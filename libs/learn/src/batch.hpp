#pragma once

#include <ATen/core/Tensor.h>

#include <map>
#include <span>

#include "candle/dataset/sampler.hpp"
#include "candle/inverse/row_space.hpp"

namespace candle {

at::Tensor to_tensor(const Matrix& matrix);
Matrix to_matrix(const at::Tensor& tensor);

/// Each window's gain L = U S V', scaled to rows of unit RMS norm. Signals are [windows, time, channels or
/// regions].
struct Physics {
  static Physics of(const Matrix& gain, const RowSpace& space);

  [[nodiscard]] at::Tensor to_sensors(const at::Tensor& activity) const { return activity.bmm(gain.mT()); }

  /// The pseudoinverse, V S^-1 U'.
  [[nodiscard]] at::Tensor to_sources(const at::Tensor& eeg) const {
    return eeg.bmm(whitener.mT()).bmm(row_basis);
  }

  /// U U': drops what no source can cause.
  [[nodiscard]] at::Tensor reachable_part(const at::Tensor& eeg) const { return eeg.bmm(range_projector); }

  /// I - V V': keeps what no sensor can see.
  [[nodiscard]] at::Tensor null_part(const at::Tensor& activity) const {
    return activity.baddbmm(activity.bmm(row_basis.mT()), row_basis, 1, -1);
  }

  at::Tensor gain;
  at::Tensor whitener;
  at::Tensor row_basis;
  at::Tensor range_projector;
};

/// EEG as a network takes it: [1, time, channels], zero mean over time, with one scale for all channels,
/// since their relative amplitudes carry the location.
struct StandardisedEeg {
  explicit StandardisedEeg(const Matrix& eeg);

  double deviation;
  at::Tensor values;
};

struct Batch {
  Physics physics;
  at::Tensor eeg;
  at::Tensor activity;  ///< scaled so that `physics.to_sensors(activity)` is `eeg` without its noise
};

/// Remembers each head's decomposition.
class BatchMaker {
 public:
  Batch make(std::span<const Window> windows);

 private:
  std::map<int, RowSpace> spaces_;
};

}  // namespace candle
