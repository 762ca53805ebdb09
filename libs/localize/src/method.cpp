#include "method.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "candle/inverse/explained.hpp"
#include "candle/inverse/methods.hpp"

namespace candle {
namespace {

constexpr size_t most_shown = 12;

Problem for_average(Problem problem, int trials) {
  if (problem.noise_covariance) *problem.noise_covariance /= trials;
  return problem;
}

}  // namespace

Method::Method(MethodOptions options) : options_(std::move(options)) {
  if (options_.name == "candle") {
    if (options_.regularisation)
      throw InputError("--regularisation", "is for the classical methods; a model finds its own");
    model_.emplace(options_.model.empty() ? shipped_model_file() : options_.model);
  } else if (!std::ranges::contains(classical_methods(), options_.name)) {
    throw InputError("--method", "is '{}', but must be one of candle, {}", options_.name,
                     fmt::join(classical_methods(), ", "));
  }
}

Solvers Method::prepare(const Problem& problem, const std::shared_ptr<const WhiteModel>& white,
                        const Plan& plan, Names& notes) const {
  Solvers solvers;
  for (const Excerpt& excerpt : plan.excerpts) {
    if (solvers.contains(excerpt.trials)) continue;
    Names repeated;
    std::shared_ptr<const Solver> solver;
    if (!solvers.empty() && !problem.noise_covariance)
      solver = solvers.begin()->second;
    else if (model_)
      solver = model_->prepare(for_average(problem, excerpt.trials), solvers.empty() ? notes : repeated);
    else
      solver = make_solver(options_.name,
                           problem.noise_covariance && excerpt.trials > 1
                               ? whiten(for_average(problem, excerpt.trials))
                               : white,
                           {.regularisation = options_.regularisation});
    solvers[excerpt.trials] = solver;
  }
  return solvers;
}

void Method::show_strongest(const std::shared_ptr<const WhiteModel>& white, bool knows_noise, bool compare,
                            Result& result) const {
  const bool gives_currents = result.units.starts_with('A');
  const bool scales_minimum_norm = options_.name == "sloreta" || options_.name == "dspm";
  compare = compare && options_.name != "sloreta";
  const auto sloreta = compare ? make_solver("sloreta", white) : nullptr;

  const auto& strongest = result.solution->strongest;
  for (const auto& [segment, data, estimate] :
       std::span(strongest).first(std::min(most_shown, strongest.size()))) {
    const double onset = result.plan.segments[segment].onset;
    Result::Shown& shown = result.shown.emplace_back(segment, ShownSegment{.title = title_of(result, segment),
                                                                           .onset = onset,
                                                                           .peak_time = onset,
                                                                           .data = data,
                                                                           .layers = {}});
    const auto add_layer = [&](const std::string& method, const std::string& units,
                               std::shared_ptr<const Estimate> found, std::optional<double> explained) {
      const std::vector<Peak> peaks = find_peaks(*found, result.neighbours, onset, result.plan.rate);
      if (shown.view.layers.empty() && !peaks.empty()) shown.view.peak_time = peaks.front().time;
      std::string finding = finding_of(result, *found, peaks, explained);
      shown.view.layers.push_back({.method = method,
                                   .units = units,
                                   .estimate = std::move(found),
                                   .peak = peaks.empty() ? 0 : peaks.front().region,
                                   .finding = std::move(finding)});
    };
    // How many trials an average has only scales the whitened data, and so changes no share.
    if (gives_currents) shown.explained = explained_share(*white, data, estimate->activity);
    if (scales_minimum_norm) shown.explained = minimum_norm_share(*white, data, options_.regularisation);
    add_layer(result.method, result.units, estimate, shown.explained);
    const auto trials = static_cast<float>(knows_noise ? result.excerpt_of(segment).trials : 1);
    if (sloreta)
      add_layer(sloreta->name(), sloreta->units(),
                std::make_shared<const Estimate>(sloreta->apply(std::sqrt(trials) * data)),
                minimum_norm_share(*white, data));
  }
}

}  // namespace candle
