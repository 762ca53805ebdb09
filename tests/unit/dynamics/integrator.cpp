#include "candle/dynamics/integrator.hpp"

#include "candle/core/large_buffer.hpp"
#include "support/support.hpp"

namespace candle {
namespace {

constexpr int regions = 37;
constexpr Schedule schedule{.burn_in_steps = 101, .steps_per_sample = 3, .samples = 400};
const std::vector<int> sources = {0, 5, 36};
const Trial trial{.sources = sources, .mean_input = 0.1F, .noise_intensity = 2e-4F, .noise_key = 11};

Connectome sparse_network() { return {normal_matrix(regions, regions, 1).array() - 0.7F, 20}; }

/// [regions, samples]
Matrix run(const Connectome& connectome, const std::vector<Trial>& trials, Index lane) {
  const LargeBuffer output(regions * schedule.samples * trials_per_batch);
  simulate(connectome, trials, schedule, output.data());
  return output.matrix(regions * schedule.samples, trials_per_batch)
      .col(lane)
      .reshaped<Eigen::RowMajor>(regions, schedule.samples);
}

TEST_CASE("a trial depends neither on its lane nor on its company") {
  for_each_instruction_set([] {
    const Matrix alone = run(sparse_network(), {trial}, 0);
    CHECK(alone.maxCoeff() > 8);
    for (const int lane : {1, 7, 8, 15}) {
      std::vector<Trial> trials(trials_per_batch,
                                {.sources = {}, .mean_input = 0.2F, .noise_intensity = 1e-3F});
      trials[lane] = trial;
      CHECK(run(sparse_network(), trials, lane) == alone);
    }
  });
}

TEST_CASE("AVX2 and AVX-512 give the same bits") {
  const Matrix best = run(sparse_network(), {trial}, 0);
  for_each_instruction_set([&] {
    const Matrix result = run(sparse_network(), {trial}, 0);
    if ((hwy::SupportedTargets() & (HWY_AVX2 | HWY_AVX3)) != 0)
      CHECK(result == best);
    else
      CHECK(relative_error(result, best) < 1e-3);  // without fused multiply-add
  });
}

}  // namespace
}  // namespace candle
