#include "candle/core/log.hpp"
#include "candle/core/threads.hpp"
#include "candle/dataset/export.hpp"
#include "candle/generate/generate.hpp"
#include "plan.hpp"

namespace candle {
namespace {

double seconds_of_heads(const Plan& plan) {
  const auto heads = static_cast<int>(plan.catalogue.heads.size());
  const Stopwatch stopwatch;
  std::ignore = plan.compute_head(heads - 1);
  return stopwatch.seconds() * heads;
}

/// A batch costs the same however few of its lanes are used.
double seconds_of_simulations(const Plan& plan) {
  const Catalogue& catalogue = plan.catalogue;
  Config brief = catalogue.config;
  brief.set("dynamics.duration=2");
  brief.set("dynamics.burn_in=0");
  const Simulations probe(brief, static_cast<int>(catalogue.regions.size()));
  Simulations::Scratch scratch = probe.make_scratch();
  const std::vector<int> batch(trials_per_batch, 0);
  const auto time_batch = [&] {
    const Stopwatch stopwatch;
    probe.compute(catalogue, *plan.connectomes.get(0), batch, std::nullopt, scratch);
    return stopwatch.seconds();
  };
  time_batch();  // once to touch the memory
  std::vector<int> all(catalogue.simulations.size());
  std::ranges::iota(all, 0);
  return time_batch() *
         static_cast<double>(std::ssize(plan.batches(all)) * plan.simulations.node_steps_per_run()) /
         static_cast<double>(probe.node_steps_per_run());
}

}  // namespace

void print_estimate(const World& world, const Config& config, const GenerateOptions& options) {
  const auto plan = Plan::make(world, config);
  world.agree([&] {
    if (!world.is_root()) return;
    const Catalogue& catalogue = plan->catalogue;
    const double bytes =
        dataset_bytes(catalogue) +
        (options.export_choice.empty() ? 0 : SampleExport(options.export_choice, catalogue).bytes());
    set_thread_count(1);
    const double heads = seconds_of_heads(*plan);
    const double simulations = seconds_of_simulations(*plan);
    fmt::print("heads: {}\nsimulations: {}\nnode_steps: {}\nbytes: {:.0f}  # {:.2f} GB\n",
               catalogue.heads.size(), catalogue.simulations.size(), plan->node_steps(), bytes, bytes / 1e9);
    fmt::print("core_hours: {:.4f}  # heads {}, simulations {}, on this machine\n",
               (heads + simulations) / 3600, format_duration(heads), format_duration(simulations));
  });
}

}  // namespace candle
