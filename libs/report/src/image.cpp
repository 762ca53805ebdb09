#include "candle/report/image.hpp"

#include <png.h>

#include <stdexcept>

namespace candle {

Image Image::halved() const {
  Image half(width / 2, height / 2);
  for (int y = 0; y < half.height; ++y)
    for (int x = 0; x < half.width; ++x)
      half.at(x, y) =
          (at(2 * x, 2 * y) + at(2 * x + 1, 2 * y) + at(2 * x, 2 * y + 1) + at(2 * x + 1, 2 * y + 1)) / 4;
  return half;
}

std::string Image::png() const {
  std::vector<png_byte> bytes;
  bytes.reserve(3 * pixels.size());
  for (const Colour& pixel : pixels)
    for (const float value : Colour(pixel.max(0).min(1) * 255.99F))
      bytes.push_back(static_cast<png_byte>(value));
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width;
  image.height = height;
  image.format = PNG_FORMAT_RGB;
  image.flags = PNG_IMAGE_FLAG_FAST;  // at the default, encoding takes several times as long as drawing
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size, 0, bytes.data(), 0, nullptr) == 0)
    throw std::runtime_error("a picture could not be encoded");
  file.resize(size);
  return file;
}

}  // namespace candle
