// Gives the Python tests what our readers read: probe-recording samples|electrodes FILE OUT.h5.
#include <numeric>

#include "candle/core/random.hpp"
#include "candle/formats/hdf5.hpp"
#include "candle/formats/recordings.hpp"

namespace candle {
namespace {

/// In pieces of odd sizes, and with the channels in another order each time.
Matrix read_in_pieces(const Recording& recording) {
  Random random(0, Purpose::test);
  Matrix samples(recording.channels.size(), recording.samples());
  for (Index done = 0; done < samples.cols();) {
    const Index count = std::min(1 + random.below(700), samples.cols() - done);
    const std::vector<int> rows = random.permutation(static_cast<int>(samples.rows()));
    const Matrix piece = recording.read(rows, done, count);
    for (Index row = 0; row < piece.rows(); ++row)
      samples.row(rows[row]).segment(done, count) = piece.row(row);
    done += count;
  }
  return samples;
}

}  // namespace
}  // namespace candle

int main(int /*argc*/, char** argv) {
  using namespace candle;
  HighFive::File output(argv[3], HighFive::File::Truncate);
  ElectrodeTable table;
  if (std::string_view(argv[1]) == "samples") {
    const RecordingFile recording = open_recording(argv[2]);
    hdf5::write(output, "samples", read_in_pieces(recording));
    table = recording.sensors.electrodes;
  } else {
    table = read_electrodes(argv[2]);
  }
  hdf5::write(output, "names", table.names);
  hdf5::write(output, "positions", table.positions);
  output.createDataSet("has_fiducials", static_cast<int>(table.has_fiducials()));
}
