#include "kda.hpp"

#include <ATen/Parallel.h>
#include <torch/autograd.h>
#include <torch/cuda.h>
#include <torch/types.h>
#include <torch/utils.h>

#include "operators.hpp"

#undef CHECK
#include "gradients_of.hpp"
#include "support/support.hpp"

namespace candle {
namespace {

/// The definition, one step at a time.
at::Tensor recurrent_kda(const std::vector<at::Tensor>& inputs) {
  at::Tensor state =
      torch::zeros({inputs[1].size(0), inputs[1].size(2), inputs[2].size(2)}, inputs[0].options());
  std::vector<at::Tensor> outputs;
  for (std::int64_t t = 0; t < inputs[0].size(1); ++t) {
    const auto column = [&](int input) { return inputs[input].select(1, t).unsqueeze(-1); };
    state = column(3).exp() * state;
    state = state + column(4).unsqueeze(-1) * column(1) * (column(2) - state.mT().bmm(column(1))).mT();
    outputs.push_back(state.mT().bmm(column(0)).squeeze(-1));
  }
  return at::stack(outputs, 1);
}

/// Each result's error, as a share of its norm, against the composed twin in double precision on the CPU.
void check_against_twin(at::Tensor (*kda)(const KdaInputs&), at::Device device, at::ScalarType type,
                        double tolerance) {
  torch::manual_seed(2);
  for (const auto& shape : {std::pair(1, 32), {16, 32}, {35, 96}, {125, 128}, {20, 256}}) {
    const int time = shape.first;
    const int size = shape.second;
    const int heads = size == 128 ? 4 : 2;  // the paper's shape has a CUDA kernel of its own
    for (const double shift : {-6.0, 0.0, 3.0}) {
      const auto rounded = [&](const at::Tensor& values) { return values.to(type); };
      const std::vector<at::Tensor> inputs = {rounded(torch::randn({2, time, 3 * heads * size})),
                                              rounded(torch::randn({convolution_width, 3 * heads * size})),
                                              rounded(2 * torch::randn({2, time, heads * size}) + shift),
                                              rounded(torch::rand({2, time, heads})),
                                              rounded(torch::randn({2, time, heads * size}))};
      const at::Tensor weights = rounded(torch::randn({2, time, heads * size}));
      const auto twin = [](const auto& x) { return composed_kda({x[0], x[1], x[2], x[3], x[4]}); };
      const auto tested = [&](const auto& x) {
        return kda({x[0].to(device), x[1].to(device, at::kFloat), x[2].to(device),
                    x[3].to(device, at::kFloat), x[4].to(device)})
            .cpu();
      };
      const auto expected = output_and_gradients(twin, inputs, weights, at::kDouble);
      const auto actual = output_and_gradients(tested, inputs, weights, type);
      for (size_t i = 0; i < expected.size(); ++i) {
        INFO("time ", time, ", size ", size, ", shift ", shift, ", result ", i);
        // The first step's decay has no gradient, so an error there is measured against one.
        CHECK((actual[i] - expected[i]).norm().item<double>() <
              tolerance * std::max(1.0, expected[i].norm().item<double>()));
      }
    }
  }
}

}  // namespace

TEST_CASE("fused KDA equals its composed twin, gradients included") {
  for_each_instruction_set([] { check_against_twin(fused_kda, at::kCPU, at::kFloat, 1e-4); });
}

TEST_CASE("both kinds of KDA are right on a GPU" * doctest::skip(!torch::cuda::is_available())) {
  // TF32 keeps eleven bits of each factor, and bfloat16 eight.
  for (const auto kda : {composed_kda, fused_kda}) {
    check_against_twin(kda, at::kCUDA, at::kFloat, 1e-2);
    check_against_twin(kda, at::kCUDA, at::kBFloat16, 5e-2);
  }
}

TEST_CASE("our product is LibTorch's for every layout, with the same bits on any number of threads") {
  torch::manual_seed(3);
  const auto laid_out = [](const at::Tensor& x, int layout) {
    if (layout == 0) return x;
    return layout == 1 ? x.mT().contiguous().mT() : at::stack({x, x}, -1).select(-1, 0);
  };
  for (const auto& [rows, depth, columns] :
       {std::array{1, 1, 1}, {7, 17, 5}, {1, 300, 65}, {133, 515, 530}}) {
    for (int layouts = 0; layouts < 9; ++layouts) {
      const std::vector inputs = {torch::randn({2, rows, depth}), torch::randn({2, depth, columns})};
      const at::Tensor weights = torch::randn({2, rows, columns});
      const auto ours = [&](const auto& x) {
        return product(laid_out(x[0], layouts % 3), laid_out(x[1], layouts / 3));
      };
      const auto expected =
          output_and_gradients([](const auto& x) { return x[0].bmm(x[1]); }, inputs, weights, at::kDouble);
      at::set_num_threads(5);
      const auto shared = output_and_gradients(ours, inputs, weights, at::kFloat);
      at::set_num_threads(1);
      const auto alone = output_and_gradients(ours, inputs, weights, at::kFloat);
      for (size_t i = 0; i < expected.size(); ++i) {
        CHECK((alone[i] - expected[i]).norm().item<double>() < 1e-6 * expected[i].norm().item<double>());
        CHECK(at::equal(alone[i], shared[i]));
      }
    }
  }
}

TEST_CASE("chunked KDA equals the recurrence, gradients included") {
  torch::manual_seed(1);
  for (const std::int64_t time : {1, 16, 17, 125}) {
    // From hardly any decay, through a mixture, to the strongest at every step.
    for (const double shift : {-6.0, 0.0, 20.0}) {
      const auto unit = [](const at::Tensor& x) { return x / x.norm(2, -1, true); };
      const std::vector<at::Tensor> inputs = {
          unit(torch::randn({3, time, 12})), unit(torch::randn({3, time, 12})), torch::randn({3, time, 7}),
          strongest_log_decay * (2 * torch::randn({3, time, 12}) + shift).sigmoid(), torch::rand({3, time})};
      const at::Tensor weights = torch::randn({3, time, 7});
      const auto chunked = [](const auto& x) { return chunked_kda(x[0], x[1], x[2], x[3], x[4]); };
      const auto expected = output_and_gradients(recurrent_kda, inputs, weights, at::kDouble);
      for (const auto& [type, tolerance] : {std::pair(at::kDouble, 1e-12), std::pair(at::kFloat, 2e-5)}) {
        const auto actual = output_and_gradients(chunked, inputs, weights, type);
        for (size_t i = 0; i < expected.size(); ++i) {
          INFO("time ", time, ", shift ", shift, ", result ", i);
          CHECK((actual[i] - expected[i]).abs().max().item<double>() <
                tolerance * (1 + expected[i].abs().max().item<double>()));
        }
      }
    }
  }
}

}  // namespace candle
