#include "dipole_potentials.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dipole_potentials.cpp"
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

}  // namespace
}  // namespace candle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace candle {

HWY_EXPORT(sum_potentials);

Matrix dipole_potentials(std::span<const Source> sources, const Matrix& points) {
  Matrix potentials(sources.size(), points.cols());
  for (Index row = 0; row < potentials.rows(); ++row)
    HWY_DYNAMIC_DISPATCH(sum_potentials)(sources[row], points, &potentials(row, 0));
  return potentials;
}

}  // namespace candle
#endif
