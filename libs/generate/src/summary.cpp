#include "summary.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "candle/core/log.hpp"
#include "candle/core/save_file.hpp"
#include "candle/dataset/reader.hpp"

namespace candle {

int summarise(const Path& folder, const Plan& plan, const Effort& effort) {
  using Json = nlohmann::ordered_json;
  const Catalogue& catalogue = plan.catalogue;
  const DatasetReader dataset(folder);
  Json skipped = Json::array();
  std::set<std::string> subjects;
  int synthetic = 0;
  for (int index = 0; index < std::ssize(catalogue.heads); ++index) {
    const HeadEntry& head = catalogue.heads[index];
    if (dataset.is_skipped(index)) {
      const std::string reason = dataset.head(index).note;
      skipped.push_back({{"head", head.name}, {"reason", reason}});
      inform("Skipped {}: {}", head.name, reason);
    } else {
      subjects.insert(head.subject);
      synthetic += head.synthetic ? 1 : 0;
    }
  }
  const size_t done = catalogue.heads.size() - skipped.size();
  const bool splits_share_subject = subjects.size() == 1 && done > 1;
  if (splits_share_subject)
    inform("All heads are made from one subject, so test heads share its anatomy with training heads.");
  inform("{} holds {} heads ({} synthetic) and {} simulations of {} patterns.", dataset.path().string(), done,
         synthetic, catalogue.simulations.size(), catalogue.patterns.size());

  const Path file = folder / "summary.json";
  if (effort.heads + effort.simulations > 0 || !std::filesystem::exists(file)) {
    const Json summary = {{"node_steps", plan.node_steps()},
                          {"heads_done", done},
                          {"heads_synthetic", synthetic},
                          {"heads_skipped", skipped},
                          {"splits_share_one_subject", splits_share_subject},
                          {"patterns", catalogue.patterns.size()},
                          {"simulations", catalogue.simulations.size()},
                          {"last_run",
                           {{"ranks", effort.ranks},
                            {"threads", effort.threads},
                            {"heads", effort.heads},
                            {"simulations", effort.simulations}}},
                          {"seconds",
                           {{"planning", effort.planning_seconds},
                            {"heads", effort.head_seconds},
                            {"simulations", effort.simulation_seconds},
                            {"writing", effort.writing_seconds},
                            {"total", effort.total_seconds}}}};
    save_file(file, summary.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
  }
  return static_cast<int>(skipped.size());
}

}  // namespace candle
