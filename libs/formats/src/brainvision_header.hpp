#pragma once

#include <map>
#include <string>
#include <vector>

#include "candle/core/error.hpp"
#include "candle/core/text.hpp"

namespace candle {

/// The settings of a .vhdr or .vmrk. Sections and keys are in lower case.
class BrainVisionHeader {
 public:
  explicit BrainVisionHeader(const Path& file);

  [[nodiscard]] const Path& path() const { return file_; }

  /// Empty if there is none.
  [[nodiscard]] std::string text(const std::string& section, const std::string& key) const;
  [[nodiscard]] std::string keyword(const std::string& section, const std::string& key) const {
    return lower_case(text(section, key));
  }

  /// Every value of a section, in order.
  [[nodiscard]] Names values(const std::string& section) const;

  /// The data or marker file that `key` names, or the one of this header's name if the set has been renamed.
  [[nodiscard]] Path companion(const std::string& key, const std::string& usual_extension) const;

 private:
  Path file_;
  std::map<std::string, std::vector<std::pair<std::string, std::string>>> sections_;
};

/// At least `count` fields of a comma-separated value, in which "\1" stands for a comma.
Names brainvision_fields(std::string_view value, size_t count);

}  // namespace candle
