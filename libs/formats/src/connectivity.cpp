#include "candle/formats/connectivity.hpp"

#include <zip.h>

#include <memory>

#include "candle/core/files.hpp"
#include "candle/formats/table.hpp"

namespace candle {
namespace {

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

Matrix parse_square_matrix(const std::string& text, const Path& file) {
  const auto rows = parse_table(text);
  const Index size = std::ssize(rows);
  if (size == 0) throw InputError(file, "is empty");
  for (const auto& [line, fields] : rows)
    if (std::ssize(fields) != size)
      throw InputError(
          file, "line {} has {} values, but there are {} rows; the matrix must be square, with no header",
          line, fields.size(), size);
  Matrix matrix(size, size);
  for (Index row = 0; row < size; ++row) {
    for (Index column = 0; column < size; ++column) {
      const auto value = parse_number(rows[row].fields[column]);
      if (!value)
        throw InputError(file, "line {}: '{}' is not a number", rows[row].line, rows[row].fields[column]);
      matrix(row, column) = static_cast<float>(*value);
    }
  }
  return matrix;
}

}  // namespace

Matrix read_connectivity(const Path& file) {
  const bool zipped = lower_case(file.extension().string()) == ".zip";
  return parse_square_matrix(zipped ? read_zip_member(file, "weights.txt") : read_text(file), file);
}

}  // namespace candle
