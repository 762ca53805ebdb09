#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "candle/core/error.hpp"

namespace candle {

/// A file that threads read or write at any offset.
class DataFile {
 public:
  /// For reading. A ".gz" is unpacked into a scratch file first, up to 4 GiB.
  static std::shared_ptr<const DataFile> open(const Path& file);

  /// An empty file in `folder` that has no name there, and so goes with the process. Errors name `origin`.
  static std::shared_ptr<DataFile> scratch(const Path& origin,
                                           const Path& folder = std::filesystem::temp_directory_path());

  DataFile(int descriptor, Path path) : descriptor_(descriptor), path_(std::move(path)) {}
  ~DataFile();
  DataFile(const DataFile&) = delete;
  DataFile& operator=(const DataFile&) = delete;

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] std::int64_t size() const;

  /// Reading past the end is an InputError, before anything is allocated.
  void read(std::int64_t offset, std::span<std::byte> bytes) const;
  [[nodiscard]] std::string read(std::int64_t offset, std::int64_t count) const;

  void write(std::int64_t offset, std::span<const std::byte> bytes) const;
  void append(std::span<const std::byte> bytes) const { write(size(), bytes); }

 private:
  int descriptor_;
  Path path_;
};

}  // namespace candle
