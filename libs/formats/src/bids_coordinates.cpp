#include <cmath>
#include <nlohmann/json.hpp>

#include "bids.hpp"
#include "candle/core/files.hpp"
#include "candle/geometry/fitting.hpp"
#include "electrode_points.hpp"
#include "header_text.hpp"

namespace candle::bids {
namespace {

using Json = nlohmann::json;

ElectrodeTable landmarks_in(const Json& contents, const std::string& kind) {
  ElectrodeTable landmarks;
  const std::string frame = contents.value("EEGCoordinateSystem", "");
  if (!contents.contains(kind + "Coordinates") || !contents[kind + "Coordinates"].is_object() ||
      contents.value(kind + "CoordinateSystem", frame) != frame)
    return landmarks;
  for (const auto& entry : contents[kind + "Coordinates"].items())
    if (entry.value().is_array())
      add_point(landmarks, entry.key(), Point(entry.value().get<std::array<double, 3>>().data()));
  return landmarks;
}

}  // namespace

void add_fiducials(const Path& electrodes_file, ElectrodeTable& table) {
  constexpr std::string_view ending = "electrodes.tsv";
  const std::string name = electrodes_file;
  if (!name.ends_with(ending) || table.has_fiducials()) return;
  const Path file = name.substr(0, name.size() - ending.size()) + "coordsystem.json";
  if (!std::filesystem::exists(file)) return;
  ElectrodeTable landmarks;
  try {
    const Json contents = Json::parse(as_utf8(read_text(file)), nullptr, true, true);
    for (const char* kind : {"AnatomicalLandmark", "Fiducials"})
      if (!landmarks.has_fiducials()) landmarks = landmarks_in(contents, kind);
  } catch (const Json::exception& error) {
    throw InputError(file, "is not a sound coordsystem.json: {}", error.what());
  }
  if (!landmarks.has_fiducials()) return;
  // Published data sets often state the wrong unit, so sizes decide.
  const double ratio = spread(table.positions) /
                       spread({*landmarks.fiducials[0], *landmarks.fiducials[1], *landmarks.fiducials[2]});
  if (!std::isnormal(ratio)) return;
  for (size_t i = 0; i < 3; ++i)
    table.fiducials[i] = std::pow(10, std::round(std::log10(ratio))) * *landmarks.fiducials[i];
}

}  // namespace candle::bids
