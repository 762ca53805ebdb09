#include "candle/head/sensors.hpp"

#include <algorithm>

#include "candle/core/quantile.hpp"
#include "candle/geometry/fitting.hpp"
#include "candle/signal/channel_names.hpp"
#include "coregistration.hpp"
#include "recorded_sensors.hpp"
#include "standard_caps.hpp"

namespace candle {
namespace {

constexpr double farthest_median = 15 * millimetre;

RecordedSensors read_sensor_file(const Path& file) {
  if (has_fif_extension(file))
    return {.sensors = read_fif_sensors(file), .on_head_axes = true, .origin = file};
  const std::string extension = lower_case(file.extension().string());
  return {.sensors = {.electrodes = read_electrodes(file), .coils = {}},
          .on_head_axes = extension == ".ced" || extension == ".bvef" || extension.starts_with(".loc"),
          .origin = file};
}

Eigen::Affine3d given_transform(const Subject& subject, const ElectrodeTable& table, const Path& origin,
                                const SensorOptions& options) {
  const bool is_fif = has_fif_extension(origin);
  const auto unit = is_fif ? 1 : length_unit(table.positions);
  if (!unit)
    throw InputError(origin, "is not of a head's size in m, cm or mm, so --trans cannot apply to it");
  const Eigen::Affine3d to_metres(Eigen::Scaling(*unit));
  if (options.trans == "identity") return subject.from_files * to_metres;
  return subject.from_files * read_fif_transform(options.trans).affine * to_metres *
         (is_fif ? Eigen::Affine3d::Identity() : head_axes(table));
}

/// A helmet cannot be stretched, so MEG gets the rigid part of the fit.
Eigen::Affine3d rigid_part(const Eigen::Affine3d& map) {
  const Point middle_of_head(0, 0, 40 * millimetre);
  Eigen::Affine3d rigid(map.rotation());
  rigid.translation() = map * middle_of_head - rigid * middle_of_head;
  return rigid;
}

void project_onto_scalp(Points& electrodes, const SurfaceSearch& scalp, const Path& source, Names& notes) {
  if (electrodes.empty()) return;
  std::vector<double> distances;
  for (Point& position : electrodes) {
    const SurfacePoint closest = scalp.closest(position);
    distances.push_back(std::abs(closest.height));
    position = closest.position;
  }
  const double usual = median(distances);
  if (!(usual <= farthest_median))
    throw InputError(source,
                     "the electrodes lie a median {:.0f} mm from the scalp; check their frame and --trans",
                     usual / millimetre);
  notes.push_back(fmt::format(
      "Electrodes lay a median {:.1f} mm, and at most {:.1f} mm, from the scalp before projection.",
      usual / millimetre, std::ranges::max(distances) / millimetre));
}

void require_outside_scalp(const std::vector<MegChannel>& coils, const SurfaceSearch& scalp,
                           const Path& source) {
  const auto inside = std::ranges::count_if(
      coils, [&](const MegChannel& coil) { return scalp.closest(coil.placement.translation()).height < 0; });
  if (inside > 0) throw InputError(source, "{} MEG coils lie inside the scalp; check --trans", inside);
}

Sensors fit_to_head(const Subject& subject, RecordedSensors given, bool was_measured,
                    const SensorOptions& options, Names& notes) {
  const SurfaceSearch scalp(subject.shells.scalp);
  const ElectrodeTable standard = standard_positions(subject, scalp);
  const Path& origin = given.origin;
  auto& [table, coils] = given.sensors;
  if (!options.meg) coils.clear();
  if (std::ranges::any_of(coils, [](const MegChannel& coil) { return coil.type > 0xffff; }))
    throw InputError(origin, "has CTF's gradient compensation on; set its grade to 0 first");
  if (!table.unplaced.empty())
    notes.push_back("Left out, for want of a position: " + list_briefly(table.unplaced) + ".");

  Transform<frame::Head, frame::Surface> from_head{head_axes(standard).inverse()};
  Eigen::Affine3d map =
      from_head.affine;  // head coordinates are defined by the fiducials, even if none are kept
  if (!options.trans.empty())
    map = given_transform(subject, table, origin, options);
  else if (!table.names.empty() || table.has_fiducials())
    map = coregister(table, landmarks_for(table, standard, scalp, given.on_head_axes, notes), scalp,
                     was_measured && !subject.is_template, origin, notes);
  if (!options.eeg) table = {};
  if (table.names.empty() && coils.empty())
    throw InputError(origin, "has no {} channel with a position", options.eeg ? "EEG" : "MEG");
  if (has_fif_extension(origin)) from_head = {rigid_part(map)};
  table.positions = transformed(table.positions, map);
  project_onto_scalp(table.positions, scalp, origin, notes);
  for (MegChannel& coil : coils) coil.placement = from_head.affine * coil.placement;
  require_outside_scalp(coils, scalp, origin);
  return sensors_from(given.sensors, from_head);
}

}  // namespace

Names Sensors::types() const {
  Names kinds(names.size(), "eeg");
  for (size_t i = 0; i < coils.size(); ++i) kinds[i] = is_planar_gradiometer(coils[i].type) ? "grad" : "mag";
  return kinds;
}

Sensors sensors_from(const FifSensors& placed, const Transform<frame::Head, frame::Surface>& from_head) {
  Sensors sensors{.names = {}, .positions = {}, .coils = placed.coils, .from_head = from_head};
  for (const MegChannel& coil : placed.coils) {
    sensors.names.push_back(coil.name);
    sensors.positions.emplace_back(coil.placement.translation());
  }
  sensors.names.insert(sensors.names.end(), placed.electrodes.names.begin(), placed.electrodes.names.end());
  sensors.positions.insert(sensors.positions.end(), placed.electrodes.positions.begin(),
                           placed.electrodes.positions.end());
  return sensors;
}

Sensors place_sensors(const Subject& subject, const SensorOptions& options, Names& notes) {
  const bool from_file =
      std::filesystem::exists(options.electrodes) || Path(options.electrodes).has_parent_path();
  if (from_file) return fit_to_head(subject, read_sensor_file(options.electrodes), true, options, notes);
  if (!options.trans.empty())
    throw InputError("--trans",
                     "needs measured positions from --electrodes FILE; a standard cap is always fitted");
  if (!options.electrodes.empty())
    return fit_to_head(subject,
                       {.sensors = {.electrodes = read_standard_cap(options.electrodes), .coils = {}},
                        .origin = options.electrodes},
                       false, options, notes);
  const ElectrodeTable standard = standard_positions(subject, SurfaceSearch(subject.shells.scalp));
  return sensors_from({.electrodes = standard, .coils = {}}, {head_axes(standard).inverse()});
}

Sensors place_recorded_sensors(const Subject& subject, const RecordedSensors& recorded,
                               const SensorOptions& options, Names& notes) {
  try {
    Names fitted = notes;
    fitted.emplace_back("The sensors' positions are the recording's own.");
    Sensors sensors = fit_to_head(subject, recorded, true, options, fitted);
    notes = fitted;
    return sensors;
  } catch (const InputError& error) {
    if (!options.trans.empty() || (options.meg && !recorded.sensors.coils.empty())) throw;
    Sensors standard = place_sensors(subject, options, notes);
    const auto matches = match_electrodes(recorded.sensors.electrodes.names, standard.names);
    if (2 * std::ranges::count(matches, false, &std::optional<int>::has_value) >= std::ssize(matches)) throw;
    notes.push_back(
        fmt::format("Standard positions were used, since the recording's own do not fit a head{}.",
                    std::string_view(error.what()).substr(recorded.origin.string().size())));
    return standard;
  }
}

Sensors select_sensors(const Sensors& sensors, const std::vector<int>& indices) {
  Sensors selected{.names = {}, .positions = {}, .coils = {}, .from_head = sensors.from_head};
  for (const int index : indices) {
    selected.names.push_back(sensors.names[index]);
    selected.positions.push_back(sensors.positions[index]);
    if (index < std::ssize(sensors.coils)) selected.coils.push_back(sensors.coils[index]);
  }
  return selected;
}

}  // namespace candle
