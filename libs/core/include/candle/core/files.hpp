#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "candle/core/error.hpp"

namespace candle {

/// Throws an InputError unless `file` is a file that can be read.
void require_file(const Path& file);

/// A whole file, decompressed if it is gzipped. Refuses one of more than 4 GiB.
std::string read_bytes(const Path& file);

/// A text file as UTF-8. A byte-order mark is dropped and lines end in '\n'.
std::string read_text(const Path& file);

void write_bytes(const Path& file, std::string_view bytes);

/// Creates a folder and its parents, or throws an InputError if it cannot be written to.
void create_output_folder(const Path& folder);

/// Has `write` make a file or folder under a temporary name, then gives it the name `target` in one step.
/// If anything fails, `target` stays as it was. A file is replaced, a folder that holds anything is not.
void write_atomically(const Path& target, const std::function<void(const Path&)>& write);

/// Where the template head and the standard caps are installed.
Path installed_data();

std::uint32_t checksum(std::span<const std::byte> bytes, std::uint32_t running = 0);

/// Keeps a second run out of an output folder. The lock goes when its process does.
class FolderLock {
 public:
  explicit FolderLock(const Path& folder);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_;
};

}  // namespace candle
