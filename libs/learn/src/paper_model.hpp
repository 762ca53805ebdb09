#pragma once

#include <map>
#include <mutex>

#include "fixed_cap.hpp"
#include "layers.hpp"

namespace candle {

/// Y = L+ f(X) + P g(L+ f(X)): a denoiser f, the pseudoinverse, and an estimator g of what the sensors cannot
/// see. With L = U S V' at rows of unit RMS norm, L+ is V S^-1 U' and P is I - V V'.
class PaperModel final : public FixedCapNetwork {
 public:
  PaperModel(const Config& config, const Layout& layout);

  [[nodiscard]] Batch collate(std::span<const Window> windows, std::int64_t first) const override;
  [[nodiscard]] Names loss_names() const override;

  /// The mean squared errors of the activity, of the denoised EEG and of the null-space part.
  [[nodiscard]] at::Tensor losses(const Batch& batch) const override;

 private:
  /// Of one gain matrix; the matrices are [channels, channels].
  struct Decomposition {
    explicit Decomposition(const Matrix& gain);

    float scale;
    Matrix whitener;         ///< S^-1 U'
    Matrix range_projector;  ///< U U', which drops what no source can cause
  };

  struct Output {
    at::Tensor denoised;
    at::Tensor coordinates;  ///< of L+ f(X) in the basis V
    at::Tensor unprojected;  ///< g's output; undefined without g
  };

  [[nodiscard]] Output forward(const at::Tensor& eeg, const at::Tensor& whitener,
                               const at::Tensor& range_projector, const at::Tensor& row_basis) const;
  [[nodiscard]] Inverse inverse_for(const Matrix& gain) const override;
  [[nodiscard]] Decomposition decomposition_of(const Window& window) const;

  std::shared_ptr<Backbone> denoiser_;
  std::shared_ptr<Backbone> null_space_estimator_;
  bool denoising_loss_;
  bool null_space_loss_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<int, std::uint32_t>, Decomposition> decompositions_;  ///< by head and checksum
};

}  // namespace candle
