#pragma once

#include "candle/formats/named_table.hpp"
#include "candle/localize/batch.hpp"

namespace candle {

/// A table with a row for each recording, and columns for what differs between them.
class JobTable : public NamedTable {
 public:
  /// Refuses a table without rows, or with a misspelt title.
  explicit JobTable(const Path& file);

  /// Files are found from the table's folder. An empty field keeps the value of `options`.
  [[nodiscard]] Job job(const TableRow& row, LocalizeOptions options) const;

 private:
  Path table_file_;
};

}  // namespace candle
