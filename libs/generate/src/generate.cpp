#include "candle/generate/generate.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "candle/cluster/share_out.hpp"
#include "candle/core/files.hpp"
#include "candle/core/log.hpp"
#include "candle/core/threads.hpp"
#include "candle/dataset/reader.hpp"
#include "candle/dataset/writer.hpp"
#include "summary.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

/// Creates the data set, or checks that the one in the folder is this one.
void prepare_folder(const Path& folder, const Catalogue& catalogue) {
  if (!fs::exists(dataset_file(folder))) {
    if (const auto free = static_cast<double>(fs::space(folder).available); dataset_bytes(catalogue) > free)
      throw InputError(folder, "has {:.1f} GB free, but the data set needs {:.1f} GB", free / 1e9,
                       dataset_bytes(catalogue) / 1e9);
    create_dataset(folder, catalogue);
    return;
  }
  const DatasetReader existing(folder);
  Names sections = dataset_sections();
  sections.emplace_back("seed");
  if (const auto key = existing.catalogue().config.first_difference(catalogue.config, sections))
    throw InputError(existing.path(), "was made with another value of {}; choose another --out", *key);
  if (existing.catalogue().inputs_checksum != catalogue.inputs_checksum)
    throw InputError(existing.path(),
                     "was made from other subjects, atlas, cap, maps or connectome; choose another --out");
}

struct Missing {
  std::vector<int> heads;
  std::vector<int> simulations;
  bool complete = false;
};

/// The ranks share out the reading of every record. A skipped head is tried again, in case it has been
/// mended.
Missing find_missing(const World& world, const Path& folder, const Catalogue& catalogue) {
  const auto heads = static_cast<int>(catalogue.heads.size());
  std::vector<double> unsound(heads + catalogue.simulations.size());
  Missing missing;
  world.agree([&] {
    const DatasetReader dataset(folder);
    missing.complete = dataset.is_complete();
    std::optional<Progress> progress;
    if (world.is_root()) progress.emplace("checking", std::ssize(unsound));
    for (int item = world.rank(); item < std::ssize(unsound); item += world.size()) {
      const bool sound = item < heads ? dataset.head_is_sound(item) && !dataset.is_skipped(item)
                                      : dataset.simulation_is_sound(item - heads);
      unsound[item] = sound ? 0 : 1;
      if (progress) progress->advance(world.size());
    }
  });
  world.sum(unsound);
  for (int item = 0; item < std::ssize(unsound); ++item)
    if (unsound[item] != 0)
      (item < heads ? missing.heads : missing.simulations).push_back(item < heads ? item : item - heads);
  return missing;
}

/// Heads first, then batches of simulations, in one queue, so that no rank waits between the two.
class Production {
 public:
  Production(const Plan& plan, const Missing& missing, const DatasetWriter& writer, Effort& effort)
      : plan_(plan), missing_(missing), writer_(writer), effort_(effort), scratch_(thread_count()) {}

  void run(const World& world) {
    const auto heads = static_cast<int>(missing_.heads.size());
    const int items = heads + static_cast<int>(divide_up(std::ssize(missing_.simulations), trials_per_batch));
    std::optional<Progress> progress;
    if (world.is_root()) progress.emplace("heads and batches of simulations", items);
    share_out(world, {.items = items,
                      .compute =
                          [&](int item, int slot) {
                            return item < heads ? compute_head(missing_.heads[item])
                                                : compute_batch(item - heads, slot);
                          },
                      .on_finished = [&](int) { progress->advance(); }});
  }

 private:
  std::function<void()> compute_head(int head) {
    const Stopwatch computing;
    HeadRecord record = plan_.cohort.compute(head);
    return [this, head, record = std::move(record), seconds = computing.seconds()] {
      effort_.head_seconds += seconds;
      write(head, record);
    };
  }

  std::function<void()> compute_batch(int batch, int slot) {
    const Stopwatch computing;
    const auto rest = std::span(missing_.simulations).subspan(static_cast<size_t>(batch) * trials_per_batch);
    const auto indices = rest.first(std::min<size_t>(rest.size(), trials_per_batch));
    auto& scratch = scratch_[slot];
    if (!scratch) scratch = plan_.simulations.make_scratch();
    auto records = plan_.simulations.compute(plan_.catalogue, indices, *scratch);
    return [this, indices, records = std::move(records), seconds = computing.seconds()] {
      effort_.simulation_seconds += seconds;
      for (size_t i = 0; i < indices.size(); ++i) write(indices[i], records[i]);
    };
  }

  template <class Record>
  void write(int index, const Record& record) {
    const Stopwatch writing;
    writer_.write(index, record);
    effort_.writing_seconds += writing.seconds();
  }

  const Plan& plan_;
  const Missing& missing_;
  const DatasetWriter& writer_;
  Effort& effort_;
  std::vector<std::optional<LargeBuffer>> scratch_;
};

}  // namespace

int generate(const World& world, const Config& config, const Path& folder) {
  const Stopwatch stopwatch;
  std::unique_ptr<Plan> plan;
  world.agree([&] { plan = std::make_unique<Plan>(config); });
  std::optional<FolderLock> lock;
  world.agree([&] {
    if (!world.is_root()) return;
    lock.emplace(folder);
    prepare_folder(folder, plan->catalogue);
  });
  const Missing missing = find_missing(world, folder, plan->catalogue);
  Effort effort{.ranks = world.size(),
                .threads = thread_count(),
                .heads = static_cast<int>(missing.heads.size()),
                .simulations = static_cast<int>(missing.simulations.size()),
                .planning_seconds = stopwatch.seconds()};

  if (!missing.complete || effort.heads + effort.simulations > 0) {
    if (world.is_root())
      inform("Computing {} heads and {} simulations on {} x {} threads.", effort.heads, effort.simulations,
             effort.ranks, effort.threads);
    world.together([&] {
      DatasetWriter writer(folder, world);
      Production(*plan, missing, writer, effort).run(world);
      writer.close_as_complete();
    });
  } else if (world.is_root()) {
    inform("Nothing is missing, and every checksum holds.");
  }

  std::array<double, 3> seconds = {effort.head_seconds, effort.simulation_seconds, effort.writing_seconds};
  world.sum(seconds);
  std::tie(effort.head_seconds, effort.simulation_seconds, effort.writing_seconds) = std::tuple_cat(seconds);
  effort.total_seconds = stopwatch.seconds();
  int skipped = 0;
  world.agree([&] {
    if (world.is_root()) skipped = summarise(folder, *plan, effort);
  });
  return skipped;
}

void print_estimate(const Config& config) {
  set_thread_count(1);
  const Plan plan(config);
  const Catalogue& catalogue = plan.catalogue;
  const Stopwatch head_time;
  std::ignore = plan.cohort.compute(static_cast<int>(catalogue.heads.size()) - 1);
  const double head_seconds = head_time.seconds() * static_cast<double>(catalogue.heads.size());

  Config brief = config;
  brief.set("dynamics.duration=2");
  brief.set("dynamics.burn_in=0");
  const Simulations probe(brief, plan.simulations.connectome());
  const LargeBuffer scratch = probe.make_scratch();
  const std::vector<int> batch(trials_per_batch, 0);
  std::ignore = probe.compute(catalogue, batch, scratch);  // once to touch the memory
  const Stopwatch batch_time;
  std::ignore = probe.compute(catalogue, batch, scratch);
  const double simulation_seconds = batch_time.seconds() * static_cast<double>(plan.node_steps()) /
                                    static_cast<double>(trials_per_batch * probe.node_steps_per_run());

  fmt::print(
      "heads: {}\nsimulations: {}\nnode_steps: {}\nbytes: {:.0f}  # {:.2f} GB\ncore_hours: {:.4f}  # heads "
      "{}, simulations {}, on this machine\n",
      catalogue.heads.size(), catalogue.simulations.size(), plan.node_steps(), dataset_bytes(catalogue),
      dataset_bytes(catalogue) / 1e9, (head_seconds + simulation_seconds) / 3600,
      format_duration(head_seconds), format_duration(simulation_seconds));
}

}  // namespace candle
