#include "candle/inverse/methods.hpp"

#include <algorithm>
#include <cmath>

#include "estimators.hpp"

namespace candle {
namespace {

constexpr const char* current_density = "A/m";
constexpr const char* standardised = "standard deviations";

/// Either `kernel` or `estimator` is set.
struct Method {
  const char* key;
  const char* name;
  const char* units;
  Matrix (*kernel)(const WhiteModel&, double) = nullptr;
  Matrix (*estimator)(const WhiteModel&, const Matrix&, const MethodSettings&) = nullptr;
  std::vector<double> regularisations = {1e-4, 1e-3, 1e-2, 1.0 / 27, 1.0 / 9, 1.0 / 3, 1, 3, 10, 100};
  std::vector<std::optional<double>> sparsities = {std::nullopt};
};

const std::vector<Method>& methods() {
  static const std::vector<Method> all = {
      {"mne", "MNE", current_density, mne_kernel},
      {"wmne", "wMNE", current_density, weighted_mne_kernel},
      {"dspm", "dSPM", standardised, dspm_kernel},
      {"sloreta", "sLORETA", standardised, sloreta_kernel},
      {"eloreta", "eLORETA", current_density, eloreta_kernel},
      {"lcmv", "LCMV", standardised, nullptr, lcmv, {1e-3, 0.01, 0.05, 0.2, 1, 5, 25}},
      {"music", "RAP-MUSIC", current_density, nullptr, rap_music, {1, 2, 3, 5, 8, 12, 20}},
      {"gbf", "GBF", current_density, gbf_kernel},
      {"champagne", "Champagne", current_density, nullptr, champagne, {0.01, 0.03, 0.1, 0.3, 1, 3}},
      {"fast-ires",
       "FAST-IRES",
       current_density,
       nullptr,
       fast_ires,
       {3e-4, 0.002, 0.01, 0.05, 0.2},
       {0.08, 0.6}}};
  return all;
}

const Method& find_method(const std::string& key) {
  const auto found = std::ranges::find(methods(), key, &Method::key);
  if (found == methods().end())
    throw InputError(key, "is not a method; did you mean '{}'?", nearest_word(key, classical_methods()));
  return *found;
}

class ClassicalSolver final : public Solver {
 public:
  ClassicalSolver(const Method& method, std::shared_ptr<const WhiteModel> model,
                  const MethodSettings& settings)
      : method_(method), model_(std::move(model)), settings_(settings) {
    if (method.kernel != nullptr)
      kernel_ = multiply(method.kernel(*model_, settings.regularisation.value_or(default_lambda2)),
                         model_->whitener);
  }

  [[nodiscard]] Estimate apply(const Matrix& eeg) const override {
    if (method_.kernel != nullptr) return pool_over_time(multiply(kernel_, eeg));
    const Matrix data = multiply(model_->whitener, eeg);
    if (!data.allFinite()) throw InputError("the data hold values that are not finite");
    if (data.isZero(0)) return pool_over_time(Matrix::Zero(model_->regions(), eeg.cols()));
    return pool_over_time(method_.estimator(*model_, data, settings_));
  }

  [[nodiscard]] std::string name() const override { return method_.name; }
  [[nodiscard]] std::string units() const override { return method_.units; }

 private:
  const Method& method_;
  std::shared_ptr<const WhiteModel> model_;
  MethodSettings settings_;
  Matrix kernel_;
};

}  // namespace

const Names& classical_methods() {
  static const Names keys = [] {
    Names all;
    for (const Method& method : methods()) all.emplace_back(method.key);
    return all;
  }();
  return keys;
}

std::vector<MethodSettings> tuning_grid(const std::string& name) {
  const Method& method = find_method(name);
  std::vector<MethodSettings> grid;
  for (const double regularisation : method.regularisations)
    for (const auto& sparsity : method.sparsities)
      grid.push_back({.regularisation = regularisation, .sparsity = sparsity});
  return grid;
}

std::shared_ptr<const WhiteModel> whiten(const Problem& problem) {
  return std::make_shared<const WhiteModel>(problem);
}

std::unique_ptr<Solver> make_solver(const std::string& name, const std::shared_ptr<const WhiteModel>& model,
                                    const MethodSettings& settings) {
  if (const double regularisation = settings.regularisation.value_or(1);
      !std::isfinite(regularisation) || regularisation <= 0 || settings.sparsity.value_or(0) < 0)
    throw InputError(name, "its regularisation must be above 0, and its sparsity at least 0");
  return std::make_unique<ClassicalSolver>(find_method(name), model, settings);
}

std::unique_ptr<Solver> make_solver(const std::string& name, const Problem& problem,
                                    const MethodSettings& settings) {
  return make_solver(name, whiten(problem), settings);
}

}  // namespace candle
