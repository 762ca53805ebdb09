#include "run_folder.hpp"

#include "candle/learn/trained_model.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

/// The settings that decide the weights. With a constant rate the number of steps does not, so a run may be
/// extended.
Names deciding_settings(const Config& config) {
  Names keys = {"seed",
                "model",
                "signal",
                "scenarios",
                "noise",
                "mismatch",
                "conditions",
                "train.optimiser",
                "train.template_head",
                "train.batch",
                "train.start_from",
                "train.learning_rate",
                "train.schedule",
                "train.weight_decay",
                "train.clip_norm",
                "train.snr_db",
                "train.validation_windows"};
  if (config.text("train.schedule") != "constant") keys.emplace_back("train.steps");
  return keys;
}

Path previous(Path state) { return state.replace_extension(".previous"); }

/// The state before the last takes the place of a damaged one.
TensorFile read_state(const Path& file, bool writes) {
  try {
    return TensorFile::read(file);
  } catch (const InputError& error) {
    if (!fs::exists(previous(file))) throw;
    TensorFile contents = TensorFile::read(previous(file));
    if (!writes) return contents;
    inform("{}. Going on from the checkpoint before it.", error.what());
    contents.write(file);
    return contents;
  }
}

/// Better to hear of damage now than when the training is over.
void require_sound_model(const Path& file) {
  try {
    std::ignore = TensorFile::read(file);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}; remove it, and the best model is chosen from here on", error.what()));
  }
}

}  // namespace

RunFolder::RunFolder(Path folder, std::string data_identity, bool writes,
                     std::function<void(const Path&)> draw)
    : folder_(std::move(folder)), data_identity_(std::move(data_identity)), draw_(std::move(draw)) {
  if (writes) lock_.emplace(folder_);
}

RunState RunFolder::resume(const Checkpoint& checkpoint, Optimiser& optimiser) {
  if (!fs::exists(state_file())) {
    if (lock_ &&
        (fs::exists(model_file(folder_)) || (fs::exists(metrics_file()) && !fs::is_empty(metrics_file()))))
      throw InputError(folder_, "holds a run that has no {} to go on from; choose another --out",
                       state_file().filename().string());
    if (const Path start = checkpoint.config.text("train.start_from"); !start.empty())
      checkpoint.start_from(start);
    if (lock_) metrics_.emplace(metrics_file(), 0);
    save_state(checkpoint, optimiser, {});
    return {};
  }
  TensorFile contents = read_state(state_file(), lock_.has_value());
  Config stored = Checkpoint::stored_config(contents, state_file());
  // A new default of an architecture that the run does not use must not stop it.
  if (stored.text("model.architecture") != "adaptive") stored.adopt(checkpoint.config, {"model.adaptive"});
  if (const auto key = stored.first_difference(checkpoint.config, deciding_settings(checkpoint.config)))
    throw InputError(folder_, "holds a run with another value of {}; choose another --out", *key);
  if (contents.metadata["data"] != data_identity_)
    throw InputError(folder_, "holds a run on another data set; choose another --out");
  const auto number = [&](const std::string& key) {
    const auto value = parse_number(contents.metadata[key]);
    if (!value || *value < 0) throw InputError(state_file(), "is damaged: it has no {}", key);
    return *value;
  };
  checkpoint.load_weights(contents, state_file());
  optimiser.load(contents, state_file());
  RunState state{.step = static_cast<int>(number("step")),
                 .best_hd95_mm = number("best_hd95_mm"),
                 .owes_validation = contents.metadata.contains("owes_validation")};
  if (fs::exists(model_file(folder_)))
    require_sound_model(model_file(folder_));
  else if (state.best_hd95_mm < RunState().best_hd95_mm)
    state = {.step = state.step, .owes_validation = true};
  if (lock_) metrics_.emplace(metrics_file(), static_cast<std::uintmax_t>(number("metrics_bytes")));
  return state;
}

void RunFolder::log(const MetricsLog::Row& row) {
  if (metrics_) metrics_->append(row);
  if (clock_.seconds() >= next_drawing_) draw_curves();
}

void RunFolder::draw_curves() {
  if (!metrics_) return;
  const double start = clock_.seconds();
  draw_(metrics_file());
  next_drawing_ = start + std::max(5.0, 200 * (clock_.seconds() - start));
}

void RunFolder::save_best(const Checkpoint& checkpoint, int step) const {
  if (!lock_) return;
  TensorFile contents = checkpoint.pack();
  contents.metadata["step"] = std::to_string(step);
  contents.write(model_file(folder_));
}

void RunFolder::save_state(const Checkpoint& checkpoint, const Optimiser& optimiser,
                           const RunState& state) const {
  if (!metrics_) return;
  TensorFile contents = checkpoint.pack();
  optimiser.save(contents);
  contents.metadata["step"] = std::to_string(state.step);
  contents.metadata["best_hd95_mm"] = fmt::format("{}", state.best_hd95_mm);
  contents.metadata["metrics_bytes"] = std::to_string(metrics_->bytes());
  contents.metadata["data"] = data_identity_;
  if (state.owes_validation) contents.metadata["owes_validation"] = "true";
  std::error_code no_links;
  fs::remove(previous(state_file()));
  fs::create_hard_link(state_file(), previous(state_file()), no_links);
  contents.write(state_file());
}

}  // namespace candle
