#pragma once

#include <freetype/freetype.h>

#include <memory>
#include <string_view>

#include "pen.hpp"

namespace candle {

/// Writes UTF-8 in DejaVu Sans. For one thread.
class Lettering {
 public:
  enum Anchor : std::uint8_t { left, centre, right };

  Lettering();

  /// `place` is on the baseline. Text that would be wider than `room` is made smaller.
  void write(Image& image, std::string_view text, Pixel place, int size, Anchor anchor = centre,
             double room = 1e9) const;

  Colour ink = {0.1F, 0.12F, 0.17F};

 private:
  std::unique_ptr<FT_LibraryRec_, int (*)(FT_LibraryRec_*)> library_;
  FT_FaceRec_* face_ = nullptr;  ///< the library's
};

}  // namespace candle
