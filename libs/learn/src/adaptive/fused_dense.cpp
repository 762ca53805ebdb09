#include <algorithm>

#include "adaptive/fused.hpp"

namespace candle::adaptive {
namespace {

/// An input that is the same for all slices, or for all regions, is multiplied only once.
enum class Varies : std::uint8_t { by_both, by_region, by_slice };

struct Input {
  at::Tensor values;
  Size features;
  Size first;  ///< its columns of the weights
  Varies varies;
  bool needs_gradient;
};

struct DenseLayer {
  DenseLayer(const Tensors& tensors, const at::Tensor& all_weights)
      : weights(as_rows(all_weights)), outputs(weights.size(0)) {
    for (const at::Tensor& tensor : tensors) {
      slices = std::max(slices, tensor.size(0));
      regions = std::max(regions, tensor.size(2));
    }
    Size first = 0;
    for (const at::Tensor& tensor : tensors) {
      const Varies varies = tensor.size(2) == 1       ? Varies::by_slice
                            : tensor.size(0) < slices ? Varies::by_region
                                                      : Varies::by_both;
      inputs.push_back({as_rows(tensor), tensor.size(1), first, varies, tensor.requires_grad()});
      first += tensor.size(1);
    }
    TORCH_CHECK(first == weights.size(1), "a dense layer for ", weights.size(1), " features got ", first);
  }

  [[nodiscard]] bool has(Varies varies) const {
    return std::ranges::contains(inputs, varies, &Input::varies);
  }
  [[nodiscard]] In weights_of(const Input& input) const { return rows_of(weights).from(0, input.first); }

  /// [features, slices] of an input that varies by slice.
  [[nodiscard]] std::vector<float> by_slice(const Input& input) const {
    std::vector<float> table(input.features * slices);
    for (Size slice = 0; slice < slices; ++slice) {
      const In values = rows_of(input.values, slice);
      for (Size feature = 0; feature < input.features; ++feature)
        table[feature * slices + slice] = *values[feature];
    }
    return table;
  }

  void sum_products(Varies varies, Size slice, Out sum) const {
    bool adds = false;
    for (const Input& input : inputs)
      if (input.varies == varies)
        kernels().multiply(weights_of(input), rows_of(input.values, slice), sum,
                           {.rows = outputs,
                            .columns = regions,
                            .depth = input.features,
                            .adds = std::exchange(adds, true)});
    if (!adds) std::fill_n(sum.data, outputs * regions, 0.0F);
  }

  /// [slices, outputs]
  [[nodiscard]] std::vector<float> offsets(const float* bias) const {
    std::vector<float> by_output(outputs * slices);
    for (Size output = 0; output < outputs; ++output)
      std::fill_n(&by_output[output * slices], slices, bias[output]);
    for (const Input& input : inputs)
      if (input.varies == Varies::by_slice)
        kernels().multiply(weights_of(input), {by_slice(input).data(), slices}, {by_output.data(), slices},
                           {.rows = outputs, .columns = slices, .depth = input.features, .adds = true});
    std::vector<float> turned(by_output.size());
    kernels().transpose({by_output.data(), slices}, {turned.data(), outputs}, outputs, slices);
    return turned;
  }

  /// The gradients of the inputs, the weights and the bias.
  [[nodiscard]] Tensors backward(const at::Tensor& gradient, const at::Tensor& slope) const {
    Tensors result;
    for (const Input& input : inputs)
      result.push_back(input.needs_gradient ? uninitialised(input.values.sizes()) : at::Tensor());
    const at::Tensor of_weights = zeroed({weights.size(1), outputs});
    const at::Tensor inner = uninitialised({outputs, regions});
    const at::Tensor turned = uninitialised({regions, outputs});
    const at::Tensor shared = has(Varies::by_region) ? zeroed({outputs, regions}) : at::Tensor();
    const at::Tensor of_offsets = uninitialised({slices, outputs});
    const auto pass_back = [&](Varies varies, Size slice, In from) {
      if (!has(varies)) return;
      kernels().transpose(from, rows_of(turned), outputs, regions);
      for (size_t i = 0; i < inputs.size(); ++i) {
        const Input& input = inputs[i];
        if (input.varies != varies) continue;
        kernels().multiply(rows_of(input.values, slice), rows_of(turned),
                           rows_of(of_weights).from(input.first),
                           {.rows = input.features, .columns = outputs, .depth = regions, .adds = true});
        if (input.needs_gradient)
          kernels().multiply(
              weights_of(input), from, rows_of(result[i], slice),
              {.rows = input.features, .columns = regions, .depth = outputs, .transposes_a = true});
      }
    };
    for (Size slice = 0; slice < slices; ++slice) {
      kernels().finish_backward(rows_of(gradient, slice),
                                slope.defined() ? rows_of(slope, slice).data : nullptr, values_of(inner),
                                values_of(shared), rows_of(of_offsets)[slice], outputs, regions);
      pass_back(Varies::by_both, slice, rows_of(inner));
    }
    if (shared.defined()) pass_back(Varies::by_region, 0, rows_of(shared));

    const at::Tensor of_bias = zeroed({outputs});
    for (Size slice = 0; slice < slices; ++slice)
      std::transform(values_of(of_bias), values_of(of_bias) + outputs, rows_of(of_offsets)[slice],
                     values_of(of_bias), std::plus());
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Input& input = inputs[i];
      if (input.varies != Varies::by_slice) continue;
      kernels().multiply({by_slice(input).data(), slices}, rows_of(of_offsets),
                         rows_of(of_weights).from(input.first),
                         {.rows = input.features, .columns = outputs, .depth = slices});
      if (const Size own = input.values.size(0); input.needs_gradient)
        kernels().multiply({values_of(own == slices ? of_offsets : of_bias), outputs}, weights_of(input),
                           {values_of(result[i]), input.features},
                           {.rows = own, .columns = input.features, .depth = outputs});
    }
    result.push_back(uninitialised(weights.sizes()));
    kernels().transpose(rows_of(of_weights), rows_of(result.back()), weights.size(1), outputs);
    result.push_back(of_bias);
    return result;
  }

  at::Tensor weights;
  Size outputs;
  Size slices = 1;
  Size regions = 1;
  std::vector<Input> inputs;
};

}  // namespace

at::Tensor fused_dense(const Tensors& inputs, const at::Tensor& weights, const at::Tensor& bias,
                       bool activates) {
  Tensors arguments = inputs;
  arguments.insert(arguments.end(), {weights, bias});
  DenseLayer layer(inputs, weights);
  const at::Tensor result = uninitialised({layer.slices, layer.outputs, layer.regions});
  const at::Tensor slope =
      activates && needs_gradient(arguments) ? uninitialised(result.sizes()) : at::Tensor();
  const std::vector<float> offsets = layer.offsets(values_of(bias));
  at::Tensor shared;
  if (layer.has(Varies::by_region)) {
    shared = uninitialised({layer.outputs, layer.regions});
    layer.sum_products(Varies::by_region, 0, rows_of(shared));
  }
  for (Size slice = 0; slice < layer.slices; ++slice) {
    const Out sum = rows_of(result, slice);
    layer.sum_products(Varies::by_both, slice, sum);
    kernels().finish(sum.data, values_of(shared), &offsets[slice * layer.outputs], activates,
                     slope.defined() ? rows_of(slope, slice).data : nullptr, layer.outputs, layer.regions);
  }
  record_backward(arguments, {result}, [layer = std::move(layer), slope](const Tensors& gradients) {
    return layer.backward(gradients[0], slope);
  });
  return result;
}

}  // namespace candle::adaptive
