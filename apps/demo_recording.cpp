// Gives the demo something to localise: of a data set's first test windows, the one with the largest EEG, as
// an EDF file.
#include "candle/dataset/sampler.hpp"
#include "candle/formats/edf.hpp"
#include "common/command_line.hpp"

int main(int argc, char** argv) {
  using namespace candle;
  return run_program("demo-recording", [&] {
    if (argc != 3) throw InputError("usage: demo-recording DATASET OUT.edf");
    constexpr double rate = 500;
    constexpr float rms_volts = 20e-6F;
    const DatasetReader dataset(argv[1]);
    const WindowSampler sampler(dataset, Split::test, {.rate = rate, .snr_db = {.low = 15, .high = 15}});
    if (sampler.empty()) throw InputError(dataset.path(), "has no test split");
    Window window = sampler.draw(0);
    for (int index = 1; index < 8; ++index)
      if (Window other = sampler.draw(index); other.eeg.norm() > window.eeg.norm()) window = std::move(other);
    write_edf(argv[2], dataset.catalogue().channels,
              window.eeg.normalized() * (rms_volts * std::sqrt(window.eeg.size())), rate);
    Names sources;
    for (const int region : window.sources) sources.push_back(dataset.catalogue().regions[region]);
    fmt::print("{} is simulated on an unseen head, with sources in {}.\n", argv[2], list_briefly(sources));
    return exit_done;
  });
}
