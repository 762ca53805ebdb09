#include "candle/formats/data_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <vector>

#include "candle/core/file_blocks.hpp"
#include "candle/core/files.hpp"

namespace candle {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

std::shared_ptr<const DataFile> unpacked(const Path& file) {
  constexpr std::int64_t limit = std::int64_t{4} << 30U;
  const auto copy = DataFile::scratch(file);
  read_blocks(file, [&](std::string_view block) {
    copy->append(std::as_bytes(std::span(block)));
    if (copy->size() > limit) throw InputError(file, "unpacks to more than 4 GiB; unpack it first");
  });
  return copy;
}

}  // namespace

std::shared_ptr<const DataFile> DataFile::open(const Path& file) {
  require_file(file);
  if (!std::filesystem::is_regular_file(file)) throw InputError(file, "is not a regular file");
  if (file.extension() == ".gz") return unpacked(file);
  const int descriptor = ::open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw InputError(file, "cannot be read: {}", last_error());
  return std::make_shared<const DataFile>(descriptor, file);
}

std::shared_ptr<DataFile> DataFile::scratch(const Path& origin, const Path& folder) {
  std::string name = folder / ".candle-XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) throw std::runtime_error(folder.string() + ": cannot be written to: " + last_error());
  unlink(name.c_str());
  return std::make_shared<DataFile>(descriptor, origin);
}

DataFile::~DataFile() { close(descriptor_); }

std::int64_t DataFile::size() const {
  struct stat status{};
  return fstat(descriptor_, &status) == 0 ? status.st_size : 0;
}

void DataFile::read(std::int64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pread(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0) throw InputError(path_, "cannot be read: {}", last_error());
    if (count == 0) throw InputError(path_, "is cut short or damaged");
    offset += count;
    bytes = bytes.subspan(count);
  }
}

std::string DataFile::read(std::int64_t offset, std::int64_t count) const {
  constexpr std::int64_t harmless = 1 << 16;
  if (offset < 0 || count < 0 || (count > harmless && count > size() - offset))
    throw InputError(path_, "is cut short or damaged");
  std::string bytes(count, '\0');
  read(offset, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

void DataFile::write(std::int64_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (count <= 0)
      throw std::runtime_error(path_.string() + ": its scratch file cannot be written: " + last_error());
    offset += count;
    bytes = bytes.subspan(count);
  }
}

}  // namespace candle
