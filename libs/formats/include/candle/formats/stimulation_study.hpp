#pragma once

#include <string>
#include <vector>

#include "candle/core/error.hpp"
#include "candle/geometry/frames.hpp"

// Scalp EEG of intracranial stimulation, laid out as Localize-MI (Mikulan et al. 2020) and Parmigiani et al.
// 2022 are.
namespace candle {

struct StimulationRun {
  [[nodiscard]] bool is_localize_mi() const { return prefix.ends_with("_task-seegstim"); }
  [[nodiscard]] Path epochs() const;  ///< for `open_recording`
  [[nodiscard]] Path scalp_electrodes() const;

  /// These two need not exist. `space` is T1w, MNI152NLin2009aSym or surface.
  [[nodiscard]] Path forward_solution() const;
  [[nodiscard]] Path contacts(const std::string& space) const;

  Path study;
  std::string subject;  ///< sub-01
  std::string prefix;   ///< sub-01_task-seegstim
  std::string name;     ///< sub-01_task-seegstim_run-01
};

/// In the order of their names.
std::vector<StimulationRun> find_stimulation_runs(const Path& study);

/// The row of that name in a table of contacts, or else the middle of the two contacts that it joins.
Point read_stimulation_site(const Path& contacts, const std::string& site);

}  // namespace candle
