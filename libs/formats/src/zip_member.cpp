#include "zip_member.hpp"

#include <zip.h>

#include <memory>

#include "candle/core/files.hpp"

namespace candle {

std::string read_zip_member(const Path& file, const char* name) {
  constexpr zip_uint64_t limit = 1U << 30U;
  require_file(file);
  const std::unique_ptr<zip_t, decltype(&zip_discard)> archive(zip_open(file.c_str(), ZIP_RDONLY, nullptr),
                                                               &zip_discard);
  if (!archive) throw InputError(file, "is not a zip archive");
  zip_stat_t entry;
  if (zip_stat(archive.get(), name, ZIP_FL_NODIR, &entry) != 0) throw InputError(file, "holds no {}", name);
  if (entry.size > limit) throw InputError(file, "its {} is larger than 1 GiB, the limit", name);
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> member(
      zip_fopen_index(archive.get(), entry.index, 0), &zip_fclose);
  std::string bytes(entry.size + 1, '\0');  // reading past the end makes libzip check the CRC
  if (!member || std::cmp_not_equal(zip_fread(member.get(), bytes.data(), bytes.size()), entry.size))
    throw InputError(file, "is cut short or damaged");
  bytes.pop_back();
  return bytes;
}

}  // namespace candle
