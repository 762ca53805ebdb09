#pragma once

#include <vector>

#include "candle/geometry/atlas.hpp"
#include "candle/head/subject.hpp"

namespace candle {

/// A volume, or the two hemispheres of a surface map.
struct MapFile {
  std::string name;
  Path file;
  Path right;  ///< empty for a volume
};

/// The maps in a folder and below it, in the order of their paths.
std::vector<MapFile> find_maps(const Path& folder);

/// A subject's regions on the template's cortex, which is where maps are.
class MapSpace {
 public:
  MapSpace(const Subject& subject, const Atlas& atlas);

  /// Of each region, in MNI152.
  [[nodiscard]] const Points& positions() const { return positions_; }

  /// A map's mean over each region.
  [[nodiscard]] Vector read(const MapFile& map) const;

 private:
  [[nodiscard]] Vector vertex_values(const MapFile& map) const;

  Cortex cortex_;  ///< halfway through the grey matter, in MNI152
  std::vector<int> vertex_region_;
  Vector share_;  ///< of each vertex in its region's area
  Points positions_;
};

}  // namespace candle
