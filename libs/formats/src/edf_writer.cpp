#include <cmath>

#include "candle/core/save_file.hpp"
#include "candle/formats/edf.hpp"

namespace candle {

void write_edf(const Path& file, const Names& channels, const Matrix& volts, double rate) {
  constexpr int top = 32767;
  const long microvolts = std::lround(std::ceil(1e6 * volts.cwiseAbs().maxCoeff())) + 1;
  std::string bytes;
  const auto add = [&](const auto& value, int width) {
    bytes += fmt::format("{:<{}.{}}", fmt::to_string(value), width, width);
  };
  const auto add_for_each = [&](const auto& value, int width) {
    for (size_t channel = 0; channel < channels.size(); ++channel) add(value, width);
  };
  add(0, 8);
  add("X X X X", 80);
  add("Startdate X X X X", 80);
  add("01.01.8500.00.00", 16);
  add(256 * (channels.size() + 1), 8 + 44);
  add(1, 8);
  add(static_cast<double>(volts.cols()) / rate, 8);
  add(channels.size(), 4);
  for (const auto& name : channels) add(name, 16);
  add_for_each("", 80);
  add_for_each("uV", 8);
  for (const long limit : {-microvolts, microvolts, long{-top}, long{top}}) add_for_each(limit, 8);
  add_for_each("", 80);
  add_for_each(volts.cols(), 8);
  add_for_each("", 32);
  const Eigen::VectorX<std::int16_t> digital =
      (volts.reshaped<Eigen::RowMajor>().array() * (1e6 * top / static_cast<double>(microvolts)))
          .round()
          .cast<std::int16_t>();
  bytes.append(reinterpret_cast<const char*>(digital.data()), digital.size() * sizeof(std::int16_t));
  save_file(file, bytes);
}

}  // namespace candle
