#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "candle/core/error.hpp"
#include "candle/core/text.hpp"

namespace candle {

/// The values that a numeric setting may take, ends included.
struct Range {
  double low = std::numeric_limits<double>::lowest();
  double high = std::numeric_limits<double>::max();
};

/// Settings by dotted key. configs/defaults.yaml declares each one, with its default and its help; a user's
/// file and `--set` replace values. Every error names the key and where its value came from.
class Config {
 public:
  Config();

  static Config load(const Path& file, const Names& overrides = {});

  /// From what `yaml` wrote into a data set or a model. `origin` names that file in errors.
  static Config from_yaml(const std::string& text, const Path& origin);

  /// Applies "KEY=VALUE".
  void set(const std::string& assignment);

  [[nodiscard]] std::string text(const std::string& key) const;
  [[nodiscard]] std::string choice(const std::string& key, const Names& allowed) const;
  [[nodiscard]] bool flag(const std::string& key) const;
  [[nodiscard]] double number(const std::string& key, Range range = {}) const;
  [[nodiscard]] int integer(const std::string& key, Range range) const;
  [[nodiscard]] std::uint64_t seed() const;

  /// A list, or a single value as a list of one.
  [[nodiscard]] const Names& texts(const std::string& key) const;

  /// A list of `count` numbers, or of at least one if `count` is 0.
  [[nodiscard]] std::vector<double> numbers(const std::string& key, size_t count, Range range = {}) const;

  /// A list of two numbers, the lower first.
  [[nodiscard]] Range interval(const std::string& key, Range range = {}) const;

  /// Where a file named in a setting is: a relative name is under the folder that `data` names.
  [[nodiscard]] Path resolve(const Path& name) const;

  /// Every setting, resolved.
  [[nodiscard]] std::string yaml() const;

  /// The first key within `sections` whose value differs from `other`'s.
  [[nodiscard]] std::optional<std::string> first_difference(const Config& other, const Names& sections) const;

  /// Takes over `other`'s values within `sections`.
  void adopt(const Config& other, const Names& sections);

  [[noreturn]] void reject(const std::string& key, const std::string& cause) const;

 private:
  struct Value {
    Names items;
    bool is_list = false;
    Path origin;
  };

  void merge(const std::string& text, const std::string& prefix, const Path& origin);

  std::map<std::string, Value> values_;
};

}  // namespace candle
