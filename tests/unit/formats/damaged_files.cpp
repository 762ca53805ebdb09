#include <functional>

#include "candle/core/files.hpp"
#include "candle/formats/edf.hpp"
#include "candle/formats/electrodes.hpp"
#include "candle/formats/fif_forward.hpp"
#include "candle/formats/freesurfer.hpp"
#include "candle/formats/recordings.hpp"
#include "candle/formats/surfaces.hpp"
#include "candle/formats/table.hpp"
#include "candle/geometry/icosphere.hpp"
#include "support/support.hpp"

namespace candle {
namespace {

/// However a file is cut or garbled, reading it either works or is an InputError. Some of each must happen.
void check_damage(const Path& file, const std::function<void()>& read) {
  const std::string sound = read_bytes(file);
  int refusals = 0;
  constexpr int trials = 400;
  for (int trial = 0; trial < trials; ++trial) {
    Random random(trial, Purpose::test);
    std::string bytes = sound;
    if (trial % 4 == 0) bytes.resize(random.below(std::ssize(bytes)));
    for (int change = 0; change < trial % 4; ++change)
      bytes[random.below(std::ssize(bytes))] = static_cast<char>(trial % 2 == 0 ? '9' : random.bits());
    write_bytes(file, bytes);
    try {
      read();
    } catch (const InputError&) {
      ++refusals;
    }
  }
  CHECK(refusals > 0);
  CHECK(refusals < trials);
}

Mesh small_head() {
  Mesh mesh = icosphere(0);
  mesh.vertices = transformed(mesh.vertices, Eigen::Affine3d(Eigen::Scaling(0.09)));
  return mesh;
}

}  // namespace

TEST_CASE("EDF comes back as it was written, and survives damage") {
  const ScratchFolder folder;
  const Matrix volts = 1e-5F * normal_matrix(3, 50, 1);
  write_edf(folder / "a.edf", {"Fz", "Cz", "ECG"}, volts, 100);
  const RecordingFile recording = open_recording(folder / "a.edf");
  CHECK(recording.rate == 100);
  CHECK(recording.channels[2].type == "ecg");
  CHECK(relative_error(recording.read(recording.all_rows(), 0, 50), volts) < 1e-4);
  check_damage(folder / "a.edf", [&] { open_recording(folder / "a.edf"); });
}

TEST_CASE("FreeSurfer's surfaces and annotations come back, and survive damage") {
  const ScratchFolder folder;
  write_freesurfer_surface(folder / "a.surf", small_head());
  CHECK(read_surface(folder / "a.surf").mesh.triangles == small_head().triangles);
  check_damage(folder / "a.surf", [&] { read_surface(folder / "a.surf"); });

  const Atlas atlas{.names = {"a", "b"}, .vertex_region = {1, no_region, 0, 1}};
  write_annotation(folder / "a.annot", atlas);
  CHECK(read_annotation(folder / "a.annot").vertex_region == atlas.vertex_region);
  check_damage(folder / "a.annot", [&] { read_annotation(folder / "a.annot"); });
}

TEST_CASE("a forward solution comes back, and survives damage") {
  const ScratchFolder folder;
  FifForward forward;
  forward.channels = forward.sensors.electrodes.names = {"Fz", "Cz"};
  forward.sensors.electrodes.positions = {Point::UnitY(), Point::UnitZ()};
  forward.dipoles = forward.normals = small_head().vertices;
  forward.gain = normal_matrix(2, 12, 1);
  write_fif_forward(folder / "a-fwd.fif", forward);
  CHECK(relative_error(read_fif_forward(folder / "a-fwd.fif").gain, forward.gain) == 0);
  check_damage(folder / "a-fwd.fif", [&] { read_fif_forward(folder / "a-fwd.fif"); });
}

TEST_CASE("electrode tables read the same however they are saved") {
  const ScratchFolder folder;
  for (const char* text :
       {"Fz 0 6.5 7\nCz 0 0 9\n",
        "\xEF\xBB\xBFMy cap\r\nLabel;X (cm);Y (cm);Z (cm);\r\n\r\nFz;0;6,5;7;\r\nCz;0;0;9;\r\n",
        "z,y,x,name\n\"7\",\"6.5\",\"0\",\"Fz\"\n9, 0, 0, Cz\nn/a,n/a,n/a,EOG", "1 0 6.5 7 Fz\n2 0 0 9 Cz"}) {
    write_bytes(folder / "cap.txt", text);
    const ElectrodeTable table = read_electrodes(folder / "cap.txt");
    CHECK(table.names == Names{"Fz", "Cz"});
    CHECK(table.positions[0].isApprox(Point(0, 6.5, 7)));
  }
  check_damage(folder / "cap.txt", [&] { read_electrodes(folder / "cap.txt"); });
}

TEST_CASE("a name stays text in a spreadsheet") { CHECK(spreadsheet_text("=SUM(A1)\tx") == "'=SUM(A1) x"); }

}  // namespace candle
