#pragma once

#include <algorithm>

#include "candle/formats/data_file.hpp"
#include "candle/formats/hdf5_lock.hpp"
#include "storage.hpp"

namespace candle {

/// An array of the data set with a record under each first index. HDF5 serves one thread at a time, which
/// cannot feed a GPU, so an array that lies in the file as simgen wrote it is read from there directly.
/// HDF5's lock must be held to make one.
template <class Value>
class RecordArray {
 public:
  RecordArray(const HighFive::File& file, const DataFile& bytes, std::string name, Index records, Index size)
      : file_(file), bytes_(bytes), name_(std::move(name)), size_(size) {
    if (size == 0) return;
    const auto array = file.getDataSet(name_);
    const size_t each = is_text ? array.getDataType().getSize() : 1;
    if (std::cmp_not_equal(array.getElementCount() * each, records * size) ||
        std::cmp_not_equal(array.getDimensions().at(0), records))
      throw InputError(bytes.path(), "is damaged: {} has the wrong shape", name_);
    if (is_text || array.getDataType() == HighFive::create_datatype<Value>())
      offset_ = H5Dget_offset(array.getId());
  }

  /// `count` values of a record, from its value `first` on.
  void read(Index record, Value* values, Index first, Index count) const {
    if (offset_ != HADDR_UNDEF) {
      bytes_.read(static_cast<std::int64_t>(offset_ + (record * size_ + first) * sizeof(Value)),
                  std::as_writable_bytes(std::span(values, count)));
    } else if (count > 0) {
      std::vector<Value> whole(size_);
      const std::scoped_lock lock(hdf5::library_mutex);
      const auto row = row_of(file_, name_, record);
      row.read_raw(whole.data(), is_text ? row.getDataType() : HighFive::create_datatype<Value>());
      std::copy_n(whole.begin() + first, count, values);
    }
  }

  void read(Index record, Value* values) const { read(record, values, 0, size_); }

  /// The first value of a record.
  Value operator[](Index record) const {
    Value value = 0;
    read(record, &value, 0, 1);
    return value;
  }

 private:
  static constexpr bool is_text = std::is_same_v<Value, char>;

  const HighFive::File& file_;
  const DataFile& bytes_;
  std::string name_;
  Index size_;
  haddr_t offset_ = HADDR_UNDEF;
};

}  // namespace candle
