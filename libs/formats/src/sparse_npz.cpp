#include "candle/formats/sparse_npz.hpp"

#include <algorithm>
#include <vector>

#include "npy.hpp"
#include "zip_member.hpp"

namespace candle {
namespace {

std::vector<double> read_array(const Path& file, const char* name) {
  const Eigen::MatrixXd values = parse_npy(read_zip_member(file, name), file / name);
  return {values.data(), values.data() + values.size()};
}

}  // namespace

SparseMatrix read_sparse_npz(const Path& file) {
  const std::string format = read_zip_member(file, "format.npy");
  const bool by_row = format.ends_with("csr");
  if (!by_row && !format.ends_with("csc")) throw InputError(file, "is neither a CSR nor a CSC matrix");
  const auto shape = read_array(file, "shape.npy");
  const auto starts = read_array(file, "indptr.npy");
  const auto indices = read_array(file, "indices.npy");
  const auto values = read_array(file, "data.npy");
  const auto all_below = [](const std::vector<double>& list, double limit) {
    return std::ranges::all_of(list, [&](double value) { return value >= 0 && value < limit; });
  };
  if (shape.size() != 2 || !all_below(shape, 1e7) ||
      static_cast<double>(starts.size()) != shape[by_row ? 0 : 1] + 1 || !std::ranges::is_sorted(starts) ||
      indices.size() != values.size() || !all_below(starts, static_cast<double>(values.size() + 1)) ||
      !all_below(indices, shape[by_row ? 1 : 0]))
    throw InputError(file, "is damaged: its arrays do not agree with its shape");

  std::vector<Eigen::Triplet<float>> entries;
  for (int outer = 0; outer + 1 < std::ssize(starts); ++outer) {
    for (auto entry = static_cast<size_t>(starts[outer]); entry < static_cast<size_t>(starts[outer + 1]);
         ++entry) {
      const auto inner = static_cast<int>(indices[entry]);
      entries.emplace_back(by_row ? outer : inner, by_row ? inner : outer, static_cast<float>(values[entry]));
    }
  }
  SparseMatrix matrix(static_cast<int>(shape[0]), static_cast<int>(shape[1]));
  matrix.setFromTriplets(entries.begin(), entries.end());
  if (!matrix.coeffs().allFinite()) throw InputError(file, "holds values that are not finite");
  return matrix;
}

}  // namespace candle
