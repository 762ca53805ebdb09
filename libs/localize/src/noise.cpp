#include "noise.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <map>

#include "candle/core/quantile.hpp"
#include "candle/core/times.hpp"
#include "candle/formats/numeric_table.hpp"
#include "candle/signal/channel_names.hpp"
#include "channel_health.hpp"

namespace candle {
namespace {

/// For each sensor, the root of the mean variance among those of its type.
Eigen::VectorXd type_levels(const Eigen::MatrixXd& covariance, const Names& types) {
  std::map<std::string, double> sums;
  for (Index row = 0; row < covariance.rows(); ++row) sums[types[row]] += covariance(row, row);
  Eigen::VectorXd levels(covariance.rows());
  for (Index row = 0; row < covariance.rows(); ++row)
    levels[row] = std::sqrt(sums[types[row]] / static_cast<double>(std::ranges::count(types, types[row])));
  return levels;
}

/// The directions, as columns, that ICA, interpolation or SSS has emptied. Rounding leaves a little in them,
/// but they lie below a cliff.
Eigen::MatrixXd empty_directions(const Eigen::MatrixXd& covariance, Index least_rank) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(covariance);
  const Eigen::VectorXd& values = solver.eigenvalues();
  const double largest = values.maxCoeff();
  constexpr double rounding = 1e-6;  // below this, single precision makes cliffs of its own
  Index count = std::max<Index>(0, values.size() - std::max<Index>(6, least_rank));
  while (count > 0 && (values[count - 1] > values[count] / 300 || values[count - 1] > 1e-4 * largest ||
                       values[count] < rounding * largest))
    --count;
  return solver.eigenvectors().leftCols(count);
}

/// Whitening would give such directions great weight in the lead field, while the data have nothing in them.
/// So they go from the montage and the covariance, for coils and electrodes apart. A rank far below what
/// cleaning leaves is rather that of a few sources without noise, and is let be.
void drop_empty_directions(Eigen::MatrixXd& covariance, Montage& montage, const Names& types, Names& notes) {
  const Eigen::VectorXd levels = type_levels(covariance, types);
  const Index coils = std::ssize(types) - std::ranges::count(types, "eeg");
  Eigen::MatrixXd kept = Eigen::MatrixXd::Identity(levels.size(), levels.size());
  for (const auto& [first, count] : {std::pair(Index{0}, coils), std::pair(coils, levels.size() - coils)}) {
    if (count == 0) continue;
    const Eigen::VectorXd own = levels.segment(first, count);
    const Eigen::MatrixXd empty =
        empty_directions(covariance.block(first, first, count, count).cwiseQuotient(own * own.transpose()),
                         first < coils ? count / 8 : count / 2);
    const Index rank = count - empty.cols();
    if (rank >= std::lround(montage.projector.diagonal().segment(first, count).sum())) continue;
    kept.block(first, first, count, count) -=
        own.asDiagonal() * times(empty, empty.transpose()) * own.cwiseInverse().asDiagonal();
    notes.push_back(fmt::format(
        "The {} {} have rank {}, as after cleaning; the lead field was kept to the same directions.", count,
        first < coils ? "coils" : "electrodes", rank));
  }
  if (kept.isIdentity(0)) return;
  covariance = times(times(kept, covariance), kept.transpose());
  for (Matrix* matrix : {&montage.from_rows, &montage.projector})
    *matrix = times(kept, matrix->cast<double>().eval()).cast<float>();
}

Eigen::MatrixXd given_noise(const Covariance& covariance, const Recording& recording, Montage& montage,
                            const Names& types, Names& notes) {
  Names names;
  for (const int row : montage.rows) names.push_back(recording.channels[row].name);
  std::vector<int> order;
  for (const auto& match : match_electrodes(names, covariance.channels)) order.push_back(match.value());
  // Noise of over a millivolt is no noise in volts: the matrix was then made from the recording's bare
  // numbers.
  const bool is_in_volts = median(Eigen::VectorXd(covariance.values.diagonal()(order))) < 1e-6;
  const Eigen::MatrixXd mapping =
      montage.from_rows.cast<double>() / (is_in_volts ? montage.volts_per_unit : 1);
  Eigen::MatrixXd noise =
      times(times(mapping, Eigen::MatrixXd(covariance.values(order, order))), mapping.transpose());
  if (!(type_levels(noise, types).minCoeff() > 0))
    throw InputError("--noise-cov", "is zero for every channel of one type");
  drop_empty_directions(noise, montage, types, notes);
  return noise;
}

void narrow_to_rank(const Recording& recording, const Plan& plan, Montage& montage, const Names& types,
                    Names& notes) {
  const Index needed = 2 * std::ssize(montage.sensors);
  Matrix steps = sample_steps(recording, cuts_of(plan), montage.rows);
  if (steps.cols() < needed) steps = sample_steps(recording, cuts_throughout(recording), montage.rows);
  if (steps.cols() < needed) return;
  steps = multiply(montage.from_rows, steps);
  Eigen::MatrixXd covariance = times(steps, steps.transpose()).cast<double>();
  if (type_levels(covariance, types).minCoeff() > 0) drop_empty_directions(covariance, montage, types, notes);
}

/// Shrunk towards white noise the more, the fewer samples there are. Nothing if they are flat.
std::optional<Eigen::MatrixXd> estimated_noise(const ExcerptReader& reader, const Plan& plan,
                                               const Montage& montage, const Names& types, Names& notes) {
  constexpr Index most_samples_used = 30'000;
  const Index available = std::ssize(plan.quiet);
  const Index count = std::clamp<Index>(
      most_samples_used / std::ranges::max(plan.quiet, {}, &Excerpt::samples).samples, 1, available);
  std::vector<Excerpt> chosen;
  std::vector<Index> starts = {0};
  for (Index index = 0; index < count; ++index)
    starts.push_back(starts.back() + chosen.emplace_back(plan.quiet[index * available / count]).samples);
  Matrix samples(std::ssize(types), starts.back());
  reader.for_each(chosen, [&](int index, const Matrix& data) {
    samples.middleCols(starts[index], data.cols()) =
        (data.colwise() - data.rowwise().mean()) * std::sqrt(static_cast<float>(chosen[index].trials));
  });
  const auto freedom = static_cast<double>(samples.cols() - count);
  const Eigen::MatrixXd covariance =
      times(samples, samples.transpose()).cast<double>() / std::max(freedom, 1.0);
  const Eigen::VectorXd levels = type_levels(covariance, types);
  if (!(levels.minCoeff() > 0)) {
    notes.emplace_back("The baseline is flat, so the noise was taken to be white.");
    return std::nullopt;
  }
  const double independent =
      freedom * (plan.filter ? 2 * (plan.filter->band.high - plan.filter->band.low) / plan.rate : 1);
  const auto sensors = static_cast<double>(types.size());
  const double shrinkage = std::max(0.05, sensors / (sensors + independent));
  notes.push_back(
      fmt::format("The noise covariance comes from {:.3g} s of data, shrunk by {:.0f}% towards white noise.",
                  static_cast<double>(samples.cols()) / plan.rate, 100 * shrinkage));
  const Eigen::MatrixXd white = montage.projector.cast<double>() * levels.asDiagonal();
  return (1 - shrinkage) * covariance + shrinkage * times(white, white.transpose());
}

}  // namespace

Covariance read_covariance(const Path& file, const Recording& recording) {
  if (has_fif_extension(file)) return read_fif_covariance(file);
  Covariance covariance{
      .channels = {}, .values = read_numeric_table(file).cast<double>(), .bad_channels = {}};
  const Eigen::MatrixXd& values = covariance.values;
  for (const Channel& channel : recording.channels)
    if (channel.type == "eeg" || values.rows() == std::ssize(recording.channels))
      covariance.channels.push_back(channel.name);
  if (values.rows() != std::ssize(covariance.channels) || values.cols() != values.rows())
    throw InputError(file, "is {} x {}, but the recording has {} channels, {} of them EEG", values.rows(),
                     values.cols(), recording.channels.size(),
                     std::ranges::count(recording.channels, "eeg", &Channel::type));
  if (!values.isApprox(values.transpose(), 1e-4) || values.diagonal().minCoeff() < 0)
    throw InputError(file, "is not a covariance: it must be symmetric, with no negative variance");
  return covariance;
}

Problem problem_with_noise(const Head& head, const Recording& recording, const Plan& plan, Montage& montage,
                           const ExcerptReader& reader, const std::optional<Covariance>& covariance,
                           Names& notes) {
  Problem problem = problem_of(head, plan.rate);
  if (covariance) {
    problem.noise_covariance = given_noise(*covariance, recording, montage, problem.types, notes);
  } else {
    narrow_to_rank(recording, plan, montage, problem.types, notes);
    if (!plan.quiet.empty())
      problem.noise_covariance = estimated_noise(reader, plan, montage, problem.types, notes);
  }
  problem.gain = multiply(montage.projector, problem.gain);
  return problem;
}

}  // namespace candle
