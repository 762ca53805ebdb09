#include "channel_health.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "candle/core/quantile.hpp"
#include "candle/geometry/point_search.hpp"

namespace candle {
namespace {

constexpr Index most_pieces = 24;
constexpr double piece_seconds = 2;
constexpr Index steps_in_piece = 250;

}  // namespace

std::vector<Cut> cuts_of(const Plan& plan) {
  std::vector<Cut> cuts;
  for (const Excerpt& excerpt : plan.excerpts)
    cuts.insert(cuts.end(), excerpt.cuts.begin(), excerpt.cuts.end());
  return cuts;
}

std::vector<Cut> cuts_throughout(const Recording& recording) {
  std::vector<Cut> cuts;
  for (int stretch = 0; stretch < std::ssize(recording.stretches); ++stretch)
    for (Index first = 0; first < recording.stretches[stretch].count;
         first += std::lround(piece_seconds * recording.rate))
      cuts.push_back({.stretch = stretch, .start = static_cast<double>(first) / recording.rate});
  return cuts;
}

std::vector<SampleRange> spread_pieces(const Recording& recording, const std::vector<Cut>& cuts, Index most) {
  std::vector<SampleRange> pieces(std::min(most, std::ssize(cuts)));
  for (size_t piece = 0; piece < pieces.size(); ++piece) {
    const Cut& cut = cuts[piece * cuts.size() / pieces.size()];
    const Stretch& stretch = recording.stretches[cut.stretch];
    const Index count = std::min({stretch.count, std::lround(piece_seconds * recording.rate), Index{16'000}});
    const Index first = std::clamp<Index>(std::lround(cut.start * recording.rate), 0, stretch.count - count);
    pieces[piece] = {.first = stretch.first + first, .count = count};
  }
  return pieces;
}

Matrix sample_steps(const Recording& recording, const std::vector<Cut>& cuts, const std::vector<int>& rows,
                    std::vector<bool>* moves) {
  const std::vector<SampleRange> pieces = spread_pieces(recording, cuts, most_pieces);
  Matrix steps(std::ssize(rows), std::ssize(pieces) * steps_in_piece);
  Index used = 0;
  for (const auto [first, count] : pieces) {
    const Matrix raw = recording.read(rows, first, count);
    const Index lag = std::min(std::max(1L, std::lround(0.023 * recording.rate)), count / 2);
    const Index probes = std::min(steps_in_piece, count - lag);
    for (Index index = 0; index < raw.rows(); ++index) {
      const auto values = raw.row(index).array();
      const float level = values[0];
      if (moves != nullptr && (values.isFinite() && values != level).any()) (*moves)[index] = true;
      for (Index probe = 0; probe < probes; ++probe) {
        const Index t = probe * (count - lag) / probes;
        steps(index, used + probe) =
            std::abs(values[t + lag] - values[t]) < 1e15F ? values[t + lag] - values[t] : 0;
      }
    }
    used += probes;
  }
  return steps.leftCols(used);
}

std::vector<ChannelHealth> examine_channels(const Recording& recording, const Plan& plan,
                                            const std::vector<int>& rows, const Points& places) {
  constexpr Index fewest_steps = 40;  // with fewer, noise and a focal source look alike
  constexpr int near_channels = 8;
  std::vector<ChannelHealth> health(recording.channels.size());
  if (rows.empty()) return health;
  std::vector<bool> moves(rows.size());
  Matrix steps = sample_steps(recording, cuts_of(plan), rows, &moves);
  std::map<std::string, std::vector<int>> by_type;  // places among `rows`
  for (int index = 0; index < steps.rows(); ++index) {
    health[rows[index]].is_flat = !moves[index];
    health[rows[index]].swing = median(Vector(steps.row(index).cwiseAbs()));
    steps.row(index).stableNormalize();
    if (!health[rows[index]].is_flat && steps.cols() >= fewest_steps)
      by_type[recording.channels[rows[index]].type].push_back(index);
  }
  for (const auto& [type, members] : by_type) {
    Points positions;
    Vector swings(members.size());
    for (Index next = 0; const int index : members) {
      positions.push_back(places[rows[index]]);
      swings[next++] = health[rows[index]].swing;
    }
    const float usual = median(swings);
    const PointSearch search(positions);
    for (const int index : members) {
      ChannelHealth& channel = health[rows[index]];
      channel.level = usual > 0 ? channel.swing / usual : 1;
      channel.likeness = 0;
      for (const int near : search.nearest(places[rows[index]], near_channels))
        if (members[near] != index)
          channel.likeness =
              std::max(channel.likeness, std::abs(steps.row(index).dot(steps.row(members[near]))));
    }
  }
  return health;
}

}  // namespace candle
