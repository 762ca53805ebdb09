#pragma once

#include <memory>

#include "candle/cluster/world.hpp"
#include "candle/dataset/layout.hpp"

namespace HighFive {
class File;
}

namespace candle {

/// Gives a data set that has lost its end its length back, so that it opens and the lost records can be made
/// again. One that has lost more than records stays as it is.
void restore_length(const Path& folder);

/// Fills in the records of a created data set through MPI-IO. All ranks open and close it together; in
/// between each writes what it likes, alone. The data set counts as incomplete from the opening on.
class DatasetWriter {
 public:
  DatasetWriter(const Path& folder, const World& world);

  void write(int index, const HeadRecord& record) const;
  void write(int index, const SimulationRecord& record) const;

  /// Every rank calls it once its records are written.
  void close_as_complete();

 private:
  template <class T>
  void write_row(const char* name, int row, const T* values) const;

  const World& world_;
  Path path_;
  /// Closing is collective, so a rank that fails must leave the file open, or it would wait for the others.
  HighFive::File* file_;
};

}  // namespace candle
