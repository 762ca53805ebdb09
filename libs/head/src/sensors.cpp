#include "candle/head/sensors.hpp"

#include <algorithm>

#include "candle/core/files.hpp"
#include "candle/formats/fif.hpp"
#include "coregistration.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

constexpr double farthest_median = 15 * millimetre;

Path caps_folder() { return installed_data() / "caps"; }

/// The 10-05 system on the template, with the ear and mastoid sites that only Colin 27's table has.
ElectrodeTable standard_positions() {
  ElectrodeTable table = read_electrodes(caps_folder() / "fsaverage_1005.tsv");
  const ElectrodeTable colin = read_electrodes(caps_folder() / "colin27_1005.elc");
  for (size_t i = 0; i < colin.names.size(); ++i) {
    if (colin.names[i] != "A1" && colin.names[i] != "A2" && colin.names[i] != "M1" && colin.names[i] != "M2")
      continue;
    table.names.push_back(colin.names[i]);
    table.positions.emplace_back(colin.positions[i] * millimetre);
  }
  return table;
}

ElectrodeTable read_standard_cap(const std::string& name) {
  const std::string wanted = name.starts_with("standard_") ? "colin27_" + name.substr(9) : name;
  Names known;
  for (const auto& entry : fs::directory_iterator(caps_folder())) {
    known.push_back(entry.path().stem().string());
    if (lower_case(known.back()) != lower_case(wanted)) continue;
    ElectrodeTable cap = read_electrodes(entry.path());
    // BioSemi's tables list the nasion as Nz; it is no electrode of theirs.
    if (const auto nz = std::ranges::find(cap.names, "Nz") - cap.names.begin();
        nz < std::ssize(cap.names) && !cap.fiducials[1]) {
      cap.fiducials[1] = cap.positions[nz];
      cap.names.erase(cap.names.begin() + nz);
      cap.positions.erase(cap.positions.begin() + nz);
    }
    return cap;
  }
  throw InputError(name, "is neither a file nor a standard cap; the nearest cap is {}",
                   nearest_word(name, known));
}

Eigen::Affine3d given_transform(const ElectrodeTable& table, const SensorOptions& options) {
  const auto unit = length_unit(table.positions);
  if (!unit)
    throw InputError(options.electrodes,
                     "is not of a head's size in m, cm or mm, so --trans cannot apply to it");
  const Eigen::Affine3d to_metres(Eigen::Scaling(*unit));
  if (options.trans == "identity") return to_metres;
  return read_fif_transform(options.trans).affine * to_metres * head_axes(table);
}

}  // namespace

Sensors place_sensors(const Subject& subject, const SensorOptions& options, Names& notes) {
  const SurfaceSearch scalp(subject.shells.scalp);
  ElectrodeTable standard = standard_positions();
  for (Point& position : standard.positions)
    position = scalp.closest(subject.from_template * position).position;
  for (auto& fiducial : standard.fiducials)
    if (fiducial) fiducial = subject.from_template * *fiducial;

  const bool from_file = fs::exists(options.electrodes) || Path(options.electrodes).has_parent_path();
  if (!from_file && !options.trans.empty())
    throw InputError("--trans",
                     "needs measured positions from --electrodes FILE; a standard cap is always fitted");
  if (options.electrodes.empty()) return {.names = standard.names, .positions = standard.positions};

  const ElectrodeTable table =
      from_file ? read_electrodes(options.electrodes) : read_standard_cap(options.electrodes);
  const bool is_own = from_file && !subject.is_template;
  const Eigen::Affine3d transform =
      options.trans.empty() ? coregister(table, standard, scalp, is_own, options.electrodes, notes)
                            : given_transform(table, options);
  Sensors sensors{.names = table.names, .positions = transformed(table.positions, transform)};
  std::vector<double> distances;
  for (Point& position : sensors.positions) {
    const SurfacePoint closest = scalp.closest(position);
    distances.push_back(std::abs(closest.height));
    position = closest.position;
  }
  std::ranges::sort(distances);
  const double median = distances[distances.size() / 2];
  if (!(median <= farthest_median))
    throw InputError(options.electrodes,
                     "the electrodes lie a median {:.0f} mm from the scalp; check their frame and --trans",
                     median / millimetre);
  notes.push_back(fmt::format(
      "Electrodes lay a median {:.1f} mm, and at most {:.1f} mm, from the scalp before projection.",
      median / millimetre, distances.back() / millimetre));
  return sensors;
}

Sensors select_sensors(const Sensors& sensors, const std::vector<int>& indices) {
  Sensors selected;
  for (const int index : indices) {
    selected.names.push_back(sensors.names[index]);
    selected.positions.push_back(sensors.positions[index]);
  }
  return selected;
}

}  // namespace candle
