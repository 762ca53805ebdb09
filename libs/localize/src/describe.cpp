#include <nlohmann/json.hpp>

#include "candle/formats/edf.hpp"
#include "candle/localize/localize.hpp"

namespace candle {

std::string describe_recording(const Path& recording) {
  using Json = nlohmann::ordered_json;
  const Recording contents = read_edf(recording);
  Json description = {{"sfreq", contents.rate},
                      {"samples", contents.samples.cols()},
                      {"channels", Json::array()},
                      {"events", Json::array()},
                      {"gaps", Json::array()}};
  for (Index row = 0; const Channel& channel : contents.channels) {
    const double rms = contents.samples.row(row++).cast<double>().norm() / std::sqrt(contents.samples.cols());
    description["channels"].push_back({{"name", channel.name},
                                       {"type", channel.type},
                                       {"rms", rms},
                                       {"unit", channel.in_volts ? "V" : channel.unit}});
  }
  for (const Event& event : contents.events)
    description["events"].push_back(
        {{"onset", event.onset}, {"duration", event.duration}, {"label", event.label}});
  for (size_t index = 1; index < contents.stretches.size(); ++index) {
    const Stretch& before = contents.stretches[index - 1];
    const double onset = before.onset + static_cast<double>(before.count) / contents.rate;
    description["gaps"].push_back({{"onset", onset},
                                   {"duration", contents.stretches[index].onset - onset},
                                   {"sample", contents.stretches[index].first}});
  }
  return description.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace candle
