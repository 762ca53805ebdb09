#pragma once

#include <variant>

#include "candle/inverse/methods.hpp"
#include "candle/learn/trained_model.hpp"
#include "exchange.hpp"

namespace candle {

/// A row of the tables: a classical method, a trained model, or what another tool has estimated.
struct Contender {
  [[nodiscard]] bool is_classical() const { return std::holds_alternative<std::monostate>(source); }
  [[nodiscard]] bool is_stored() const { return std::holds_alternative<StoredEstimates>(source); }

  std::string name;
  std::variant<std::monostate, TrainedModel, StoredEstimates> source = {};
};

/// Those of eval.methods, and then those of eval.estimates.
std::vector<Contender> read_contenders(const Config& config);

/// Runs contenders on one sample.
class Contest {
 public:
  explicit Contest(const Sample& sample) : sample_(sample) {}

  /// Over the sample's scored part.
  [[nodiscard]] Estimate run(const Contender& contender, const MethodSettings& settings);

 private:
  const Sample& sample_;
  std::shared_ptr<const WhiteModel> white_;
};

}  // namespace candle
