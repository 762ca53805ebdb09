#include "standard_caps.hpp"

#include <algorithm>

#include "candle/core/files.hpp"
#include "candle/formats/fif.hpp"
#include "subject_files.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

Path caps_folder() { return installed_data() / "caps"; }

}  // namespace

ElectrodeTable standard_positions(const Subject& subject, const SurfaceSearch& scalp) {
  ElectrodeTable table = read_electrodes(caps_folder() / "fsaverage_1005.tsv");
  // Only Colin 27's table has the sites on the ears and mastoids.
  const ElectrodeTable colin = read_electrodes(caps_folder() / "colin27_1005.elc");
  for (const char* name : {"A1", "A2", "M1", "M2"}) {
    table.names.emplace_back(name);
    table.positions.emplace_back(
        colin.positions.at(std::ranges::find(colin.names, name) - colin.names.begin()) * millimetre);
  }
  for (Point& position : table.positions) position = scalp.closest(subject.from_template * position).position;
  for (auto& fiducial : table.fiducials)
    if (fiducial) fiducial = subject.from_template * *fiducial;

  for (const Path& file : entries_of(subject.folder / "bem"))
    if (file.string().ends_with("-fiducials.fif"))
      if (const ElectrodeTable marked = read_fif_sensors(file).electrodes; marked.has_fiducials())
        table.fiducials = marked.fiducials;
  return table;
}

Names standard_cap_names() {
  Names names;
  for (const auto& entry : fs::directory_iterator(caps_folder()))
    names.push_back(entry.path().stem().string());
  std::ranges::sort(names);
  return names;
}

ElectrodeTable read_standard_cap(const std::string& name) {
  const std::string wanted = name.starts_with("standard_") ? "colin27_" + name.substr(9) : name;
  for (const auto& entry : fs::directory_iterator(caps_folder())) {
    if (lower_case(entry.path().stem().string()) != lower_case(wanted)) continue;
    ElectrodeTable cap = read_electrodes(entry.path());
    // In these tables Nz beside LPA and RPA is a landmark, and no electrode.
    if (const auto nz = std::ranges::find(cap.names, "Nz") - cap.names.begin();
        nz < std::ssize(cap.names) && cap.fiducials[1] == cap.positions[nz]) {
      cap.names.erase(cap.names.begin() + nz);
      cap.positions.erase(cap.positions.begin() + nz);
    }
    return cap;
  }
  throw InputError(name, "is neither a file nor a standard cap; the nearest cap is {}",
                   nearest_word(name, standard_cap_names()));
}

}  // namespace candle
