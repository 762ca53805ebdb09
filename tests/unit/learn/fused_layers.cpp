#include <torch/cuda.h>

#include "attention.hpp"
#include "gradients_of.hpp"
#include "norms.hpp"
#include "operators.hpp"

#undef CHECK
#include "support/support.hpp"

namespace candle {
namespace {

using Inputs = std::vector<at::Tensor>;

/// `tested` on `device` against `twin` on the CPU, both given doubles that bfloat16 can hold.
template <class Tested, class Twin>
void check_against(const Tested& tested, const Twin& twin, Inputs inputs, at::Device device,
                   double tolerance) {
  for (at::Tensor& input : inputs) input = input.to(at::kBFloat16);
  const at::Tensor weights = at::randn_like(twin(inputs)).to(at::kBFloat16);
  const auto moved = [&](Inputs x) {
    for (at::Tensor& input : x) input = input.to(device);
    return tested(x).cpu();
  };
  const auto expected = output_and_gradients(twin, inputs, weights, at::kDouble);
  const auto actual = output_and_gradients(moved, inputs, weights, at::kDouble);
  for (size_t i = 0; i < expected.size(); ++i) {
    INFO("result ", i);
    CHECK((actual[i] - expected[i]).norm().template item<double>() <=
          tolerance * std::max(1.0, expected[i].norm().template item<double>()));
  }
}

/// Eight bits, rounded up to five times on the way.
constexpr double half_tolerance = 1e-2;

}  // namespace

TEST_CASE("the fused norms are right on a GPU" * doctest::skip(!torch::cuda::is_available())) {
  torch::manual_seed(4);
  for (const auto& [time, width] : {std::pair(1, 8), {37, 40}, {500, 480}}) {
    for (const bool has_branch : {false, true}) {
      for (const bool along_time : {false, true}) {
        const auto through = [&](Normed (*norm)(const NormInputs&)) {
          return [=](const Inputs& x) {
            const at::Tensor none;
            const Normed both =
                norm({x[0], has_branch ? x[1] : none, along_time ? x[2] : none, along_time ? x[3] : none});
            return at::stack({both.sum / 50, both.normed.to(both.sum.dtype())});
          };
        };
        const Inputs inputs = {50 * torch::randn({width}) + torch::randn({3, time, width}),
                               torch::randn({3, time, width}), torch::randn({width}), torch::randn({width})};
        check_against(through(fused_norm), through(composed_norm), inputs, at::kCUDA, half_tolerance);
      }
    }
  }
}

TEST_CASE("the fused attention is right on a GPU" * doctest::skip(!torch::cuda::is_available())) {
  torch::manual_seed(5);
  for (const auto& [time, width, size] : {std::array{1, 8, 2}, {37, 24, 5}, {500, 960, 128}})
    check_against(
        [](const Inputs& x) { return fused_attention(x[0], x[1], x[2]); },
        [](const Inputs& x) { return composed_attention(x[0], x[1], x[2]); },
        {torch::randn({3, time, 2 * width}), torch::randn({3, time, size}), torch::randn({3, time, size})},
        at::kCUDA, half_tolerance);
}

TEST_CASE("a dense map in parts is the whole map, and a sum of squares is one") {
  torch::manual_seed(6);
  const Inputs inputs = {torch::randn({2, 5, 7}), torch::randn({9, 7})};
  check_against([](const Inputs& x) { return at::cat(dense_parts(x[0], x[1], {4, 1, 4}), -1); },
                [](const Inputs& x) { return at::linear(x[0], x[1]); }, inputs, at::kCPU, 1e-12);
  check_against([](const Inputs& x) { return sum_of_squares(x[0]); },
                [](const Inputs& x) { return x[0].square().sum(); }, inputs, at::kCPU, 1e-12);
}

}  // namespace candle
