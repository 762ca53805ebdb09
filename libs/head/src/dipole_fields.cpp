#include "dipole_fields.hpp"

#include <algorithm>

#include "candle/core/threads.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dipole_fields.cpp"
#include <hwy/foreach_target.h>

#include "vector3-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace candle::HWY_NAMESPACE {
namespace {

void sum_potentials(const Source& source, const Matrix& points, float* potentials) {
  for (Index first = 0; first < points.cols(); first += lanes) {
    const Vec3 point = load_points(points, first);
    Vec sum = hn::Zero(d);
    for (const Dipole& dipole : source) {
      const Vec3 offset = point - broadcast(dipole.position);
      sum = hn::MulAdd(dot(offset, broadcast(dipole.moment)), inverse_cube(offset), sum);
    }
    hn::StoreU(sum, d, potentials + first);
  }
}

/// Adds each point's share to its coil's entry of `outputs`.
void sum_fields(const Source& source, const Matrix& positions, const Matrix& weights, Index coils,
                float* outputs) {
  for (Index first = 0; first < positions.cols(); first += lanes) {
    const Vec3 point = load_points(positions, first);
    const Vec3 weight = load_points(weights, first);
    if (hn::AllTrue(d, hn::Eq(dot(weight, weight), hn::Zero(d)))) continue;
    Vec sum = hn::LoadU(d, outputs + first % coils);
    for (const Dipole& dipole : source) {
      const Vec3 offset = point - broadcast(dipole.position);
      sum = hn::MulAdd(dot(cross(offset, weight), broadcast(dipole.moment)), inverse_cube(offset), sum);
    }
    hn::StoreU(sum, d, outputs + first % coils);
  }
}

}  // namespace
}  // namespace candle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace candle {

HWY_EXPORT(sum_potentials);
HWY_EXPORT(sum_fields);

Matrix dipole_potentials(std::span<const Source> sources, const Matrix& points) {
  Matrix potentials(sources.size(), points.cols());
  for (Index row = 0; row < potentials.rows(); ++row)
    HWY_DYNAMIC_DISPATCH(sum_potentials)(sources[row], points, &potentials(row, 0));
  return potentials;
}

CoilArray::CoilArray(const std::vector<Coil>& coils)
    : count_(std::ssize(coils)), padded_count_(divide_up(count_, tile_size) * tile_size) {
  constexpr double permeability = 1e-7;  // mu0 / 4 pi
  const Index points = coils.empty() ? 0 : std::ssize(std::ranges::max(coils, {}, &Coil::size));
  positions_.setOnes(3, points * padded_count_);  // far from any head
  weights_.setZero(3, positions_.cols());
  for (Index coil = 0; coil < count_; ++coil) {
    for (Index column = coil; const CoilPoint& point : coils[coil]) {
      positions_.col(column) = point.position.cast<float>();
      weights_.col(column) = (permeability * point.weight).cast<float>();
      column += padded_count_;
    }
  }
}

Matrix CoilArray::outputs(std::span<const Source> sources) const {
  Matrix padded = Matrix::Zero(std::ssize(sources), padded_count_);
  parallel_for(count_ > 0 ? padded.rows() : 0, [&](Index row) {
    HWY_DYNAMIC_DISPATCH(sum_fields)(sources[row], positions_, weights_, padded_count_, &padded(row, 0));
  });
  return padded.leftCols(count_);
}

}  // namespace candle
#endif
