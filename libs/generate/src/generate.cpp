#include "candle/generate/generate.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <regex>

#include "candle/cluster/share_out.hpp"
#include "candle/core/files.hpp"
#include "candle/core/log.hpp"
#include "candle/core/threads.hpp"
#include "candle/dataset/export.hpp"
#include "candle/dataset/writer.hpp"
#include "candle/dynamics/cuda.hpp"
#include "summary.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

/// Open MPI keeps these beside an open file, so a killed run leaves them.
void remove_files_of_mpi(const Path& folder) {
  const std::regex of_mpi(R"(dataset\.h5(-[0-9-]+\.lock|\.(locktest|data|metadata)\.[0-9]+))");
  for (const auto& entry : fs::directory_iterator(folder))
    if (std::regex_match(entry.path().filename().string(), of_mpi)) fs::remove(entry.path());
}

/// What the inputs' checksum cannot cover, since machines round it differently: the recorded noise, and where
/// the electrodes and regions of one finished head lie.
bool has_the_same_measurements(const DatasetReader& existing, const Plan& plan) {
  const Matrix& noise = existing.catalogue().recorded_noise;
  if (noise.cols() != plan.catalogue.recorded_noise.cols() ||
      (noise.size() > 0 && !noise.isApprox(plan.catalogue.recorded_noise, 0.01F)))
    return false;
  const auto agree = [](const Points& one, const Points& other) {
    return std::ranges::equal(one, other,
                              [](const Point& a, const Point& b) { return (a - b).norm() < millimetre; });
  };
  for (int head = 0; head < std::ssize(plan.catalogue.heads); ++head) {
    if (!existing.head_is_sound(head) || existing.is_skipped(head)) continue;
    const HeadRecord stored = existing.head(head);
    const HeadRecord fresh = plan.cohort.compute(head);
    return fresh.skipped ||
           (agree(stored.electrodes, fresh.electrodes) && agree(stored.position, fresh.position));
  }
  return true;
}

/// Creates the data set, or checks that the one in the folder is this one.
void prepare_folder(const Path& folder, const Plan& plan) {
  const Catalogue& catalogue = plan.catalogue;
  if (!fs::exists(dataset_file(folder))) {
    create_dataset(folder, catalogue);
    return;
  }
  remove_files_of_mpi(folder);
  restore_length(folder);
  const DatasetReader existing(folder);
  Names sections = dataset_sections();
  sections.emplace_back("seed");
  if (const auto key = existing.catalogue().config.first_difference(catalogue.config, sections))
    throw InputError(existing.path(), "was made with another value of {}; choose another --out", *key);
  if (existing.catalogue().inputs_checksum != catalogue.inputs_checksum ||
      !has_the_same_measurements(existing, plan))
    throw InputError(
        existing.path(),
        "was made from other subjects, atlas, cap, maps, connectome or noise; choose another --out");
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
  Production(const Plan& plan, const Missing& missing, const DatasetWriter& writer, std::optional<int> gpu,
             Effort& effort)
      : plan_(plan),
        missing_(missing),
        batches_(plan.batches(missing.simulations)),
        writer_(writer),
        gpu_(gpu),
        effort_(effort),
        scratch_(thread_count()) {}

  void run(const World& world) {
    const auto heads = static_cast<int>(missing_.heads.size());
    const int items = heads + static_cast<int>(batches_.size());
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
    HeadRecord record = plan_.compute_head(head);
    return [this, head, record = std::move(record), seconds = computing.seconds()] {
      effort_.head_seconds += seconds;
      write(head, record);
    };
  }

  std::function<void()> compute_batch(int batch, int slot) {
    const Stopwatch computing;
    const std::span indices = batches_[batch];
    std::shared_ptr<const Connectome> connectome;
    const int number = plan_.catalogue.simulations[indices.front()].connectome;
    try {
      connectome = plan_.connectomes.get(number);
    } catch (const InputError&) {
      for (int head = 0; head < std::ssize(plan_.catalogue.heads); ++head)
        if (plan_.catalogue.heads[head].connectome == number &&
            !std::ranges::binary_search(missing_.heads, head))
          throw;     // an earlier run has stored a head that needs it
      return [] {};  // its heads are skipped with the reason, and the next run tries again
    }
    auto& scratch = scratch_[slot];
    if (!scratch) scratch = plan_.simulations.make_scratch();
    plan_.simulations.compute(plan_.catalogue, *connectome, indices, gpu_, *scratch);
    return [this, indices, &scratch, seconds = computing.seconds()] {
      effort_.simulation_seconds += seconds;
      for (size_t i = 0; i < indices.size(); ++i) write(indices[i], scratch->records[i]);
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
  std::vector<std::vector<int>> batches_;
  const DatasetWriter& writer_;
  std::optional<int> gpu_;
  Effort& effort_;
  std::vector<std::optional<Simulations::Scratch>> scratch_;
};

/// A rank that is shown only one GPU takes that one.
int choose_gpu() {
  const int count = cuda::device_count();
  if (count == 0) throw InputError("--gpu", "needs a GPU, and a build with -DCANDLE_CUDA_DYNAMICS=ON");
  return detect_launch().local_rank % count;
}

}  // namespace

int generate(const World& world, const Config& config, const Path& folder, const GenerateOptions& options) {
  const Stopwatch stopwatch;
  const auto plan = Plan::make(world, config);
  std::optional<int> gpu;
  std::optional<SampleExport> samples;
  world.agree([&] {
    if (options.use_gpu) gpu = choose_gpu();
    if (!options.export_choice.empty()) samples.emplace(options.export_choice, plan->catalogue);
  });
  std::optional<FolderLock> lock;
  world.agree([&] {
    if (!world.is_root()) return;
    lock.emplace(folder);
    prepare_folder(folder, *plan);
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
      Production(*plan, missing, writer, gpu, effort).run(world);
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
    if (!world.is_root()) return;
    skipped = summarise(folder, *plan, effort);
    if (samples) samples->write(DatasetReader(folder));
  });
  return skipped;
}

}  // namespace candle
