#include "candle/head/head_settings.hpp"

#include "candle/head/subject_atlas.hpp"

namespace candle {

std::string name_or_file(const Config& config, const std::string& value) {
  const bool is_file = names_atlas_file(value) || std::filesystem::is_regular_file(config.resolve(value));
  return is_file ? config.resolve(value).string() : value;
}

HeadOptions read_head_options(const Config& config) {
  const auto sigma =
      config.numbers("heads.conductivity", 3, {.low = Conductivity::lowest, .high = Conductivity::highest});
  return {.subject = {.folder = {},
                      .cortex = {},
                      .shells = {},
                      .mri = {},
                      .subdivisions = config.integer("heads.ico", {.low = 3, .high = 5})},
          .atlas = name_or_file(config, config.text("heads.atlas")),
          .sensors = {.electrodes = name_or_file(config, config.text("heads.electrodes")),
                      .trans = "",
                      .eeg = config.flag("heads.eeg"),
                      .meg = config.flag("heads.meg")},
          .conductivity = {.brain = sigma[0], .skull = sigma[1], .scalp = sigma[2]}};
}

}  // namespace candle
