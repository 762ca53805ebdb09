#include "candle/core/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <fstream>
#include <memory>
#include <random>
#include <system_error>

#include "candle/core/file_blocks.hpp"

namespace candle {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view temporary_prefix = ".partial-";

std::string last_error() { return std::generic_category().message(errno); }

void flush_to_disk(const Path& path) {
  if (fs::is_directory(path))
    for (const auto& entry : fs::directory_iterator(path)) flush_to_disk(entry.path());
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool flushed = descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL);
  const std::string cause = last_error();
  close(descriptor);
  if (!flushed) throw std::runtime_error(path.string() + ": cannot be written: " + cause);
}

bool is_still_named(int descriptor, const Path& file) {
  struct stat opened{};
  struct stat named{};
  return fstat(descriptor, &opened) == 0 && stat(file.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

/// A killed run leaves the file that it was writing, which may be large.
void remove_temporary_files(const Path& folder) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored))
    if (entry.path().filename().string().starts_with(temporary_prefix) && entry.is_regular_file(ignored))
      fs::remove(entry.path(), ignored);
}

}  // namespace

void require_file(const Path& file) {
  if (access(file.c_str(), R_OK) != 0) throw InputError(file, "cannot be read: {}", last_error());
  if (fs::is_directory(file)) throw InputError(file, "is a folder, not a file");
}

void read_blocks(const Path& file, const std::function<void(std::string_view)>& use) {
  constexpr unsigned block_size = 1U << 18U;
  require_file(file);
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> stream(gzopen(file.c_str(), "rb"), &gzclose);
  if (!stream) throw InputError(file, "cannot be read: {}", last_error());
  gzbuffer(stream.get(), block_size / 4);
  std::string block(block_size, '\0');
  for (int count = 0; (count = gzread(stream.get(), block.data(), block_size)) > 0;)
    use(std::string_view(block).substr(0, count));
  int status = Z_OK;
  gzerror(stream.get(), &status);
  if (status != Z_OK) throw InputError(file, "is cut short or damaged");
}

std::string read_bytes(const Path& file) {
  std::string bytes;
  const auto require_room = [&](size_t size) {
    if (size > size_t{4} << 30U)
      throw InputError(file, "is larger than 4 GiB, the limit for this kind of file");
  };
  std::error_code unknown_size;
  if (const size_t size = fs::file_size(file, unknown_size); !unknown_size) {
    require_room(size);
    bytes.reserve(size);
  }
  read_blocks(file, [&](std::string_view block) {
    require_room(bytes.size() + block.size());
    bytes += block;
  });
  return bytes;
}

std::string read_text(const Path& file) {
  const std::string bytes = read_bytes(file);
  if (bytes.contains('\0')) throw InputError(file, "is not UTF-8 text");
  std::string text;
  text.reserve(bytes.size());
  for (size_t i = bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0; i < bytes.size(); ++i) {
    if (bytes[i] == '\r' && bytes[i + 1] == '\n') continue;
    text += bytes[i] == '\r' ? '\n' : bytes[i];
  }
  return text;
}

void write_bytes(const Path& file, std::string_view bytes) {
  std::ofstream stream(file, std::ios::binary);
  stream << bytes;
  stream.close();
  if (!stream) throw std::runtime_error(file.string() + ": cannot be written: " + last_error());
}

void create_output_folder(const Path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw InputError(folder, "cannot be made a folder: {}", error.message());
  if (access(folder.c_str(), W_OK) != 0) throw InputError(folder, "cannot be written to: {}", last_error());
}

void write_atomically(const Path& target, const std::function<void(const Path&)>& write) {
  const Path folder = target.has_parent_path() ? target.parent_path() : ".";
  create_output_folder(folder);
  const Path temporary = folder / fmt::format("{}{:08x}", temporary_prefix, std::random_device()());
  try {
    write(temporary);
    flush_to_disk(temporary);
    fs::rename(temporary, target);
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(temporary, ignored);
    throw;
  }
}

std::uint32_t checksum(std::span<const std::byte> bytes, std::uint32_t running) {
  if (bytes.empty()) return running;
  return crc32_z(running, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

FolderLock::FolderLock(const Path& folder) {
  create_output_folder(folder);
  descriptor_ = open((folder / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) throw InputError(folder, "cannot be written to: {}", last_error());
  // Some cluster file systems have no locks at all; only a lock that is held stops us.
  const bool locked = flock(descriptor_, LOCK_EX | LOCK_NB) == 0;
  if (locked ? !is_still_named(descriptor_, folder / ".lock") : errno == EWOULDBLOCK) {
    close(descriptor_);
    throw InputError(folder, "another run is writing to this folder");
  }
  if (locked) remove_temporary_files(folder);
}

FolderLock::~FolderLock() { close(descriptor_); }

}  // namespace candle
