#include "candle/head/head.hpp"

#include <set>

#include "candle/head/bem.hpp"
#include "candle/head/subject_atlas.hpp"
#include "candle/signal/channel_names.hpp"

namespace candle {

std::string HeadOptions::describe() const {
  return fmt::format(
      "subject: {:?}\natlas: {:?}\nelectrodes: {:?}\ntrans: {:?}\nconductivity: [{}, {}, {}]\nico: {}\n",
      subject.string(), atlas.empty() ? built_in_atlas : atlas, sensors.electrodes, sensors.trans,
      conductivity.brain, conductivity.skull, conductivity.scalp, subdivisions);
}

Head build_head(const Subject& subject, Atlas atlas, Sensors sensors, const Conductivity& conductivity) {
  Head head;
  head.subject = subject.name;
  head.is_template = subject.is_template;
  head.cortex = subject.cortex;
  head.placement = subject.placement;
  head.notes = subject.notes;
  head.atlas = std::move(atlas);
  head.sensors = std::move(sensors);
  head.regions = measure_regions(head.cortex.mesh, head.atlas);

  Names empty;
  for (Index region = 0; region < head.regions.area.size(); ++region)
    if (head.regions.area[region] == 0) empty.push_back(head.atlas.names[region]);
  if (!empty.empty())
    head.notes.push_back("These regions have no vertex, and so a column of zeros: " + list_briefly(empty) +
                         ".");

  const auto sources =
      cortical_sources(head.cortex.mesh, head.atlas, head.regions, subject.shells.inner_skull, head.notes);
  head.lead_field.resize(0, std::ssize(sources));
  if (!head.sensors.names.empty())
    head.lead_field = bem_lead_field(subject.shells, conductivity, head.sensors.positions, sources);
  return head;
}

Head build_head(const HeadOptions& options, const Names& channels) {
  Subject subject = load_subject(options.subject, options.subdivisions);
  Sensors sensors = place_sensors(subject, options.sensors, subject.notes);
  if (!channels.empty()) {
    std::set<int> wanted;
    for (const auto& match : match_electrodes(channels, sensors.names))
      if (match) wanted.insert(*match);
    sensors = select_sensors(sensors, {wanted.begin(), wanted.end()});
  }
  Head head =
      build_head(subject, load_atlas(subject, options.atlas), std::move(sensors), options.conductivity);
  head.configuration = options.describe();
  return head;
}

}  // namespace candle
