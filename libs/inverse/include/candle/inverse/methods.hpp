#pragma once

#include <memory>
#include <optional>

#include "candle/head/problem.hpp"
#include "candle/inverse/solver.hpp"

namespace candle {

/// What is left unset has the method's default, which is MNE-Python's where it has the method.
struct MethodSettings {
  /// The minimum-norm family and GBF: lambda^2. LCMV: the diagonal loading. MUSIC: the number of dipoles.
  /// Champagne and FAST-IRES: the share of the data's power that is noise.
  std::optional<double> regularisation = {};
  std::optional<double> sparsity = {};  ///< FAST-IRES's alpha
};

/// mne, wmne, dspm, sloreta, eloreta, lcmv, music, gbf, champagne and fast-ires.
const Names& classical_methods();

/// Throws an InputError if `name` is none of `classical_methods`. The solver does not refer to `problem`.
std::unique_ptr<Solver> make_solver(const std::string& name, const Problem& problem,
                                    const MethodSettings& settings = {});

/// The settings among which a method is worth tuning.
std::vector<MethodSettings> tuning_grid(const std::string& name);

/// What all classical methods compute first. Several solvers of one problem can share it.
struct WhiteModel;
std::shared_ptr<const WhiteModel> whiten(const Problem& problem);
std::unique_ptr<Solver> make_solver(const std::string& name, const std::shared_ptr<const WhiteModel>& model,
                                    const MethodSettings& settings = {});

}  // namespace candle
