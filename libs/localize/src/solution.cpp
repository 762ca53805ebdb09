#include "solution.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "candle/core/log.hpp"
#include "candle/core/threads.hpp"

namespace candle {
namespace {

constexpr size_t most_peaks = 5;
constexpr double bytes_for_all = 128e6;  // the activity of every segment is kept if it fits in this
constexpr double bytes_for_some = 32e6;  // and else that of the strongest, within this
constexpr double segments_to_show = 12;

Vector root_mean_square(const RowSpool& maps, Index rows, Index columns) {
  constexpr Index piece = 256;
  Eigen::VectorXd sums = Eigen::VectorXd::Zero(columns);
  for (Index first = 0; first < rows; first += piece)
    sums += maps.get(first, std::min(piece, rows - first)).cast<double>().colwise().squaredNorm();
  return (sums / static_cast<double>(rows)).cwiseSqrt().cast<float>();
}

}  // namespace

std::vector<Peak> find_peaks(const Estimate& estimate, const Neighbours& neighbours, double onset,
                             double rate) {
  std::vector<int> regions = estimate.active;
  std::erase_if(regions, [&](int region) {
    return std::ranges::any_of(neighbours[region], [&](int other) {
      return std::pair(estimate.map[other], region) > std::pair(estimate.map[region], other) &&
             std::ranges::binary_search(estimate.active, other);
    });
  });
  if (int strongest = 0; regions.empty() && estimate.map.maxCoeff(&strongest) > 0) regions = {strongest};
  std::ranges::stable_sort(regions, std::greater(), [&](int region) { return estimate.map[region]; });
  regions.resize(std::min(regions.size(), most_peaks));
  std::vector<Peak> peaks;
  peaks.reserve(regions.size());
  for (const int region : regions) {
    Index sample = 0;
    if (estimate.activity.size() > 0) estimate.activity.row(region).cwiseAbs().maxCoeff(&sample);
    peaks.push_back(
        {.region = region,
         .strength = estimate.map[region],
         .probability = estimate.probability ? std::optional((*estimate.probability)[region]) : std::nullopt,
         .is_active = !estimate.active.empty(),
         .time = onset + static_cast<double>(sample) / rate});
  }
  return peaks;
}

void RowSpool::put(Index first, const Matrix& rows) const {
  Matrix padded;
  if (rows.cols() < width_) padded.setZero(rows.rows(), width_).leftCols(rows.cols()) = rows;
  const Matrix& whole = rows.cols() < width_ ? padded : rows;
  file_->write(first * width_ * Index{sizeof(float)}, std::as_bytes(std::span(whole.data(), whole.size())));
}

Matrix RowSpool::get(Index first, Index count) const {
  Matrix rows(count, width_);
  file_->read(first * width_ * Index{sizeof(float)},
              std::as_writable_bytes(std::span(rows.data(), rows.size())));
  return rows;
}

Index longest_segment(const Plan& plan) {
  return std::ranges::max(plan.segments, {}, &Segment::samples).samples;
}

Solution solve_segments(const ExcerptReader& reader, const Plan& plan, const Solvers& solvers,
                        const Neighbours& neighbours, bool all_activity, const Path& scratch_folder) {
  const Index count = std::ssize(plan.segments);
  const Index regions = std::ssize(neighbours);
  const auto bytes = static_cast<double>(sizeof(float) * regions * longest_segment(plan));
  Solution solution{.maps = {scratch_folder, regions},
                    .active = {scratch_folder, regions},
                    .probability = RowSpool(scratch_folder, regions),
                    .activity = {},
                    .peaks = std::vector<std::vector<Peak>>(count),
                    .strongest = {},
                    .mean_map = {}};
  // Allocated as they came, they would lie among a model's large temporaries and fragment the heap without
  // bound.
  for (auto& peaks : solution.peaks) peaks.reserve(most_peaks);
  const bool keeps_all = all_activity || bytes * static_cast<double>(count) <= bytes_for_all;
  const auto kept = static_cast<size_t>(std::max(
      {1.0, keeps_all ? 0 : bytes_for_some / bytes, std::min(segments_to_show, bytes_for_all / bytes)}));
  if (keeps_all && std::cmp_greater(count, kept))
    solution.activity.emplace(scratch_folder, longest_segment(plan));
  const auto rank_of = [&](const KeptSegment& entry) {
    const auto& peaks = solution.peaks[entry.segment];
    return std::tuple(!entry.estimate->active.empty(), peaks.empty() ? 0 : peaks.front().strength,
                      -entry.segment);
  };

  std::mutex mutex;
  Progress progress("localising", count);
  reader.for_each(plan.excerpts, [&](int excerpt, const Matrix& data) {
    const auto own = std::ranges::equal_range(plan.segments, excerpt, {}, &Segment::excerpt);
    const Solver& solver = *solvers.at(plan.excerpts[excerpt].trials);
    parallel_for(std::ssize(own), [&](Index place) {
      const Segment& segment = own[place];
      KeptSegment entry{.segment = static_cast<int>(&segment - plan.segments.data()),
                        .data = data.middleCols(segment.first, segment.samples),
                        .estimate = {}};
      entry.estimate = std::make_shared<const Estimate>(solver.apply(entry.data));
      const Estimate& estimate = *entry.estimate;
      if (!estimate.map.allFinite()) throw std::runtime_error("the estimate is not finite");
      Matrix active = Matrix::Zero(1, regions);
      for (const int region : estimate.active) active(0, region) = 1;
      solution.active.put(entry.segment, active);
      solution.maps.put(entry.segment, estimate.map.transpose());
      if (estimate.probability) solution.probability->put(entry.segment, estimate.probability->transpose());
      if (solution.activity) solution.activity->put(entry.segment * regions, estimate.activity);
      solution.peaks[entry.segment].assign_range(find_peaks(estimate, neighbours, segment.onset, plan.rate));
      progress.advance();

      const std::scoped_lock lock(mutex);
      auto& strongest = solution.strongest;
      const auto after = std::ranges::upper_bound(strongest, rank_of(entry), std::greater(), rank_of);
      strongest.insert(after, std::move(entry));
      if (strongest.size() > kept) strongest.pop_back();
    });
  });
  if (!solution.strongest.front().estimate->probability) solution.probability.reset();
  solution.mean_map = root_mean_square(solution.maps, count, regions);
  return solution;
}

}  // namespace candle
