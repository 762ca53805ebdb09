// The fused KDA kernel as a GPU runs it: 16 warps of 32 lanes that meet at barriers. Here they take turns, in
// one order and then in the other, so a missing barrier changes the result.
#include <cmath>
#include <deque>
#include <semaphore>
#include <thread>

#include "kernels/kda_arrays.hpp"
#include "support/support.hpp"

namespace candle {
namespace {

constexpr int lanes = 32;
constexpr int warps = 16;
constexpr int padding = 4;
using Lanes = Eigen::Array<float, lanes, 1>;

Lanes splat(float value) { return Lanes::Constant(value); }
Lanes load(const float* from) { return Lanes::Map(from); }
void store(const Lanes& values, float* to) { Lanes::Map(to) = values; }
void prefetch(const float* /*from*/) {}
Lanes exponential(const Lanes& x) { return x.exp(); }
float total(const Lanes& values) { return values.sum(); }

struct Warp {
  int number;
  std::binary_semaphore* turn;
  std::binary_semaphore* next_turn;
};
thread_local Warp warp;

int worker() { return warp.number; }
int workers() { return warps; }
void synchronise() {
  warp.next_turn->release();
  warp.turn->acquire();
}

template <bool TransposeA, bool TransposeB>
void multiply(Rows<float> a, Rows<float> b, Rows<float> c, int rows, int columns, int depth, bool add) {
  for (int tile = worker() * 16; tile < rows / 16 * columns; tile += warps * 16)
    for (int cell = 0; cell < 16 * 16; ++cell) {
      const int row = tile / columns * 16 + cell / 16;
      const int column = tile % columns + cell % 16;
      float sum = add ? c[row][column] : 0;
      for (int k = 0; k < depth; ++k)
        sum += (TransposeA ? a[k][row] : a[row][k]) * (TransposeB ? b[column][k] : b[k][column]);
      c[row][column] = sum;
    }
}

#define CANDLE_KERNEL inline
#include "kernels/kda_forward.hpp"
// Second, since it builds on the first.
#include "kernels/kda_backward.hpp"

void run_as_block(const KdaArrays<float>& arrays, int index, bool ascending) {
  // What is read before it is written spoils the result, and what lies beyond the end must stay.
  std::vector<float> workspace(arrays.workspace(padding) + lanes, NAN);
  std::deque<std::binary_semaphore> turns;
  for (int place = 0; place < warps; ++place) turns.emplace_back(place == 0 ? 1 : 0);
  std::vector<std::jthread> threads;
  for (int place = 0; place < warps; ++place)
    threads.emplace_back([&, place] {
      warp = {ascending ? place : warps - 1 - place, &turns[place], &turns[(place + 1) % warps]};
      warp.turn->acquire();
      run_head(arrays, index, workspace.data());
      warp.next_turn->release();
    });
  threads.clear();
  CHECK(load(workspace.data() + arrays.workspace(padding)).isNaN().all());
}

/// The output and the five gradients.
template <class Run>
std::vector<Matrix> both_passes(const Run& run) {
  KdaArrays<float> arrays{.windows = 2, .time = 37, .heads = 2, .size = 64};
  const int steps = arrays.windows * arrays.time;
  const int inner = arrays.heads * arrays.size;
  const Matrix projected = normal_matrix(steps, 3 * inner, 1);
  const Matrix taps = normal_matrix(convolution_width, 3 * inner, 2);
  const Matrix decay = 2 * normal_matrix(steps, inner, 3).array() - 3;
  const Matrix beta = normal_matrix(steps, arrays.heads, 4).array().tanh().abs();
  const Matrix gate = normal_matrix(steps, inner, 5);
  const Matrix d_output = normal_matrix(steps, inner, 6);
  Matrix saved(arrays.windows * arrays.chunks() * arrays.saved_rows(), inner);
  std::vector<Matrix> results = {gate,  projected, Matrix::Zero(arrays.windows, taps.size()),
                                 decay, beta,      gate};
  arrays.projected = projected.data();
  arrays.taps = taps.data();
  arrays.decay = decay.data();
  arrays.beta = beta.data();
  arrays.gate = gate.data();
  arrays.saved = saved.data();
  arrays.output = results[0].data();
  run(arrays);
  arrays.d_output = d_output.data();
  arrays.d_projected = results[1].data();
  arrays.d_taps = results[2].data();
  arrays.d_decay = results[3].data();
  arrays.d_beta = results[4].data();
  arrays.d_gate = results[5].data();
  run(arrays);
  return results;
}

}  // namespace

TEST_CASE("a block of warps gives the CPU kernel's results, whichever warp goes first") {
  const auto in_order = [](bool ascending) {
    return both_passes([&](const KdaArrays<float>& arrays) {
      for (int index = 0; index < arrays.windows * arrays.heads; ++index)
        run_as_block(arrays, index, ascending);
    });
  };
  const auto expected = both_passes(run_kda);
  const auto ascending = in_order(true);
  const auto descending = in_order(false);
  for (size_t i = 0; i < expected.size(); ++i) {
    INFO("result ", i);
    CHECK((ascending[i] - expected[i]).norm() < 1e-4 * expected[i].norm());
    CHECK((ascending[i] - descending[i]).norm() == 0);
  }
}

}  // namespace candle
