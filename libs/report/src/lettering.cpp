#include "lettering.hpp"

#include <bit>

#include "candle/core/files.hpp"

namespace candle {
namespace {

std::u32string code_points(std::string_view text) {
  std::u32string codes;
  for (const unsigned char byte : text) {
    const int ones = std::countl_one(byte);
    if (ones == 1 && !codes.empty())
      codes.back() = codes.back() * 64 + byte % 64;
    else
      codes += static_cast<char32_t>(byte % (0x100U >> ones));
  }
  return codes;
}

}  // namespace

Lettering::Lettering() : library_(nullptr, &FT_Done_FreeType) {
  const Path font = installed_data() / "DejaVuSans.ttf";
  FT_Library library = nullptr;
  if (FT_Init_FreeType(&library) == 0) library_.reset(library);
  if (!library_ || FT_New_Face(library, font.c_str(), 0, &face_) != 0)
    throw std::runtime_error(font.string() + ": the font cannot be read");
}

void Lettering::write(Image& image, std::string_view text, Pixel place, int size, Anchor anchor,
                      double room) const {
  const std::u32string codes = code_points(text);
  const FT_GlyphSlotRec& glyph = *face_->glyph;
  FT_Set_Pixel_Sizes(face_, 0, size);
  double width = 0;
  for (const char32_t code : codes)
    if (FT_Load_Char(face_, code, FT_LOAD_NO_HINTING) == 0)
      width += static_cast<double>(glyph.advance.x) / 64;
  if (width > room && size > 12) return write(image, text, place, size - 1, anchor, room);

  place.x() -= width * static_cast<int>(anchor) / 2;
  for (const char32_t code : codes) {
    if (FT_Load_Char(face_, code, FT_LOAD_NO_HINTING | FT_LOAD_RENDER) != 0) continue;
    for (int row = 0; row < static_cast<int>(glyph.bitmap.rows); ++row)
      for (int column = 0; column < static_cast<int>(glyph.bitmap.width); ++column) {
        const int x = static_cast<int>(place.x()) + glyph.bitmap_left + column;
        const int y = static_cast<int>(place.y()) - glyph.bitmap_top + row;
        if (x < 0 || y < 0 || x >= image.width || y >= image.height) continue;
        image.blend(x, y, ink,
                    static_cast<float>(glyph.bitmap.buffer[row * glyph.bitmap.pitch + column]) / 255);
      }
    place.x() += static_cast<double>(glyph.advance.x) / 64;
  }
}

}  // namespace candle
