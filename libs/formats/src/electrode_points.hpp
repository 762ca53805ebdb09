#pragma once

#include "candle/formats/electrodes.hpp"

// What the readers of positions share.

namespace candle {

/// As a fiducial, a point of the head's shape or an electrode, by its name.
void add_point(ElectrodeTable& table, const std::string& name, const Point& position);

/// The unit vector at `theta` degrees from the vertex, and `phi` degrees from the right ear towards the nose.
Point direction_of(double theta, double phi);

/// Brain Products' .bvef, on a sphere, or CapTrak's .bvct.
ElectrodeTable parse_brain_products_xml(const std::string& text, const Path& file);

/// MNE's .hpts: a category, a name and x, y, z on each line.
ElectrodeTable parse_head_points(const std::string& text, const Path& file);

}  // namespace candle
