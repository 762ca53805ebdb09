#include "excerpt_reader.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "candle/core/threads.hpp"

namespace candle {

/// Puts the pieces in order of time, so that those that lie close together are filtered together.
std::vector<ExcerptReader::Run> ExcerptReader::runs_of(std::vector<Piece>& pieces) const {
  std::ranges::stable_sort(pieces, {},
                           [](const Piece& piece) { return std::pair(piece.cut.stretch, piece.cut.start); });
  constexpr double most_values = 6e6;
  const double margin = FilteredSpan::margin(plan_.filter);
  const double rate = plan_.filter ? plan_.filter->rate : plan_.rate;
  const double longest =
      std::max(2 * margin, std::min(120.0, most_values / rate / static_cast<double>(montage_.rows.size())));
  std::vector<Run> runs;
  for (size_t first = 0, next = 1; first < pieces.size(); ++next) {
    if (next < pieces.size() && pieces[next].cut.stretch == pieces[first].cut.stretch &&
        pieces[next].cut.start < pieces[first].cut.start + longest)
      continue;
    runs.emplace_back(&pieces[first], next - first);
    first = next;
  }
  return runs;
}

FilteredSpan ExcerptReader::read_run(Run run) const {
  const auto end_of = [&](const Piece& piece) {
    return piece.cut.start + static_cast<double>(piece.samples) / plan_.rate;
  };
  FilteredSpan span(recording_, montage_.rows, recording_.stretches[run.front().cut.stretch],
                    {.low = run.front().cut.start, .high = end_of(std::ranges::max(run, {}, end_of))},
                    plan_.filter, plan_.notches);
  if (span.was_repaired()) met_non_numbers_ = true;
  return span;
}

/// The order of the sums does not depend on the threads.
ExcerptReader::Sums ExcerptReader::sums_of(std::vector<Piece> pieces) const {
  const auto add = [](Eigen::MatrixXd& sum, const auto& values) {
    if (sum.size() == 0) sum.setZero(values.rows(), values.cols());
    sum += values;
  };
  const std::vector<Run> runs = runs_of(pieces);
  Sums totals;
  for (Index first = 0; first < std::ssize(runs); first += thread_count()) {
    std::vector<Sums> of_runs(std::min<Index>(thread_count(), std::ssize(runs) - first));
    parallel_for(std::ssize(of_runs), [&](Index index) {
      const FilteredSpan span = read_run(runs[first + index]);
      for (const auto& [cut, samples, excerpt] : runs[first + index])
        add(of_runs[index][excerpt], span.cut(cut.start, samples).cast<double>());
    });
    for (const Sums& sums : of_runs)
      for (const auto& [excerpt, sum] : sums) add(totals[excerpt], sum);
  }
  return totals;
}

Matrix ExcerptReader::finished(const Excerpt& excerpt, Matrix data) const {
  if (plan_.baseline) {
    const auto place = [&](double time) {
      return std::clamp<Index>(std::lround((time - excerpt.onset) * plan_.rate), 0, data.cols() - 1);
    };
    const Index first = place(plan_.baseline->low);
    const auto baseline = data.middleCols(first, place(plan_.baseline->high) - first + 1);
    data.colwise() -= Vector(baseline.cast<double>().rowwise().mean().cast<float>());
  }
  return multiply(montage_.from_rows, data);
}

void ExcerptReader::for_each(const std::vector<Excerpt>& excerpts, const Use& use) const {
  constexpr Index most_summed = 8'000'000;  // values of the averages that share a pass over the recording
  std::vector<Piece> singles;
  std::vector<Piece> trials;
  Index summed = 0;
  for (int index = 0; index < std::ssize(excerpts); ++index) {
    const Excerpt& excerpt = excerpts[index];
    for (const Cut& cut : excerpt.cuts)
      (excerpt.cuts.size() == 1 ? singles : trials)
          .push_back({.cut = cut, .samples = excerpt.samples, .excerpt = index});
    if (excerpt.cuts.size() > 1) summed += std::ssize(montage_.rows) * excerpt.samples;
    if (summed < most_summed && index + 1 < std::ssize(excerpts)) continue;
    for (const auto& [average, sum] : sums_of(std::exchange(trials, {})))
      use(average, finished(excerpts[average],
                            (sum / static_cast<double>(excerpts[average].cuts.size())).cast<float>()));
    summed = 0;
  }
  const std::vector<Run> runs = runs_of(singles);
  parallel_for(std::ssize(runs), [&](Index index) {
    const FilteredSpan span = read_run(runs[index]);
    parallel_for(std::ssize(runs[index]), [&](Index place) {
      const auto& [cut, samples, excerpt] = runs[index][place];
      Matrix data = span.cut(cut.start, samples);
      const double margin = FilteredSpan::margin(plan_.filter);
      if (plan_.subtract_local_mean)
        data.colwise() -= span.mean({.low = cut.start - margin,
                                     .high = cut.start + static_cast<double>(samples) / plan_.rate + margin});
      use(excerpt, finished(excerpts[excerpt], std::move(data)));
    });
  });
}

}  // namespace candle
