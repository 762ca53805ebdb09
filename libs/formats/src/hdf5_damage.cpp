#include "hdf5_damage.hpp"

#include <algorithm>
#include <cstring>

#include "candle/core/files.hpp"
#include "candle/formats/data_file.hpp"

namespace candle::hdf5 {
namespace {

using namespace std::string_view_literals;

constexpr const char* checksums_name = "text_checksums";

std::string start_of(const Path& file, std::int64_t most_bytes) {
  const auto contents = DataFile::open(file);
  return contents->read(0, std::min(most_bytes, contents->size()));
}

template <class Number>
Number number_at(std::string_view bytes, size_t offset) {
  Number value = 0;
  std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

/// A heap and each of its objects start with 16 bytes, of which the last 8 are a size. Object 0 is the free
/// space, and its size counts those 16.
bool has_object_without_size(std::string_view heap) {
  constexpr size_t header = 16;
  if (heap.size() < header) return false;
  heap = heap.substr(0, number_at<std::uint64_t>(heap, 8));
  for (size_t place = header; place + header <= heap.size();) {
    const auto size = std::min<size_t>(number_at<std::uint64_t>(heap, place + 8), heap.size());
    const size_t step = number_at<std::uint16_t>(heap, place) == 0 ? size : header + (size + 7) / 8 * 8;
    if (step == 0) return true;
    place += step;
  }
  return false;
}

std::vector<std::uint32_t> text_checksums(const HighFive::File& file) {
  std::vector<std::uint32_t> sums;
  for (const std::string& name : file.listAttributeNames()) {
    const auto attribute = file.getAttribute(name);
    if (!attribute.getDataType().isVariableStr() || attribute.getSpace().getElementCount() != 1) continue;
    const std::string text = name + attribute.read<std::string>();
    sums.push_back(checksum(std::as_bytes(std::span(text))));
  }
  std::ranges::sort(sums);
  return sums;
}

}  // namespace

std::uintmax_t whole_size(const Path& file) {
  constexpr size_t superblock = 48;
  const std::string start = start_of(file, superblock);
  if (start.size() < superblock || !start.starts_with("\x89HDF\r\n\x1a\n")) return 0;
  return number_at<std::uint64_t>(start, start[8] == 0 ? 40 : 28);  // by the superblock's version
}

void require_safe_to_open(const Path& file) {
  if (const auto size = std::filesystem::file_size(file), whole = whole_size(file); size < whole)
    throw InputError(file, "is cut short: it has {} of its {} bytes", size, whole);
  // What our programs read from heaps is written before any large array.
  const std::string start = start_of(file, 2 << 20);
  constexpr auto heap_signature = "GCOL\1"sv;
  for (size_t heap = 0; (heap = start.find(heap_signature, heap + 1)) != std::string::npos;)
    if (has_object_without_size(std::string_view(start).substr(heap)))
      throw InputError(file, "is damaged where its texts are stored");
}

void add_text_checksums(HighFive::File& file) { file.createAttribute(checksums_name, text_checksums(file)); }

bool text_checksums_hold(const HighFive::File& file) {
  return !file.hasAttribute(checksums_name) ||
         std::ranges::includes(text_checksums(file),
                               file.getAttribute(checksums_name).read<std::vector<std::uint32_t>>());
}

}  // namespace candle::hdf5
