#include "kda.hpp"

#include <ATen/ATen.h>

#include <cmath>
#include <vector>

namespace candle {
namespace {

/// [heads, time, size] to [chunks, heads, chunk, size]. Steps of zeros at the end leave the state as it is.
at::Tensor in_chunks(const at::Tensor& values) {
  const std::int64_t padding = (kda_chunk - values.size(1) % kda_chunk) % kda_chunk;
  return at::constant_pad_nd(values, {0, 0, 0, padding})
      .unflatten(1, {-1, kda_chunk})
      .transpose(0, 1)
      .contiguous();
}

at::Tensor scaled_to_length(const at::Tensor& x, double length, double epsilon) {
  return x * (length * (x.square().sum(-1, true) + epsilon).rsqrt());
}

/// `taps` is [width, features], the last for the present.
at::Tensor causal_convolution(const at::Tensor& x, const at::Tensor& taps) {
  const at::Tensor padded = at::constant_pad_nd(x, {0, 0, convolution_width - 1, 0});
  // As a depthwise image convolution with the features innermost, which needs no copy.
  return at::conv2d(padded.unsqueeze(1).permute({0, 3, 1, 2}), taps.t().unsqueeze(1).unsqueeze(1), {}, 1,
                    at::IntArrayRef{0}, 1, x.size(2))
      .squeeze(2)
      .mT();
}

}  // namespace

at::Tensor chunked_kda(const at::Tensor& query, const at::Tensor& key, const at::Tensor& value,
                       const at::Tensor& log_decay, const at::Tensor& beta) {
  const at::Tensor q = in_chunks(query);
  const at::Tensor k = in_chunks(key);
  const at::Tensor b = in_chunks(beta.unsqueeze(-1));
  const at::Tensor running = in_chunks(log_decay).cumsum(-2);

  // exp(G_i - G_j) is split into two factors about the chunk's middle, where neither can leave e^-40 to e^40.
  const at::Tensor middle = running.narrow(-2, kda_chunk / 2 - 1, 1).detach();
  const at::Tensor falling = (running - middle).exp();
  const at::Tensor rising_keys = k * (middle - running).exp();
  const at::Tensor falling_keys = k * falling * b;
  const at::Tensor falling_queries = q * falling;
  const at::Tensor key_overlaps = falling_keys.matmul(rising_keys.mT()).tril(-1);
  const at::Tensor query_overlaps = falling_queries.matmul(rising_keys.mT()).tril();
  const at::Tensor identity = at::eye(kda_chunk, q.options()).expand_as(key_overlaps);
  const at::Tensor inverse = at::linalg_solve_triangular(key_overlaps, identity, /*upper=*/false,
                                                         /*left=*/true, /*unitriangular=*/true);

  const at::Tensor to_middle = middle.exp();
  const at::Tensor last = running.narrow(-2, kda_chunk - 1, 1);
  const auto written = inverse.matmul(in_chunks(value) * b).unbind();
  const auto erasers = inverse.matmul(falling_keys * to_middle).unbind();
  const auto keys_at_end = (rising_keys * (last - middle).exp()).mT().unbind();
  const auto decays = last.exp().mT().unbind();

  at::Tensor state = at::zeros({key.size(0), key.size(2), value.size(2)}, q.options());
  std::vector<at::Tensor> states;
  std::vector<at::Tensor> updates;
  for (size_t chunk = 0; chunk < written.size(); ++chunk) {
    states.push_back(state);
    updates.push_back(at::baddbmm(written[chunk], erasers[chunk], state, 1, -1));
    state = at::baddbmm(state * decays[chunk], keys_at_end[chunk], updates.back());
  }
  const at::Tensor output =
      (falling_queries * to_middle).matmul(at::stack(states)) + query_overlaps.matmul(at::stack(updates));
  return output.transpose(0, 1).flatten(1, 2).narrow(1, 0, query.size(1));
}

at::Tensor composed_kda(const KdaInputs& inputs) {
  const std::int64_t heads = inputs.beta.size(2);
  const auto size = static_cast<double>(inputs.decay.size(2)) / static_cast<double>(heads);
  const auto heads_first = [&](const at::Tensor& values) {
    return values.to(inputs.taps.dtype()).unflatten(-1, {heads, -1}).transpose(1, 2).flatten(0, 1);
  };
  const auto qkv =
      at::silu(causal_convolution(inputs.projected, inputs.taps.to(inputs.projected.dtype()))).chunk(3, -1);
  const at::Tensor mixed = chunked_kda(
      scaled_to_length(heads_first(qkv[0]), 1 / std::sqrt(size), length_epsilon),
      scaled_to_length(heads_first(qkv[1]), 1, length_epsilon), heads_first(qkv[2]),
      strongest_log_decay * heads_first(inputs.decay).sigmoid(), heads_first(inputs.beta).squeeze(-1));
  const at::Tensor normed = scaled_to_length(mixed, std::sqrt(size), size * norm_epsilon);
  return normed.unflatten(0, {-1, heads}).transpose(1, 2).flatten(2).to(inputs.gate.dtype()) *
         inputs.gate.sigmoid();
}

}  // namespace candle
