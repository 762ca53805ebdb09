#pragma once

#include "adaptive/operator_sets.hpp"
#include "candle/head/problem.hpp"

namespace candle::adaptive {

/// The regions' positions in the cortex's own frame, so that they compare between heads: along the line
/// between the hemispheres and the long and short axes across it, each in standard deviations.
Points standard_places(const Problem& problem);

/// The mean of a region and the neighbours that it touches.
Graph touching_graph(const Problem& problem);

/// Weighted means around each place, and around its mirror image.
std::pair<Graph, Graph> near_and_opposite_graphs(const Points& places);

}  // namespace candle::adaptive
