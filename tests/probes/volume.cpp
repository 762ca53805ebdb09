// Gives the Python tests what we read from a NIfTI or MGH file: probe-volume IMAGE OUT.h5.
#include "candle/formats/hdf5.hpp"
#include "candle/formats/volumes.hpp"

int main(int /*argc*/, char** argv) {
  using namespace candle;
  try {
    const Volume volume = read_volume(argv[1]);
    const Eigen::Matrix<double, 3, 4, Eigen::RowMajor> to_world = volume.to_world.affine();
    HighFive::File output(argv[2], HighFive::File::Truncate);
    hdf5::write(output, "values", volume.values.data(), {volume.size[2], volume.size[1], volume.size[0]});
    hdf5::write(output, "to_world", to_world.data(), {3, 4});
  } catch (const InputError& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
