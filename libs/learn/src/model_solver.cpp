#include <torch/utils.h>

#include "candle/core/threads.hpp"
#include "candle/geometry/fitting.hpp"
#include "candle/learn/trained_model.hpp"
#include "candle/signal/channel_names.hpp"
#include "candle/signal/spherical_spline.hpp"
#include "checkpoint.hpp"

namespace candle {
namespace {

/// [model's channels, head's channels]
Matrix interpolation_to_model(const Checkpoint& checkpoint, const Head& head) {
  // The two heads share an atlas, so their regions say how one lies on the other.
  const Points wanted =
      transformed(checkpoint.sensors.positions, fit_affine(checkpoint.positions, head.regions.position));
  const Eigen::Affine3d centring(Eigen::Translation3d(-fit_sphere(wanted).centre));
  return spherical_spline(transformed(head.sensors.positions, centring), transformed(wanted, centring));
}

}  // namespace

TrainedModel::TrainedModel(const Path& file)
    : file_(std::filesystem::is_directory(file) ? model_file(file) : file),
      checkpoint_(std::make_shared<const Checkpoint>(Checkpoint::unpack(TensorFile::read(file_), file_))) {
  torch::set_num_threads(1);  // windows are shared out among threads instead
}

Preprocessing TrainedModel::preprocessing() const {
  Preprocessing preprocessing(checkpoint_->config);
  preprocessing.output_rate = checkpoint_->config.number("model.rate", {.low = 50, .high = 2000});
  return preprocessing;
}

std::unique_ptr<Solver> TrainedModel::prepare(const Head& head, Names& notes) const {
  if (head.atlas.names != checkpoint_->regions)
    throw InputError(file_,
                     "was trained on the atlas {} ({} regions), but the head has another ({} regions); give "
                     "the same --atlas",
                     checkpoint_->config.text("heads.atlas"), checkpoint_->regions.size(),
                     head.atlas.names.size());
  Matrix to_model = interpolation_to_model(*checkpoint_, head);
  Names missing;
  const auto matches = match_electrodes(checkpoint_->sensors.names, head.sensors.names);
  for (Index channel = 0; channel < to_model.rows(); ++channel) {
    if (const auto match = matches[channel])
      to_model.row(channel) = Eigen::RowVectorXf::Unit(to_model.cols(), *match);
    else
      missing.push_back(checkpoint_->sensors.names[channel]);
  }
  notes.push_back(fmt::format("The model uses the {} electrodes of its training cap.", to_model.rows()));
  if (!missing.empty())
    notes.back() += " These were interpolated by spherical splines: " + list_briefly(missing) + ".";
  return std::make_unique<PaperSolver>(checkpoint_->model, average_referenced(head.gain()), to_model);
}

}  // namespace candle
