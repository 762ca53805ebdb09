#include "notches.hpp"

#include <algorithm>

#include "candle/signal/hum.hpp"
#include "channel_health.hpp"

namespace candle {

std::vector<double> choose_notches(const Recording& recording, const Plan& plan, const Selection& selection,
                                   const std::vector<int>& rows, Names& notes) {
  constexpr Index most_pieces = 4;
  if (!plan.filter) return {};
  if (selection.notches) {
    std::vector<double> notches = *selection.notches;
    const double highest = std::min(recording.rate, plan.filter->rate) / 2 - 2;
    if (std::erase_if(notches, [&](double hertz) { return hertz > highest; }) > 0)
      notes.push_back(fmt::format("No notch is needed above {:.4g} Hz, so none was made there.", highest));
    return notches;
  }
  const Range band = plan.filter->band;
  if (band.high < 15) return {};  // that leaves a ten-thousandth of 50 Hz

  std::vector<Matrix> pieces;
  for (const auto [first, count] : spread_pieces(recording, cuts_of(plan), most_pieces))
    pieces.push_back(recording.read(rows, first, count));
  std::vector<double> notches;
  for (const double mains : {50.0, 60.0}) {
    const auto humming = std::ranges::count_if(
        pieces, [&](const Matrix& piece) { return has_hum(piece, mains, recording.rate); });
    if (2 * humming < std::ssize(pieces)) continue;
    if (mains >= band.low && mains <= band.high) {
      notes.push_back(
          fmt::format("There is a line at {0} Hz, within the band; --notch {0} removes it.", mains));
    } else {
      notes.push_back(fmt::format("Mains hum at {} Hz was removed.", mains));
      notches.push_back(mains);
    }
  }
  return notches;
}

}  // namespace candle
