#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "candle/core/error.hpp"

namespace candle {

static_assert(std::endian::native == std::endian::little);

/// Walks through a file's bytes. Reading past their end is an InputError, before anything is allocated.
class ByteReader {
 public:
  ByteReader(std::string_view bytes, Path file, std::endian order = std::endian::big)
      : bytes_(bytes), file_(std::move(file)), order_(order) {}

  [[nodiscard]] std::string_view rest() const { return bytes_; }

  std::string_view take(std::int64_t count) {
    if (count < 0 || count > std::ssize(bytes_)) throw InputError(file_, "is cut short or damaged");
    const std::string_view taken = bytes_.substr(0, count);
    bytes_.remove_prefix(count);
    return taken;
  }

  template <class T>
  T read() {
    return decode<T>(take(sizeof(T)), 0);
  }

  template <class T>
  std::vector<T> read_array(std::int64_t count) {
    const std::string_view bytes = take(count * static_cast<std::int64_t>(sizeof(T)));
    std::vector<T> values(count);
    for (size_t i = 0; i < values.size(); ++i) values[i] = decode<T>(bytes, i * sizeof(T));
    return values;
  }

 private:
  template <class T>
  [[nodiscard]] T decode(std::string_view bytes, size_t offset) const {
    std::array<char, sizeof(T)> native{};
    std::copy_n(&bytes[offset], sizeof(T), native.begin());
    if (order_ != std::endian::native) std::ranges::reverse(native);
    return std::bit_cast<T>(native);
  }

  std::string_view bytes_;
  Path file_;
  std::endian order_;
};

template <class T>
void append_big_endian(std::string& bytes, T value) {
  const auto native = std::bit_cast<std::array<char, sizeof(T)>>(value);
  bytes.append(native.rbegin(), native.rend());
}

}  // namespace candle
