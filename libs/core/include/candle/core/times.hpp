#pragma once

#include <stdexcept>

#include "candle/core/gemm.hpp"
#include "candle/core/matrix.hpp"
#include "candle/core/threads.hpp"

// `multiply` for doubles too, and for transposes and column-major matrices, which it does not copy.

namespace candle {

template <class T>
using RowMatrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class Values>
Operand<typename Values::Scalar> operand_of(const Values& values) {
  static_assert(Values::InnerStrideAtCompileTime == 1 && Values::IsVectorAtCompileTime == 0);
  return {.data = values.data(), .stride = values.outerStride(), .transposed = Values::IsRowMajor == 0};
}

/// c = scale a b or, with `add`, c += scale a b.
template <class A, class B, class T = A::Scalar>
void times_into(const A& a, const B& b, std::type_identity_t<Eigen::Ref<RowMatrix<T>>> c,
                std::type_identity_t<T> scale = 1, bool add = false) {
  if (a.cols() != b.rows() || c.rows() != a.rows() || c.cols() != b.cols())
    throw std::logic_error("multiply: the sizes do not agree");
  if (a.cols() == 0 && !add) c.setZero();
  if (a.cols() == 0 || c.size() == 0) return;
  Gemm<T> whole{.a = operand_of(a),
                .b = operand_of(b),
                .c = c.data(),
                .c_stride = c.outerStride(),
                .rows = c.rows(),
                .columns = c.cols(),
                .depth = a.cols(),
                .add = add,
                .scale = scale};
  // Beside a thin b, the time goes to fetching a from memory, which is fastest in long runs.
  if (whole.columns <= 128 && !whole.a.transposed) whole.run = Gemm<T>::longest_run;
  const auto pieces = cut_into_pieces(whole, 3 * thread_count() - 2);
  parallel_for(std::ssize(pieces), [&](Index piece) { gemm(pieces[piece]); });
}

template <class A, class B>
RowMatrix<typename A::Scalar> times(const A& a, const B& b) {
  RowMatrix<typename A::Scalar> c(a.rows(), b.cols());
  times_into(a, b, c);
  return c;
}

}  // namespace candle
