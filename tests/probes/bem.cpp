// Gives the Python tests the fields of single dipoles: probe-bem IN.h5 OUT.h5. Each coil is one point.
#include "candle/head/bem.hpp"

#include "candle/formats/hdf5.hpp"

int main(int /*argc*/, char** argv) {
  using namespace candle;
  const HighFive::File input(argv[1]);
  const auto points = [&](const char* name) { return hdf5::read_points(input, name); };
  std::vector<Source> sources;
  for (size_t i = 0; const Point& moment : points("moments"))
    sources.push_back({{.position = points("dipoles")[i++].cast<float>(), .moment = moment.cast<float>()}});
  std::vector<Coil> coils;
  for (size_t i = 0; const Point& direction : points("directions"))
    coils.push_back({{.position = points("coils")[i++], .weight = direction}});
  const Shells shells{.scalp = hdf5::read_mesh(input, "scalp"),
                      .outer_skull = hdf5::read_mesh(input, "outer"),
                      .inner_skull = hdf5::read_mesh(input, "inner")};
  HighFive::File output(argv[2], HighFive::File::Truncate);
  hdf5::write(output, "result",
              bem_lead_field(shells, {.skull = hdf5::read<double>(input, "skull")}, coils,
                             points("electrodes"), sources));
}
