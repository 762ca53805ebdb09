#include "candle/learn/trained_model.hpp"

#include <ATen/Parallel.h>

#include "checkpoint.hpp"

namespace candle {

TrainedModel::TrainedModel(const Path& file)
    : file_(std::filesystem::is_directory(file) ? model_file(file) : file),
      checkpoint_(std::make_shared<const Checkpoint>(Checkpoint::unpack(TensorFile::read(file_), file_))) {
  at::set_num_threads(1);  // windows are shared out among threads instead
}

std::string TrainedModel::architecture() const { return checkpoint_->config.text("model.architecture"); }

Preprocessing TrainedModel::preprocessing() const {
  Preprocessing preprocessing(checkpoint_->config);
  preprocessing.output_rate = checkpoint_->config.number("model.rate", {.low = 50, .high = 2000});
  return preprocessing;
}

std::unique_ptr<Solver> TrainedModel::prepare(const Problem& problem, Names& notes) const {
  const Names& regions = checkpoint_->layout.regions;
  if (checkpoint_->network->is_tied_to_layout() && problem.regions != regions)
    throw InputError(file_,
                     "was trained on the atlas {} ({} regions), but the head has another ({} regions); give "
                     "the same --atlas",
                     checkpoint_->config.text("heads.atlas"), regions.size(), problem.regions.size());
  return checkpoint_->network->solver(problem, notes);
}

}  // namespace candle
