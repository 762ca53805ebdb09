#pragma once

#include <optional>

#include "candle/core/files.hpp"
#include "candle/core/text.hpp"

namespace candle {

/// A hidden folder beside `target` in which one run at a time prepares it; a second gets an InputError. It
/// goes with the object, and what a killed run left in it goes with the next.
class Workplace {
 public:
  explicit Workplace(const Path& target);
  ~Workplace();
  Workplace(const Workplace&) = delete;
  Workplace& operator=(const Workplace&) = delete;

  /// Where to make the new file or folder. It has the target's name, and nothing is there yet.
  [[nodiscard]] const Path& fresh() const { return fresh_; }

 private:
  Path fresh_;
  std::optional<FolderLock> lock_;
};

/// The names in a folder, sorted.
Names files_in(const Path& folder);

/// Moves the files of `fresh` into `out`, from which the `outdated` ones go. `mark` goes first and comes
/// last, so wherever it is, the files beside it are of one run.
void replace_files(const Path& fresh, const Path& out, const std::string& mark, const Names& outdated);

/// Whether `replace_files` was cut short in `out`.
bool is_half_replaced(const Path& out, const std::string& mark);

}  // namespace candle
