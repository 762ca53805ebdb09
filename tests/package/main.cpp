// Puts a source in one region of the template head, and prints where sLORETA and the shipped model find it.

#include <fmt/format.h>

#include <candle/inverse/methods.hpp>
#include <candle/learn/trained_model.hpp>
#include <cstdio>

namespace {

void localise_region(int region) {
  const candle::TrainedModel model(candle::shipped_model_file());
  const candle::Problem problem = candle::problem_of(candle::build_head({}), 125);
  const Eigen::RowVectorXf rhythm = Eigen::RowVectorXf::LinSpaced(125, 0, 60).array().sin();
  const candle::Matrix eeg = 1e-4F * problem.gain.col(region).normalized() * rhythm;

  candle::Names notes;
  for (const auto& solver : {candle::make_solver("sloreta", problem), model.prepare(problem, notes)}) {
    Eigen::Index strongest = 0;
    solver->apply(eeg).map.maxCoeff(&strongest);
    fmt::print("{}\n", strongest);
  }
}

}  // namespace

int main() {
  try {
    localise_region(300);
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
