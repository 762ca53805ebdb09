#include "candle/head/head.hpp"

#include <fmt/ranges.h>

#include <future>
#include <set>

#include "candle/core/files.hpp"
#include "candle/core/threads.hpp"
#include "candle/head/bem.hpp"
#include "candle/head/subject_atlas.hpp"
#include "candle/signal/channel_names.hpp"
#include "recorded_sensors.hpp"

namespace candle {

namespace {

std::vector<Coil> integration_points(const std::vector<MegChannel>& channels) {
  if (channels.empty()) return {};
  const auto definitions = read_coil_definitions(installed_data() / "coil_def.dat");
  std::vector<Coil> coils;
  for (const MegChannel& channel : channels) {
    if (!definitions.contains(channel.type))
      throw InputError(channel.name, "has coil type {}, which is not among MNE's definitions", channel.type);
    coils.push_back(transformed(definitions.at(channel.type), channel.placement));
  }
  return coils;
}

}  // namespace

std::string HeadOptions::describe() const {
  const auto names_of = [](const std::vector<Path>& files) { return Names(files.begin(), files.end()); };
  return fmt::format(
      "subject: {:?}\ncortex: {}\nshells: {}\nmri: {:?}\nico: {}\natlas: {:?}\nelectrodes: {:?}\ntrans: "
      "{:?}\nconductivity: [{}, {}, {}]\n",
      subject.folder.string(), names_of(subject.cortex), names_of(subject.shells), subject.mri.string(),
      subject.subdivisions, atlas.empty() ? built_in_atlas : atlas, sensors.electrodes, sensors.trans,
      conductivity.brain, conductivity.skull, conductivity.scalp);
}

Head head_without_lead_field(const Subject& subject, Atlas atlas, Sensors sensors) {
  Head head;
  head.subject = subject.name;
  head.is_template = subject.is_template;
  head.cortex = subject.cortex;
  head.placement = subject.placement;
  head.notes = subject.notes;
  const auto absolute = [](const Path& path) {
    return path.empty() ? "" : std::filesystem::absolute(path).string();
  };
  head.configuration =
      fmt::format("found_folder: {:?}\nfound_t1: {:?}\n", absolute(subject.folder), absolute(subject.t1));
  head.atlas = std::move(atlas);
  head.sensors = std::move(sensors);
  head.regions = measure_regions(head.cortex.mesh, head.atlas);

  Names empty;
  for (Index region = 0; region < head.regions.area.size(); ++region)
    if (head.regions.area[region] == 0) empty.push_back(head.atlas.names[region]);
  if (!empty.empty())
    head.notes.push_back("These regions have no vertex, and so a column of zeros: " + list_briefly(empty) +
                         ".");
  return head;
}

Head build_head(const Subject& subject, Atlas atlas, Sensors sensors, const Conductivity& conductivity) {
  Head head = head_without_lead_field(subject, std::move(atlas), std::move(sensors));
  if (head.sensors.names.empty()) return head;
  const auto sources =
      cortical_sources(head.cortex.mesh, head.atlas, head.regions, subject.shells.inner_skull, head.notes);
  head.lead_field = bem_lead_field(subject.shells, conductivity, integration_points(head.sensors.coils),
                                   head.sensors.electrodes(), sources);
  return head;
}

BuiltHead build_head(const HeadRequest& request) {
  const HeadOptions& options = request.options;
  Subject subject = load_subject(options.subject);
  Sensors sensors = request.recorded && options.sensors.electrodes.empty()
                        ? place_recorded_sensors(subject, *request.recorded, options.sensors, subject.notes)
                        : place_sensors(subject, options.sensors, subject.notes);
  if (!request.channels.empty()) {
    std::set<int> wanted;
    for (const auto& match : match_electrodes(request.channels, sensors.names))
      if (match) wanted.insert(*match);
    sensors = select_sensors(sensors, {wanted.begin(), wanted.end()});
  }
  const bool has_spare_thread = request.draw && thread_count() > 1;
  auto drawing = std::async(has_spare_thread ? std::launch::async : std::launch::deferred, [&] {
    if (has_spare_thread) set_thread_count(1);
    return request.draw ? request.draw(subject, sensors) : "";
  });
  Atlas atlas = load_atlas(subject, options.atlas, subject.notes);
  Head head = build_head(subject, std::move(atlas), sensors, options.conductivity);
  head.configuration.insert(0, options.describe());
  return {.head = std::move(head), .picture = drawing.get()};
}

Head build_head(const HeadOptions& options, const Names& channels) {
  return build_head(HeadRequest{.options = options, .channels = channels}).head;
}

}  // namespace candle
