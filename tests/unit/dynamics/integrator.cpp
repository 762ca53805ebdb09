#include "candle/dynamics/integrator.hpp"

#include "candle/core/large_buffer.hpp"
#include "support/support.hpp"
#include "thread_batch.hpp"

namespace candle {
namespace {

constexpr int regions = 37;
constexpr Schedule schedule{.burn_in_steps = 101, .steps_per_sample = 3, .samples = 400};
const std::vector<int> sources = {0, 5, 36};
const Trial trial{.sources = sources, .mean_input = 0.1F, .noise_intensity = 2e-4F, .noise_key = 11};

Connectome sparse_network() { return {normal_matrix(regions, regions, 1).array() - 0.7F, 20}; }

/// [regions, samples]
Matrix lane_of(const float* output, Index lane) {
  return Matrix::Map(output, regions * schedule.samples, trials_per_batch)
      .col(lane)
      .reshaped<Eigen::RowMajor>(regions, schedule.samples);
}

Matrix run(const Connectome& connectome, const std::vector<Trial>& trials, Index lane,
           std::string_view mass = schedule.mass) {
  const LargeBuffer output(regions * schedule.samples * trials_per_batch);
  Schedule chosen = schedule;
  chosen.mass = mass;
  simulate(connectome, trials, chosen, output.data());
  return lane_of(output.data(), lane);
}

void check_same(const Matrix& result, const Matrix& expected) {
  if ((hwy::SupportedTargets() & (HWY_AVX2 | HWY_AVX3)) != 0)
    CHECK(result == expected);
  else
    CHECK(relative_error(result, expected) < 1e-3);  // perhaps without fused multiply-add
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
  for_each_instruction_set([&] { check_same(run(sparse_network(), {trial}, 0), best); });
}

struct HostMemory {
  template <class T>
  const T* copy(const std::vector<T>& values) {
    return values.data();
  }
  float* floats(size_t count) { return blocks.emplace_back(count).data(); }

  std::vector<std::vector<float>> blocks;
};

/// What the CUDA kernel does, with a loop in place of its threads.
template <class Mass>
struct OnHost {
  static void run(const scalar::BatchInputs& inputs, Matrix* last_trial) {
    HostMemory memory;
    const scalar::BatchView batch = inputs.place_in<Mass>(memory);
    const auto last = static_cast<int>(inputs.drives.size()) - 1;
    const scalar::ThreadNetwork<Mass> network{batch, last};
    for (int slot = 0; slot < batch.slots; ++slot) network.start(slot);
    for (int step = 0; step < schedule.steps(); ++step)
      for (int slot = 0; slot < batch.slots; ++slot) network.advance(slot, step);
    *last_trial = lane_of(batch.output, last);
  }
};

TEST_CASE("the CUDA threads' code gives the vector code's bits, for every mass, with and without delays") {
  const Matrix weights = normal_matrix(regions, regions, 1).array() - 0.7F;
  const std::vector trials = {Trial(), Trial(), trial};
  for (const std::string& mass : mass_names()) {
    for (const float longest : {0.0F, 20.0F}) {
      const Connectome connectome(weights, 20, longest * normal_matrix(regions, regions, 2).cwiseAbs());
      Matrix threaded;
      scalar::Masses::run<OnHost>(mass, scalar::BatchInputs(connectome, trials, schedule), &threaded);
      check_same(run(connectome, trials, 2, mass), threaded);
    }
  }
}

}  // namespace
}  // namespace candle
