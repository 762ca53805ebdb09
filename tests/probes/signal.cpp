// Gives the Python tests our filter, resampler and splines: probe-signal IN.h5 OUT.h5.
#include "candle/formats/hdf5.hpp"
#include "candle/signal/filter.hpp"
#include "candle/signal/spherical_spline.hpp"

int main(int /*argc*/, char** argv) {
  using namespace candle;
  const HighFive::File input(argv[1]);
  const auto number = [&](const char* name) { return hdf5::read<double>(input, name); };
  Matrix result = hdf5::read_matrix(input, "signals");
  if (input.exist("low")) BandPass(number("low"), number("high"), number("rate")).apply(result);
  if (input.exist("to_rate")) result = resample(result, number("rate"), number("to_rate"));
  if (input.exist("from"))
    result =
        multiply(spherical_spline(hdf5::read_points(input, "from"), hdf5::read_points(input, "to")), result);
  HighFive::File output(argv[2], HighFive::File::Truncate);
  hdf5::write(output, "result", result);
}
