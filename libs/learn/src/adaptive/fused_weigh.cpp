#include <algorithm>

#include "adaptive/fused.hpp"

namespace candle::adaptive {
namespace {

constexpr Size band = 16;  // rows of a symmetric matrix that are worked on together

constexpr Size padded(Size count) { return (count + band - 1) / band * band; }

/// The two products of a matrix L with itself, each the other's derivative. Symmetry saves a third or more.
class Dictionary {
 public:
  explicit Dictionary(const at::Tensor& columns)
      : rank(columns.size(0)),
        count(columns.size(1)),
        rows_(zeroed(
            {rank, padded(count) | band})),  // an odd number of cache lines, so that rows share no sets
        columns_(zeroed({count, padded(rank)})),
        scratch_(uninitialised({band, rows_.size(1)})),
        triangle_(uninitialised({band, rank})),
        sums_(count) {
    for (Size row = 0; row < rank; ++row) std::copy_n(rows_of(columns)[row], count, rows_of(rows_)[row]);
    kernels().transpose(rows(), rows_of(columns_), rank, count);
  }

  [[nodiscard]] In rows() const { return rows_of(rows_); }
  [[nodiscard]] In columns() const { return rows_of(columns_); }
  [[nodiscard]] at::Tensor square() const { return zeroed({rank, padded(rank)}); }

  /// L diag(weights) L', into a `square`.
  void gram(const float* weights, Out result) const {
    for (Size first = 0; first < rank; first += band) {
      const Size height = std::min(band, rank - first);
      kernels().scale_columns(rows().from(first), weights, rows_of(scratch_), height, count);
      kernels().multiply(rows_of(scratch_), columns(), result.from(first),
                         {.rows = height, .columns = first + band, .depth = count});
      kernels().transpose(result.from(first), result.from(0, first), height, first);
    }
  }

  /// The diagonal of L' matrix L.
  void quadratic(In matrix, float* result) {
    std::fill_n(result, count, 0.0F);
    for (Size first = 0; first < rank; first += band) {
      const Size height = std::min(band, rank - first);
      const Out triangle = rows_of(triangle_);
      kernels().transpose(matrix.from(0, first), triangle, first, height);
      for (Size row = 0; row < height; ++row) {
        std::transform(triangle[row], triangle[row] + first, matrix[first + row], triangle[row], std::plus());
        std::copy_n(matrix[first + row] + first, height, triangle[row] + first);
      }
      kernels().multiply(triangle, rows(), rows_of(scratch_),
                         {.rows = height, .columns = count, .depth = first + height});
      kernels().column_dots(rows_of(scratch_), rows().from(first), sums_.data(), height, count);
      std::transform(result, result + count, sums_.begin(), result, std::plus());
    }
  }

  Size rank;
  Size count;

 private:
  at::Tensor rows_, columns_, scratch_, triangle_;
  std::vector<float> sums_;
};

/// What the forward pass leaves for the backward one.
struct Weighing {
  [[nodiscard]] Measures measures(Size slice) const {
    return {.responses = rows_of(responses, slice),
            .samples = responses.size(1),
            .columns = dictionary.count,
            .expected = rows_of(expected)[slice],
            .variance = rows_of(variance)[slice],
            .ratios = rows_of(ratios, slice).data};
  }

  /// The gradients of the log variance, the base and the samples.
  Tensors backward(const at::Tensor& of_features, const at::Tensor& of_whitened) {
    const Kernels& run = kernels();
    const Size rank = dictionary.rank;
    const Size count = dictionary.count;
    const Size slices = samples.size(0);
    const Tensors result = {uninitialised({slices, count}), uninitialised({slices, rank, rank}),
                            uninitialised(samples.sizes())};
    const at::Tensor total = of_whitened.clone(at::MemoryFormat::Contiguous);
    const at::Tensor of_responses = uninitialised({responses.size(1), count});
    const at::Tensor of_precision = dictionary.square();
    const at::Tensor half_way = dictionary.square();
    std::vector<float> by_column(count);
    for (Size slice = 0; slice < slices; ++slice) {
      float* const of_log_variance = rows_of(result[0])[slice];
      const In inverse = rows_of(precision, slice);
      const Out of_covariance = rows_of(result[1], slice);
      run.measure_backward(measures(slice), rows_of(of_features, slice), rows_of(of_responses),
                           by_column.data(), of_log_variance);
      run.multiply(rows_of(of_responses), dictionary.columns(), rows_of(total, slice),
                   {.rows = responses.size(1), .columns = rank, .depth = count, .adds = true});
      run.multiply(rows_of(total, slice), inverse, rows_of(result[2], slice),
                   {.rows = samples.size(1), .columns = rank, .depth = rank});
      dictionary.gram(by_column.data(), rows_of(of_precision));
      run.multiply(
          rows_of(samples, slice), rows_of(total, slice), rows_of(of_precision),
          {.rows = rank, .columns = rank, .depth = samples.size(1), .adds = true, .transposes_a = true});
      // d(S^-1) = -S^-1 dS S^-1
      const Product square{.rows = rank, .columns = rank, .depth = rank};
      run.multiply(inverse, rows_of(of_precision), rows_of(half_way), square);
      run.multiply(rows_of(half_way), inverse, of_covariance, square);
      std::transform(of_covariance.data, of_covariance[rank], of_covariance.data, std::negate());
      dictionary.quadratic(of_covariance, by_column.data());
      const float* const own_variance = rows_of(variance)[slice];
      for (Size column = 0; column < count; ++column)
        of_log_variance[column] += own_variance[column] * by_column[column];
    }
    return result;
  }

  Dictionary dictionary;
  at::Tensor variance, samples, precision, responses, expected, ratios;
};

}  // namespace

Evidence fused_weigh(const at::Tensor& columns, const at::Tensor& log_variance, const at::Tensor& base,
                     const at::Tensor& samples, Size measured) {
  const Size slices = samples.size(0);
  const Size rank = columns.size(0);
  const Size count = columns.size(1);
  Weighing weighing{.dictionary = Dictionary(as_rows(columns)),
                    .variance = as_rows(log_variance).contiguous().exp(),
                    .samples = as_rows(samples),
                    .precision = zeroed({slices, rank, padded(rank)}),
                    .responses = uninitialised({slices, measured, count}),
                    .expected = uninitialised({slices, count}),
                    .ratios = uninitialised({slices, Measures::filters, count})};
  const Evidence evidence{.features = uninitialised({slices, Measures::count, count}),
                          .whitened = uninitialised(samples.sizes()),
                          .responses = weighing.responses,
                          .expected = weighing.expected,
                          .precision = weighing.precision.diagonal(0, 1, 2)};
  const Kernels& run = kernels();
  const at::Tensor bases = as_rows(base);
  for (Size slice = 0; slice < slices; ++slice) {
    const Out matrix = rows_of(weighing.precision, slice);
    const In own_base = rows_of(bases, slice);
    weighing.dictionary.gram(rows_of(weighing.variance)[slice], matrix);
    for (Size row = 0; row < rank; ++row) {
      std::transform(matrix[row], matrix[row] + rank, own_base[row], matrix[row], std::plus());
      matrix[row][row] *= 1 + diagonal_loading;
    }
    run.invert(matrix, rank);
    float* const expected = rows_of(weighing.expected)[slice];
    weighing.dictionary.quadratic(matrix, expected);
    std::transform(expected, expected + count, expected, [](float value) { return std::max(value, 0.0F); });
    run.multiply(rows_of(weighing.samples, slice), matrix, rows_of(evidence.whitened, slice),
                 {.rows = samples.size(1), .columns = rank, .depth = rank});
    run.multiply(rows_of(evidence.whitened, slice), weighing.dictionary.rows(),
                 rows_of(weighing.responses, slice), {.rows = measured, .columns = count, .depth = rank});
    run.measure(weighing.measures(slice), rows_of(evidence.features, slice));
  }
  record_backward({log_variance, base, samples}, {evidence.features, evidence.whitened},
                  [weighing = std::move(weighing)](const Tensors& gradients) mutable {
                    return weighing.backward(gradients[0], gradients[1]);
                  });
  return evidence;
}

}  // namespace candle::adaptive
