#pragma once

#include <vector>

#include "candle/core/text.hpp"
#include "candle/formats/sparse_npz.hpp"
#include "candle/geometry/frames.hpp"

namespace candle {

/// The activation peaks that studies report, and how much each study uses each term.
struct PeakDatabase {
  std::vector<Points> peaks;  ///< of each study, in MNI152
  Names terms;
  SparseMatrix usage;  ///< [studies, terms]
};

bool is_peak_database(const Path& folder);

/// A folder as NeuroQuery and Neurosynth publish theirs: one each of *coordinates.tsv, *metadata.tsv (either
/// may be gzipped), *features.npz and *vocabulary.txt.
PeakDatabase read_peak_database(const Path& folder);

}  // namespace candle
