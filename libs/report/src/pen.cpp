#include "pen.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "candle/core/text.hpp"

namespace candle {
namespace {

/// A character's strokes. Each is a run of digit pairs: x from 0 to 4, then y from 0 at the foot to 6.
std::string_view strokes_of(char character) {
  static const std::map<char, std::string_view> glyphs = {{'A', "002640 1232"},
                                                          {'B', "0006364544330333424130 3000"},
                                                          {'C', "4536160501103041"},
                                                          {'D', "00062644422000"},
                                                          {'E', "46060040 0333"},
                                                          {'F', "460600 0333"},
                                                          {'G', "45361605011030414323"},
                                                          {'H', "0006 4046 0343"},
                                                          {'I', "2026 1030 1636"},
                                                          {'J', "4641301001"},
                                                          {'K', "0006 460340"},
                                                          {'L', "060040"},
                                                          {'M', "0006224640"},
                                                          {'N', "00064046"},
                                                          {'O', "100105163645413010"},
                                                          {'P', "00063645443303"},
                                                          {'Q', "100105163645413010 2240"},
                                                          {'R', "00063645443303 2340"},
                                                          {'S', "453616050413334241301001"},
                                                          {'T', "2026 0646"},
                                                          {'U', "060110304146"},
                                                          {'V', "062046"},
                                                          {'W', "0610243046"},
                                                          {'X', "0046 0640"},
                                                          {'Y', "062346 2320"},
                                                          {'Z', "06460040"},
                                                          {'0', "100105163645413010 2224"},
                                                          {'1', "152620 1030"},
                                                          {'2', "05163645440040"},
                                                          {'3', "05163645443323 334241301001"},
                                                          {'4', "30360242"},
                                                          {'5', "460604344341301001"},
                                                          {'6', "36160501103041423303"},
                                                          {'7', "064610"},
                                                          {'8', "13040516364544331302011030414233"},
                                                          {'9', "10304145361605041343"},
                                                          {'-', "1333"},
                                                          {'=', "0242 0444"},
                                                          {'.', "2020"},
                                                          {'\'', "2624"}};
  const auto found = glyphs.find(static_cast<char>(std::toupper(static_cast<unsigned char>(character))));
  return found == glyphs.end() ? "" : found->second;
}

}  // namespace

void Pen::line(Image& image, const Pixel& from, const Pixel& to) const {
  const double reach = (width + 1) / 2;
  const Eigen::Array2d low = (from.cwiseMin(to).array() - reach).ceil().max(0);
  const Eigen::Array2d high =
      (from.cwiseMax(to).array() + reach).min(Eigen::Array2d(image.width - 1, image.height - 1));
  if (!from.allFinite() || !to.allFinite() || (low > high).any()) return;
  const Pixel along = to - from;
  const Pixel to_share = along / std::max(along.squaredNorm(), 1e-12);
  for (auto y = static_cast<int>(low.y()); y <= high.y(); ++y) {
    for (auto x = static_cast<int>(low.x()); x <= high.x(); ++x) {
      const Pixel offset = Pixel(x, y) - from;
      const double cover = reach - (offset - std::clamp(offset.dot(to_share), 0.0, 1.0) * along).norm();
      if (cover > 0) image.at(x, y) += static_cast<float>(std::min(cover, 1.0)) * (colour - image.at(x, y));
    }
  }
}

void Pen::write(Image& image, std::string_view text, const Pixel& middle, double height) const {
  constexpr double small_capital = 0.75;
  const double unit = height / 6;
  Pixel foot = middle + unit * Pixel(1 - 3 * static_cast<double>(text.size()), 3);
  for (const char character : text) {
    const double rise = std::islower(static_cast<unsigned char>(character)) != 0 ? small_capital : 1;
    for (const std::string_view stroke : words(strokes_of(character))) {
      const auto corner = [&](size_t at) -> Pixel {
        return foot + unit * Pixel(stroke[at] - '0', -rise * (stroke[at + 1] - '0'));
      };
      for (size_t at = 2; at < stroke.size(); at += 2) line(image, corner(at - 2), corner(at));
    }
    foot.x() += 6 * unit;
  }
}

}  // namespace candle
