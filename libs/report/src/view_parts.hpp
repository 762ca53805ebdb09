#pragma once

#include <cstdint>

#include "candle/report/source_view.hpp"

namespace candle {

/// A cortex with few enough vertices to draw quickly.
struct DisplayCortex {
  DisplayCortex(const Head& head, const Overlay& overlay);

  /// The vertex of a region that lies nearest to its middle.
  [[nodiscard]] int middle_of(int wanted, const Head& head) const;

  Mesh mesh;
  Points inflated;
  Index left_triangles = 0;
  std::vector<int> region;
  std::vector<float> grey;            ///< darker in the sulci
  std::vector<std::uint8_t> outline;  ///< 1 on the rim of the resection
  Points contacts;
};

/// The sensors of one type, seen from above with the nose up.
struct ScalpMap {
  static constexpr int side = 32;  ///< of the grid, which spans the unit disc

  ScalpMap(const Head& head, const std::string& sensor_type);

  std::string title;
  std::string unit;
  float scale = 1;         ///< from SI to `unit`
  bool rectified = false;  ///< for planar gradiometers, whose sign says nothing on a map
  std::vector<int> rows;
  Eigen::Matrix2Xf places;
  Matrix to_grid;  ///< [side x side, rows], from the top left
};

struct SourceView::Parts {
  const Head& head;
  double rate;
  DisplayCortex cortex;
  std::vector<ScalpMap> maps;
};

}  // namespace candle
