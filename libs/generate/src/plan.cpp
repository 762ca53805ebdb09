#include "plan.hpp"

#include <algorithm>

#include "candle/core/files.hpp"
#include "candle/dataset/sampler.hpp"
#include "candle/dataset/splits.hpp"
#include "recorded_noise.hpp"
#include "source_patterns.hpp"

namespace candle {
namespace {

Catalogue catalogue_of_heads(const Config& config, const Cohort& cohort) {
  const Cohort::Anatomy& anatomy = cohort.reference();
  Catalogue catalogue;
  catalogue.config = config;
  catalogue.channels = anatomy.sensors.names;
  if (!anatomy.sensors.coils.empty()) catalogue.channel_types = anatomy.sensors.types();
  catalogue.regions = anatomy.atlas.names;
  catalogue.neighbours = region_neighbours(anatomy.subject.cortex.mesh, anatomy.atlas);
  catalogue.heads = cohort.entries();
  return catalogue;
}

/// It covers only values that every machine computes alike, so that a run can be finished on another node.
std::uint32_t inputs_checksum(const Plan& plan) {
  std::uint32_t sum = 0;
  const auto add = [&](const auto& values) { sum = checksum(std::as_bytes(std::span(values)), sum); };
  const auto shared = plan.connectomes.get(0);
  add(shared->source);
  add(shared->weight);
  add(shared->delay);
  add(plan.cohort.reference().atlas.vertex_region);
  for (const auto& channel : plan.catalogue.channels) add(channel);
  for (const HeadEntry& head : plan.catalogue.heads) add(fmt::format("{} {}", head.name, head.connectome));
  for (const Pattern& pattern : plan.catalogue.patterns) add(pattern.regions);
  return sum;
}

}  // namespace

Plan::Plan(const Config& config)
    : cohort(config),
      catalogue(catalogue_of_heads(config, cohort)),
      connectomes(config, cohort.reference(), catalogue.heads),
      simulations(config, static_cast<int>(catalogue.regions.size())) {
  catalogue.connectomes = connectomes.files();
  catalogue.samples = simulations.stored_samples();
  catalogue.rate = simulations.stored_rate();
  catalogue.recorded_noise = load_recorded_noise(config, cohort.reference().sensors, catalogue.rate);
}

void Plan::list_runs() {
  catalogue.simulations = simulations.entries(static_cast<int>(catalogue.patterns.size()));
  catalogue.inputs_checksum = inputs_checksum(*this);
  assign_splits(catalogue);
  // Better to hear now than at training that the scenarios or the noise need more. Short runs are allowed.
  WindowOptions windows = WindowOptions::from(catalogue.config, catalogue.rate, 0);
  windows.seconds = std::min(windows.seconds, static_cast<double>(catalogue.samples - 1) / catalogue.rate);
  require_windows(catalogue, windows);
}

std::unique_ptr<const Plan> Plan::make(const World& world, const Config& config) {
  std::unique_ptr<Plan> plan;
  world.agree([&] { plan = std::make_unique<Plan>(Plan(config)); });
  plan->catalogue.patterns = make_patterns(world, config, plan->cohort.reference());
  world.agree([&] { plan->list_runs(); });

  const std::string own = fmt::format("{} {}", plan->catalogue.inputs_checksum, config.yaml());
  std::string of_root = own;
  world.broadcast(of_root);
  world.agree([&] {
    if (own != of_root)
      throw InputError(fmt::format("rank {} sees other settings or files than rank 0", world.rank()));
  });
  return plan;
}

HeadRecord Plan::compute_head(int head) const {
  HeadRecord record = cohort.compute(head);
  try {
    if (!record.skipped) std::ignore = connectomes.get(catalogue.heads[head].connectome);
  } catch (const InputError& error) {
    record.lead_field.setZero();
    record.skipped = true;
    record.note = error.what();
  }
  return record;
}

std::vector<std::vector<int>> Plan::batches(std::vector<int> indices) const {
  const auto connectome_of = [&](int index) { return catalogue.simulations[index].connectome; };
  std::ranges::stable_sort(indices, {}, connectome_of);
  std::vector<std::vector<int>> result;
  for (const int index : indices) {
    if (result.empty() || result.back().size() == trials_per_batch ||
        connectome_of(result.back().front()) != connectome_of(index))
      result.emplace_back();
    result.back().push_back(index);
  }
  return result;
}

}  // namespace candle
