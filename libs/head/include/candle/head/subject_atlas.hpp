#pragma once

#include <string>

#include "candle/geometry/atlas.hpp"
#include "candle/head/subject.hpp"

namespace candle {

inline constexpr const char* built_in_atlas = "candle994";

/// An atlas on the subject's cortex, left hemisphere first, without the medial wall where the atlas names
/// one. `choice` is the NAME of the subject's label/?h.NAME.annot, or the path of either hemisphere's .annot
/// or .label.gii. An atlas on fsaverage is carried over by surf/?h.sphere.reg. An empty choice means the
/// built-in atlas.
Atlas load_atlas(const Subject& subject, const std::string& choice, Names& notes);

/// The region of each of the template's vertices, by the nearest of the subject's on the registration sphere.
std::vector<int> regions_on_template(const Subject& subject, const Atlas& atlas);

bool names_atlas_file(const std::string& choice);

}  // namespace candle
