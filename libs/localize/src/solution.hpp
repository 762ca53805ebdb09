#pragma once

#include <map>
#include <memory>

#include "candle/formats/data_file.hpp"
#include "candle/inverse/solver.hpp"
#include "excerpt_reader.hpp"

namespace candle {

/// An active region that is stronger than its active neighbours or, if none is active, the strongest region.
struct Peak {
  int region = 0;
  float strength = 0;
  std::optional<float> probability;
  bool is_active = true;
  double time = 0;  ///< when the region's activity is largest
};

/// The strongest few, in order. None if the map is zero.
std::vector<Peak> find_peaks(const Estimate& estimate, const Neighbours& neighbours, double onset,
                             double rate);

/// Rows of one length in a scratch file, which threads may write in any order.
class RowSpool {
 public:
  RowSpool(const Path& folder, Index width) : file_(DataFile::scratch(folder, folder)), width_(width) {}

  void put(Index first, const Matrix& rows) const;
  [[nodiscard]] Matrix get(Index first, Index count) const;

 private:
  std::shared_ptr<DataFile> file_;
  Index width_;
};

struct KeptSegment {
  int segment = 0;
  Matrix data;
  std::shared_ptr<const Estimate> estimate;
};

/// The estimates of all segments. What grows with the recording is on disk, but for the peaks.
struct Solution {
  RowSpool maps;
  RowSpool active;
  std::optional<RowSpool> probability;
  std::optional<RowSpool>
      activity;  ///< [segments x regions, samples], if all are kept and `strongest` lacks some
  std::vector<std::vector<Peak>> peaks;
  std::vector<KeptSegment> strongest;  ///< in order; those with a source come before those without
  Vector mean_map;                     ///< the RMS over segments
};

/// A solver for each number of trials in an average, since the noise falls with that.
using Solvers = std::map<int, std::shared_ptr<const Solver>>;

Solution solve_segments(const ExcerptReader& reader, const Plan& plan, const Solvers& solvers,
                        const Neighbours& neighbours, bool all_activity, const Path& scratch_folder);

/// The length of the longest segment.
Index longest_segment(const Plan& plan);

}  // namespace candle
