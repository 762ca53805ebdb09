#pragma once

#include <cstdlib>
#include <memory>

#include "candle/core/matrix.hpp"

namespace candle {

/// Uninitialised floats, aligned for any vector. Big ones ask for huge pages: on hundreds of megabytes, page
/// faults would otherwise cost more than the arithmetic.
class LargeBuffer {
 public:
  explicit LargeBuffer(Index count);

  [[nodiscard]] float* data() const { return data_.get(); }
  [[nodiscard]] Eigen::Map<Matrix> matrix(Index rows, Index columns) const { return {data(), rows, columns}; }

 private:
  std::unique_ptr<float, decltype(&std::free)> data_{nullptr, &std::free};
};

}  // namespace candle
