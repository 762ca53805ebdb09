#include "candle/signal/channel_names.hpp"
#include "support/support.hpp"

namespace candle {

TEST_CASE("names match whatever their case, decoration or age") {
  const Names cap = {"Fp1", "FC5", "T7", "A1", "T3"};
  const auto matches = match_electrodes({"EEG FP1-REF", "Fc5.", "t3-A1", "A1", "T3", "Fp1-F7", "ECG"}, cap);
  CHECK(matches == std::vector<std::optional<int>>{0, 1, 2, 3, 4, std::nullopt, std::nullopt});
}

TEST_CASE("other signals are told from EEG") {
  CHECK(channel_type("EEG EKG1-REF") == "ecg");
  CHECK(channel_type("EOG horizontal") == "eog");
  CHECK(channel_type("Status") == "stim");
  CHECK(channel_type("E101") == "eeg");
}

}  // namespace candle
