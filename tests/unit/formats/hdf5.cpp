#include "candle/formats/hdf5.hpp"

#include "candle/core/files.hpp"
#include "support/support.hpp"

namespace candle {

TEST_CASE("a flipped bit anywhere in an HDF5 file is refused or changes nothing") {
  const ScratchFolder folder;
  const Path file = folder / "file.h5";
  const hdf5::Format format{.name = "test", .version = 1};
  const Matrix values = normal_matrix(3, 5, 0);
  const Names names = {"Fp1", "", "a longer name"};
  hdf5::write_file(file, format, "V", "band: [0.5, 45]", [&](HighFive::File& output) {
    hdf5::write(output, "group/values", values, "V");
    hdf5::write(output, "names", names);
  });
  const auto read_back = [&](const HighFive::File& input) {
    const bool is_unchanged = input.getAttribute("configuration").read<std::string>() == "band: [0.5, 45]" &&
                              hdf5::read_matrix(input, "group/values") == values &&
                              hdf5::read<Names>(input, "names") == names;
    CHECK(is_unchanged);
  };
  hdf5::read_file(file, format, read_back);

  const std::string sound = read_bytes(file);
  int refused = 0;
  for (size_t place = 0; place < sound.size(); ++place) {
    if (sound.find_first_not_of('\0', place - std::min<size_t>(place, 8)) > place + 8) continue;  // unused
    CAPTURE(place);
    std::string damaged = sound;
    damaged[place] = static_cast<char>(damaged[place] ^ (1 << (place + place / 8) % 8));
    write_bytes(file, damaged);
    try {
      hdf5::read_file(file, format, read_back);
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK(refused > 500);

  write_bytes(file, sound.substr(0, sound.size() - 1));
  CHECK(hdf5::whole_size(file) == sound.size());
  CHECK_THROWS_WITH_AS(hdf5::read_file(file, format, read_back), doctest::Contains("cut short"), InputError);
}

}  // namespace candle
