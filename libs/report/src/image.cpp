#include "candle/report/image.hpp"

#include <png.h>

#include <algorithm>
#include <stdexcept>

namespace candle {
namespace {

struct PngWriter {
  PngWriter() = default;
  ~PngWriter() { png_destroy_write_struct(&png, &info); }
  PngWriter(const PngWriter&) = delete;
  PngWriter& operator=(const PngWriter&) = delete;

  static void fail(png_structp /*png*/, png_const_charp cause) {
    throw std::runtime_error(std::string("a picture could not be encoded: ") + cause);
  }

  static void append(png_structp png, png_bytep bytes, size_t count) {
    static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<const char*>(bytes), count);
  }

  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, nullptr);
  png_infop info = png_create_info_struct(png);
};

}  // namespace

void Image::paste(const Image& part, int left, int top) {
  for (int y = 0; y < part.height; ++y)
    std::copy_n(&part.bytes[part.offset(0, y)], 3 * part.width, &bytes[offset(left, top + y)]);
}

std::string Image::png() const {
  std::string file;
  const PngWriter writer;
  if (writer.info == nullptr) throw std::bad_alloc();
  png_set_write_fn(writer.png, &file, PngWriter::append, [](png_structp) {});
  png_set_IHDR(writer.png, writer.info, width, height, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  // At the defaults, encoding takes ten times as long as drawing.
  png_set_filter(writer.png, 0, PNG_FILTER_NONE);
  png_set_compression_level(writer.png, 1);
  png_write_info(writer.png, writer.info);
  for (int y = 0; y < height; ++y) png_write_row(writer.png, &bytes[offset(0, y)]);
  png_write_end(writer.png, nullptr);
  return file;
}

}  // namespace candle
