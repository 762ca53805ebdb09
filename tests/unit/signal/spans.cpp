#include "candle/signal/channel_names.hpp"
#include "candle/signal/filtered_span.hpp"
#include "support/support.hpp"

namespace candle {
namespace {

Recording recording_of(const Matrix& samples, double rate) {
  Recording recording;
  recording.rate = rate;
  recording.channels.resize(samples.rows());
  recording.stretches = {{.count = samples.cols()}};
  recording.fill = [samples](std::span<const int>, Index first, MatrixView part) {
    part = samples.middleCols(first, part.cols());
  };
  return recording;
}

}  // namespace

TEST_CASE("a span is that part of the whole, filtered") {
  Preprocessing steps;
  steps.output_rate = 125;
  for (const double rate : {160.0, 500.0, 600.615, 2048.0}) {
    INFO(rate);
    const Matrix samples = normal_matrix(3, std::lround(40 * rate), 1);
    const Matrix whole = steps.apply(samples, rate);
    const Recording recording = recording_of(samples, rate);
    for (const int start : {0, 17, 39}) {
      const FilteredSpan span(recording, recording.all_rows(), recording.stretches[0],
                              {.low = 1.0 * start, .high = start + 1.0}, steps);
      CHECK(relative_error(span.cut(start, 125), whole.middleCols(125 * start, 125)) < 1e-4);
    }
  }
}

TEST_CASE("a break keeps the times of the samples after it") {
  Recording recording = recording_of(Matrix::Zero(1, 100), 10);
  recording.break_at({70, 0, 30, 30, 100});
  REQUIRE(recording.stretches.size() == 3);
  CHECK(recording.stretches[2].onset == 7);
  CHECK(recording.samples() == 100);
}

TEST_CASE("a channel's name gives its two electrodes") {
  CHECK(electrode_pair("EEG Fp1-REF").reference.empty());
  CHECK(electrode_pair("T3-T5-1").active == "t7");
  CHECK(electrode_pair("T3-T5-1").reference == "p7");
  CHECK(is_ear(electrode_pair("C3:A2").reference));
  CHECK(match_electrodes({"MEG0113"}, {"MEG 0112", "MEG 0113"})[0] == 1);
}

}  // namespace candle
