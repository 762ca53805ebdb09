#include "connectomes.hpp"

#include <map>

#include "candle/formats/connectivity.hpp"

namespace candle {
namespace {

Matrix distances_in_mm(const Points& positions) {
  const Eigen::Matrix3Xf points = (as_columns(positions) / millimetre).cast<float>();
  Matrix distances(points.cols(), points.cols());
  for (Index i = 0; i < points.cols(); ++i)
    distances.row(i) = (points.colwise() - points.col(i)).colwise().norm();
  return distances;
}

}  // namespace

Connectomes::Connectomes(const Config& config, const Cohort::Anatomy& anatomy, std::vector<HeadEntry>& heads)
    : regions_(anatomy.atlas.names),
      row_sum_(config.number("dynamics.row_sum", {.low = 0, .high = 1000})),
      mm_per_step_(config.number("dynamics.speed", {.low = 0, .high = 1000}) * 1000 /
                   config.number("dynamics.step_rate", {.low = 500, .high = 1e5})) {
  const Points positions = measure_regions(anatomy.subject.cortex.mesh, anatomy.atlas).position;
  if (mm_per_step_ > 0) distances_mm_ = distances_in_mm(positions);
  const std::string shared = config.text("dynamics.connectome");
  files_ = {shared.empty() ? "distance rule" : config.resolve(shared).string()};
  shared_ = std::make_shared<Connectome>(
      shared.empty() ? build(distance_rule_weights(positions, config.seed()), distances_mm_, "dynamics.speed")
                     : read(files_.front()));

  const std::string own = config.text("dynamics.subject_connectome");
  if (own.empty()) return;
  std::map<Path, int> numbers;
  for (HeadEntry& head : heads) {
    const Path file = Path(head.subject) / own;
    if (!std::filesystem::exists(file)) continue;
    const auto [entry, is_new] = numbers.try_emplace(file, files_.size());
    if (is_new) files_.push_back(file);
    head.connectome = entry->second;
  }
  if (numbers.empty()) config.reject("dynamics.subject_connectome", "no subject's folder holds that file");
}

Connectome Connectomes::build(const Matrix& weights, const Matrix& lengths_mm, const Path& source) const {
  constexpr double most_remembered = 4e6;  // steps times regions, which is 0.5 GB a thread
  if (mm_per_step_ == 0) return {weights, row_sum_};
  const Matrix steps = (weights.array() > 0).select(lengths_mm / mm_per_step_, 0);
  if (steps.minCoeff() < 0) throw InputError(source, "has a negative tract length");
  if (steps.maxCoeff() * static_cast<double>(regions_.size()) > most_remembered)
    throw InputError(source, "gives a delay of {:.0f} steps, which is too long; raise dynamics.speed",
                     steps.maxCoeff());
  return {weights, row_sum_, steps};
}

Connectome Connectomes::read(const Path& file) const {
  const Matrix weights = weights_of_regions(read_connectivity(file), regions_, file);
  const auto lengths = mm_per_step_ > 0 ? read_tract_lengths(file) : std::nullopt;
  return build(weights, lengths ? weights_of_regions(*lengths, regions_, file) : distances_mm_, file);
}

std::shared_ptr<const Connectome> Connectomes::get(int index) const {
  return index == 0 ? shared_ : std::make_shared<Connectome>(read(files_[index]));
}

}  // namespace candle
