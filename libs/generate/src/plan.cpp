#include "plan.hpp"

#include "candle/core/files.hpp"
#include "candle/dataset/splits.hpp"
#include "candle/formats/connectivity.hpp"

namespace candle {
namespace {

Connectome load_connectome(const Config& config, const Cohort::Anatomy& anatomy) {
  const double row_sum = config.number("dynamics.row_sum", {.low = 0, .high = 1000});
  if (config.text("dynamics.connectome").empty())
    return {distance_rule_weights(measure_regions(anatomy.subject.cortex.mesh, anatomy.atlas).position,
                                  config.seed()),
            row_sum};
  const Path file = config.resolve(config.text("dynamics.connectome"));
  return {weights_of_regions(read_connectivity(file), anatomy.atlas.names, file), row_sum};
}

std::vector<Pattern> make_patterns(const Config& config, const Cohort::Anatomy& anatomy) {
  const int count = config.integer("sources.count", {.low = 1, .high = 100'000});
  const Range patches = config.interval("sources.patches", {.low = 1, .high = 100});
  const Range extent = config.interval("sources.extent", {.low = 1e-4, .high = 0.5});
  const Neighbours neighbours = region_neighbours(anatomy.subject.cortex.mesh, anatomy.atlas);
  std::vector<Pattern> patterns;
  for (int index = 0; index < count; ++index) {
    Random random(config.seed(), Purpose::source_pattern, {index});
    patterns.push_back({.name = fmt::format("random-{}", index),
                        .regions = random_patches(neighbours, patches, extent, random),
                        .cluster = index});
  }
  return patterns;
}

/// It covers only values that every machine computes alike, so that a run can be finished on another node.
std::uint32_t inputs_checksum(const Plan& plan) {
  std::uint32_t sum = 0;
  const auto add = [&](const auto& values) { sum = checksum(std::as_bytes(std::span(values)), sum); };
  add(plan.simulations.connectome().source);
  add(plan.simulations.connectome().weight);
  add(plan.cohort.reference().atlas.vertex_region);
  for (const auto& channel : plan.catalogue.channels) add(channel);
  for (const HeadEntry& head : plan.catalogue.heads) add(head.name);
  for (const Pattern& pattern : plan.catalogue.patterns) add(pattern.regions);
  return sum;
}

}  // namespace

Plan::Plan(const Config& config)
    : cohort(config), simulations(config, load_connectome(config, cohort.reference())) {
  catalogue.config = config;
  catalogue.channels = cohort.reference().sensors.names;
  catalogue.regions = cohort.reference().atlas.names;
  catalogue.heads = cohort.entries();
  catalogue.patterns = make_patterns(config, cohort.reference());
  catalogue.simulations = simulations.entries(static_cast<int>(catalogue.patterns.size()));
  catalogue.samples = simulations.stored_samples();
  catalogue.rate = simulations.stored_rate();
  catalogue.inputs_checksum = inputs_checksum(*this);
  assign_splits(catalogue);
}

}  // namespace candle
