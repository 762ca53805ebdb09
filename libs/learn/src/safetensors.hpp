#pragma once

#include <ATen/core/Tensor.h>

#include <map>
#include <string>

#include "candle/core/error.hpp"

namespace candle {

/// A .safetensors file of 32-bit floats: a JSON header, then raw values. Loading one runs no code.
struct TensorFile {
  static TensorFile read(const Path& file);
  void write(const Path& file) const;

  /// Throws an InputError that names `file` unless there is such a tensor.
  [[nodiscard]] at::Tensor tensor(const std::string& name, at::IntArrayRef shape, const Path& file) const;

  std::map<std::string, at::Tensor> tensors;
  std::map<std::string, std::string> metadata;
};

}  // namespace candle
