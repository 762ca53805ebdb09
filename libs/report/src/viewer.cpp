#include <fmt/ranges.h>

#include <algorithm>
#include <embedded/cortex_script.hpp>
#include <embedded/signals_script.hpp>
#include <embedded/viewer_markup.hpp>
#include <embedded/viewer_script.hpp>
#include <nlohmann/json.hpp>

#include "candle/core/threads.hpp"
#include "candle/report/heat_colour.hpp"

#include "html.hpp"
#include "view_parts.hpp"

namespace candle {
namespace {

using Json = nlohmann::json;

constexpr Index most_frames = 500;
constexpr Index most_values = 3'400'000;  // of all the estimates on a page

template <class T>
std::string packed(const T* values, Index count) {
  return base64({reinterpret_cast<const char*>(values), count * sizeof(T)});
}

/// Row by row, as whole numbers of type T and the step between them.
template <class T>
Json quantised(const Matrix& values) {
  const float largest = values.size() > 0 ? values.cwiseAbs().maxCoeff() : 0;
  const float step = largest > 1e-30F ? largest / std::numeric_limits<T>::max() : 1;
  const Eigen::VectorX<T> whole =
      (Eigen::ArrayXf::Map(values.data(), values.size()) / step).rint().eval().template cast<T>();
  return {{"bits", 8 * sizeof(T)}, {"step", step}, {"base64", packed(whole.data(), whole.size())}};
}

Json points_json(const Points& points) {
  return quantised<std::int16_t>(as_columns(points).transpose().cast<float>() / millimetre);
}

Json cortex_json(const DisplayCortex& cortex) {
  return {{"white", points_json(cortex.mesh.vertices)},
          {"inflated", points_json(cortex.inflated)},
          {"triangles", packed(cortex.mesh.triangles.data(), std::ssize(cortex.mesh.triangles))},
          {"leftTriangles", cortex.left_triangles},
          {"region", packed(cortex.region.data(), std::ssize(cortex.region))},
          {"grey", quantised<std::uint8_t>(Matrix::Map(cortex.grey.data(), 1, std::ssize(cortex.grey)))},
          {"outline", packed(cortex.outline.data(), std::ssize(cortex.outline))},
          {"contacts", points_json(cortex.contacts)}};
}

Json map_json(const ScalpMap& map) {
  return {{"title", map.title},
          {"unit", map.unit},
          {"rectified", map.rectified},
          {"side", ScalpMap::side},
          {"places", quantised<std::int16_t>(map.places.transpose())},
          {"toGrid", quantised<std::int16_t>(map.to_grid)}};
}

/// A long segment shows every so many samples, among them that of its peak.
Json segment_json(const ShownSegment& segment, const SourceView::Parts& parts, Index segments) {
  const Index samples = segment.data.cols();
  const Index regions = segment.layers.front().estimate->map.size();
  const Index stride = std::max<Index>(
      1, divide_up(samples, std::clamp<Index>(most_values / (regions * segments * std::ssize(segment.layers)),
                                              1, most_frames)));
  const Index peak = std::lround((segment.peak_time - segment.onset) * parts.rate);
  const auto frames = Eigen::seqN(peak % stride, divide_up(samples - peak % stride, stride), stride);
  Json json = {{"title", segment.title},
               {"start", segment.onset + static_cast<double>(peak % stride) / parts.rate},
               {"step", static_cast<double>(stride) / parts.rate},
               {"frames", frames.size()},
               {"peakFrame", peak / stride},
               {"signals", Json::array()}};
  for (const ScalpMap& map : parts.maps)
    if (samples > 0)
      json["signals"].push_back(quantised<std::int16_t>(map.scale * segment.data(map.rows, frames)));
  for (const SourceLayer& source : segment.layers) {
    const Estimate& estimate = *source.estimate;
    Json layer = {{"method", source.method},
                  {"units", source.units},
                  {"finding", source.finding},
                  {"peakVertex", parts.cortex.middle_of(source.peak, parts.head)},
                  {"coloured", coloured_regions(estimate)},
                  {"map", quantised<std::int16_t>(estimate.map)}};
    if (samples > 0)
      layer["activity"] = quantised<std::uint8_t>(estimate.activity(Eigen::indexing::all, frames).cwiseAbs());
    if (estimate.probability) layer["probability"] = quantised<std::uint8_t>(*estimate.probability);
    json["layers"].push_back(std::move(layer));
  }
  return json;
}

}  // namespace

SourceView::SourceView(const Head& head, const Overlay& overlay, double rate) {
  std::vector<ScalpMap> maps;
  for (const char* type : {"eeg", "mag", "grad"})
    if (std::ranges::contains(head.sensors.types(), type)) maps.emplace_back(head, type);
  parts_ = std::make_unique<const Parts>(
      Parts{.head = head, .rate = rate, .cortex = {head, overlay}, .maps = std::move(maps)});
}

SourceView::~SourceView() = default;

std::string SourceView::viewer(const std::vector<ShownSegment>& segments, const Matrix& timeline) const {
  Json data = {{"cortex", cortex_json(parts_->cortex)},
               {"regions", parts_->head.atlas.names},
               {"timeline", std::vector(timeline.data(), timeline.data() + timeline.size())}};
  for (int shade = 0; shade < 64; ++shade) {
    const Eigen::Array3i colour = (255 * heat_colour(static_cast<float>(shade) / 63)).cast<int>();
    data["heat"].push_back({colour[0], colour[1], colour[2]});
  }
  for (const ScalpMap& map : parts_->maps) data["maps"].push_back(map_json(map));
  for (const ShownSegment& segment : segments)
    data["segments"].push_back(segment_json(segment, *parts_, std::ssize(segments)));

  const std::string json = data.dump(-1, ' ', false, Json::error_handler_t::replace);
  const auto pieces = split(json, "<");  // without a '<', no name can end the element
  return fmt::format(
      R"({}<script id="data" type="application/json">{}</script>
<script>
"use strict";
{}{}{}</script>
)",
      embedded::viewer_markup, fmt::join(pieces, "\\u003c"), embedded::cortex_script,
      embedded::signals_script, embedded::viewer_script);
}

}  // namespace candle
