// The fuzz target without a fuzzer: probe-damage SEED... damages each seed in 300 fixed ways, and prints how
// many of them were still read, or -1 if the seed itself was not.
#include "candle/core/files.hpp"
#include "candle/core/random.hpp"

namespace candle {
bool read_packed_files(std::string_view input);
}

int main(int argc, char** argv) {
  using namespace candle;
  for (int index = 1; index < argc; ++index) {
    const std::string sound = read_bytes(argv[index]);
    int read = 0;
    for (int trial = 0; trial < 300; ++trial) {
      Random random(trial, Purpose::test);
      std::string bytes = sound;
      if (trial % 4 == 0) bytes.resize(random.below(std::ssize(bytes)));
      for (int change = 0; change < trial % 4; ++change)
        bytes[random.below(std::ssize(bytes))] = static_cast<char>(trial % 2 == 0 ? '9' : random.bits());
      read += read_packed_files(bytes) ? 1 : 0;
    }
    fmt::print("{}\n", read_packed_files(sound) ? read : -1);
  }
}
