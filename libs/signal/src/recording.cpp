#include "candle/signal/recording.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <stdexcept>

namespace candle {
namespace {

/// Neuromag records each trigger line by itself, and their sum under one of two names.
std::optional<int> trigger_row(const Recording& recording) {
  std::optional<int> first;
  for (const int row : recording.all_rows()) {
    const Channel& channel = recording.channels[row];
    if (channel.type != "stim") continue;
    if (channel.name == "STI101" || channel.name == "STI 014") return row;
    if (!first) first = row;
  }
  return first;
}

}  // namespace

std::vector<int> Recording::all_rows() const {
  std::vector<int> rows(channels.size());
  std::ranges::iota(rows, 0);
  return rows;
}

Matrix Recording::read(std::span<const int> rows, Index first, Index count) const {
  if (first < 0 || count < 0 || first + count > samples())
    throw std::logic_error("Recording: no such samples");
  Matrix values(std::ssize(rows), count);
  if (values.size() > 0) fill(rows, first, values);
  return values;
}

void Recording::break_at(std::vector<Index> breaks) {
  std::ranges::sort(breaks);
  std::vector<Stretch> pieces;
  auto next = breaks.begin();
  for (Stretch rest : stretches) {
    for (; next != breaks.end() && *next < rest.first + rest.count; ++next) {
      if (*next <= rest.first) continue;
      Stretch& before = pieces.emplace_back(rest);
      before.count = *next - rest.first;
      rest = {.first = *next, .count = rest.count - before.count, .onset = end_of(before)};
    }
    pieces.push_back(rest);
  }
  stretches = std::move(pieces);
}

std::vector<Event> trigger_events(const Recording& recording) {
  constexpr Index piece = 1 << 18;
  constexpr size_t most_triggers = 1'000'000;  // a channel with more holds noise
  const auto row = trigger_row(recording);
  if (!row || recording.kind != RecordingKind::continuous) return {};
  std::vector<Event> events;
  for (const Stretch& stretch : recording.stretches) {
    int before = 0xffff;  // a value that is there from the start is no event
    for (Index start = 0; start < stretch.count && events.size() < most_triggers; start += piece) {
      const Matrix values =
          recording.read(std::array{*row}, stretch.first + start, std::min(piece, stretch.count - start));
      for (Index t = 0; t < values.cols(); ++t) {
        const float level = std::abs(values(0, t));
        const int code = level < 1e9F ? static_cast<int>(std::lround(level) % 0x10000) : 0;
        if (code > before)
          events.push_back({.onset = stretch.onset + static_cast<double>(start + t) / recording.rate,
                            .duration = 0,
                            .label = std::to_string(code)});
        before = code;
      }
    }
  }
  return events;
}

}  // namespace candle
