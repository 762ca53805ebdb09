// The libFuzzer target for every parser of ours. An input is a set of files, each after a line "\n@@NAME\n";
// the first one's name chooses the reader. Reading must work or throw an InputError.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <functional>

#include "candle/core/files.hpp"
#include "candle/formats/coil_definitions.hpp"
#include "candle/formats/fif_forward.hpp"
#include "candle/formats/freesurfer.hpp"
#include "candle/formats/gifti.hpp"
#include "candle/formats/label.hpp"
#include "candle/formats/numeric_table.hpp"
#include "candle/formats/recordings.hpp"
#include "candle/formats/surfaces.hpp"
#include "candle/formats/volumes.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

void read_recording(const Path& file) {
  const RecordingFile recording = open_recording(file);
  const Index count = std::min<Index>(recording.samples(), 64);
  for (const Index first : {Index{0}, (recording.samples() - count) / 2, recording.samples() - count})
    std::ignore = recording.read(recording.all_rows(), first, count);
  trigger_events(recording);
}

/// The first whose ending fits is used.
const std::vector<std::pair<Names, std::function<void(const Path&)>>> readers = {
    {{"-cov.fif"}, read_fif_covariance},
    {{"-fwd.fif"}, read_fif_forward},
    {{"-trans.fif"}, read_fif_transform},
    {{"-bem.fif", ".surf", ".surf.gii", ".tri"}, read_surface},
    {{"-matrix.npy", "-matrix.csv"}, read_numeric_table},
    {{".edf", ".bdf", ".vhdr", ".fif", ".fif.gz", ".npy"}, read_recording},
    {{".label"}, read_label},
    {{".tsv", ".sfp", ".elc", ".loc", ".ced", ".bvef", ".bvct", ".hpts"}, read_electrodes},
    {{".annot"}, read_annotation},
    {{".label.gii"}, read_gifti_labels},
    {{".xfm"}, read_talairach},
    {{".nii", ".mgh"}, read_volume},
    {{"coil_def.dat"}, read_coil_definitions}};

struct Scratch {
  Scratch() {
    std::string pattern = fs::temp_directory_path() / "candle-fuzz-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) std::abort();
    folder = pattern;
  }
  ~Scratch() { fs::remove_all(folder); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  Path folder;
};

/// Only plain names, so that nothing is written outside the folder.
std::vector<Path> unpack(std::string_view input, const Path& folder) {
  constexpr std::string_view mark = "\n@@";
  std::vector<Path> files;
  while (input.starts_with(mark) && files.size() < 8) {
    input.remove_prefix(mark.size());
    const size_t length = input.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.");
    if (length == 0 || length > 60 || input[length] != '\n' || input[0] == '.') break;
    const size_t end = std::min(input.find(mark, length + 1), input.size());
    write_bytes(files.emplace_back(folder / input.substr(0, length)),
                input.substr(length + 1, end - length - 1));
    input.remove_prefix(end);
  }
  return files;
}

}  // namespace

/// Whether the input was read without complaint.
bool read_packed_files(std::string_view input) {
  static const Scratch scratch;
  const std::vector<Path> files = unpack(input, scratch.folder);
  bool was_read = false;
  for (const auto& [endings, read] : readers) {
    if (files.empty() ||
        std::ranges::none_of(endings, [&](const auto& end) { return files[0].string().ends_with(end); }))
      continue;
    try {
      read(files[0]);
      was_read = true;
    } catch (const InputError&) {
      was_read = false;
    }
    break;
  }
  for (const Path& file : files) fs::remove(file);
  return was_read;
}

}  // namespace candle

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  candle::read_packed_files({reinterpret_cast<const char*>(data), size});
  return 0;
}
