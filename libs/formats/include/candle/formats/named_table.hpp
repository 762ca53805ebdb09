#pragma once

#include <optional>
#include <string>
#include <vector>

#include "candle/formats/table.hpp"

namespace candle {

/// A text table whose columns have titles. Titles match whatever their case; rows above them are skipped.
class NamedTable {
 public:
  /// The titles are the first row that holds one of `key_titles`.
  NamedTable(const Path& file, const Names& key_titles);

  [[nodiscard]] const std::vector<TableRow>& rows() const { return rows_; }
  [[nodiscard]] const Names& titles() const { return titles_; }

  /// The row's field under the first of `titles` that has one. Empty if there is none, or only "n/a".
  [[nodiscard]] std::string text(const TableRow& row, const Names& titles) const;

  /// Likewise, but a field that is no number is an InputError.
  [[nodiscard]] std::optional<double> number(const TableRow& row, const Names& titles) const;

  /// A time, in whichever unit the column's title has in brackets.
  [[nodiscard]] std::optional<double> seconds(const TableRow& row, const std::string& title) const;

 private:
  Path file_;
  Names titles_;
  Names spelt_;  ///< the titles as the file has them
  std::vector<TableRow> rows_;
};

}  // namespace candle
