#pragma once

#include "candle/core/config.hpp"

namespace candle::adaptive {

/// The `model.adaptive` settings.
struct Settings {
  explicit Settings(const Config& config);

  int survey_rounds, focus_rounds, candidates, slice, slice_width, region_width, region_blocks;
  bool places, mirror, patch_shapes, discs, polarity, filters, noise_structure, conductivity;
};

inline Settings::Settings(const Config& config) {
  const auto count = [&](const std::string& name, double low, double high, int unit = 1) {
    const int value = config.integer("model.adaptive." + name, {.low = low, .high = high});
    if (value % unit != 0)
      config.reject("model.adaptive." + name, fmt::format("must be a multiple of {}", unit));
    return value;
  };
  const auto flag = [&](const std::string& name) { return config.flag("model.adaptive." + name); };
  survey_rounds = count("survey_rounds", 1, 32);
  focus_rounds = count("focus_rounds", 1, 32);
  candidates = count("candidates", 16, 4096);
  slice = count("slice", 2, 512, 2);
  slice_width = count("slice_width", 4, 512, 4);
  region_width = count("region_width", 4, 1024, 4);
  region_blocks = count("region_blocks", 1, 8);
  places = flag("places");
  mirror = flag("mirror");
  patch_shapes = flag("patch_shapes");
  discs = flag("discs");
  polarity = flag("polarity");
  filters = flag("filters");
  noise_structure = flag("noise_structure");
  conductivity = flag("conductivity");
}

}  // namespace candle::adaptive
