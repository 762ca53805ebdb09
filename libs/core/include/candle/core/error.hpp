#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <stdexcept>
#include <string>
#include <utility>

namespace candle {

using Path = std::filesystem::path;

/// A fault in what the user gave us, as opposed to a bug or a failure of the machine.
/// `culprit` is the file, subject or option at fault.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  InputError(const Path& culprit, fmt::format_string<Args...> cause, Args&&... args)
      : std::runtime_error(culprit.string() + ": " + fmt::format(cause, std::forward<Args>(args)...)) {}

  explicit InputError(const std::string& message) : std::runtime_error(message) {}
};

}  // namespace candle
