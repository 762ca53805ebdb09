#include "bem_matrix.hpp"

#include <numbers>

#include "bem_elements.hpp"
#include "candle/core/threads.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bem_matrix.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include "vector3-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace candle::HWY_NAMESPACE {
namespace {

constexpr float two_pi = 2 * std::numbers::pi_v<float>;

/// The solid angle that a triangle subtends, shared among its corners' linear basis functions (de Munck
/// 1992).
HWY_INLINE std::array<Vec, 3> exact_angles(const NearElement& element, const Vec3& point) {
  std::array<Vec3, 3> to_corner;
  std::array<Vec, 3> distance;
  for (int k = 0; k < 3; ++k) {
    to_corner[k] = broadcast(element.corners[k]) - point;
    distance[k] = hn::Sqrt(dot(to_corner[k], to_corner[k]));
  }
  const Vec height = dot(to_corner[0], broadcast(element.normal));
  Vec denominator = hn::Mul(distance[0], hn::Mul(distance[1], distance[2]));
  std::array<Vec, 3> edge_integral;
  for (int k = 0; k < 3; ++k) {
    const int next = (k + 1) % 3;
    denominator = hn::MulAdd(dot(to_corner[k], to_corner[next]), distance[(k + 2) % 3], denominator);
    // This form of the logarithm does not cancel for a point in line with the edge.
    const Vec length = hn::Set(d, element.edge_lengths[k]);
    edge_integral[k] =
        hn::Log1p(d, hn::Div(hn::Add(length, length), hn::Sub(hn::Add(distance[k], distance[next]), length)));
  }
  const Vec half_angle = hn::Atan2(d, hn::Mul(height, hn::Set(d, element.double_area)), denominator);
  const auto is_corner = hn::Eq(hn::Min(distance[0], hn::Min(distance[1], distance[2])), hn::Zero(d));

  std::array<Vec, 3> angles;
  for (int k = 0; k < 3; ++k) {
    Vec rim = hn::Zero(d);
    for (int m = 0; m < 3; ++m)
      rim = hn::MulAdd(hn::Set(d, element.edge_weights(k, m)), edge_integral[m], rim);
    const Vec basis_at_foot = dot(to_corner[(k + 1) % 3], broadcast(element.slopes[k]));
    angles[k] = hn::IfThenZeroElse(
        is_corner, hn::MulAdd(hn::Add(half_angle, half_angle), basis_at_foot, hn::Mul(height, rim)));
  }
  return angles;
}

/// Adds to `angles` [vertices, lanes] what each of a shell's basis functions subtends at `point`.
void integrate_shell(const Elements& elements, const Vec3& point, float* HWY_RESTRICT at_midpoints,
                     float* HWY_RESTRICT angles) {
  for (size_t edge = 0; edge < elements.midpoints.size(); ++edge)
    hn::Store(inverse_cube(broadcast(elements.midpoints[edge]) - point), d, at_midpoints + edge * lanes);

  for (size_t index = 0; index < elements.far.size(); ++index) {
    const FarElement& element = elements.far[index];
    std::array<Vec, 3> kernel;
    for (int k = 0; k < 3; ++k) kernel[k] = hn::Load(d, at_midpoints + element.edges[k] * lanes);
    const Vec height = hn::Sub(hn::Set(d, element.offset), dot(broadcast(element.scaled_normal), point));
    std::array<Vec, 3> shares;
    for (int k = 0; k < 3; ++k) shares[k] = hn::Mul(height, hn::Add(kernel[k], kernel[(k + 2) % 3]));

    const auto is_near =
        hn::Gt(hn::Max(kernel[0], hn::Max(kernel[1], kernel[2])), hn::Set(d, element.near_kernel));
    if (HWY_UNLIKELY(!hn::AllFalse(d, is_near))) shares = exact_angles(elements.near[index], point);
    for (int k = 0; k < 3; ++k) {
      float* target = angles + element.corners[k] * lanes;
      hn::Store(hn::Add(hn::Load(d, target), shares[k]), d, target);
    }
  }
}

/// A vertex's own flat triangles subtend nothing at it. They get what is missing from a half space.
void add_own_angles(const Elements& elements, Index first_vertex, float* angles) {
  const Index count = std::ssize(elements.neighbours);
  Vec total = hn::Zero(d);
  for (Index vertex = 0; vertex < count; ++vertex)
    total = hn::Add(total, hn::Load(d, angles + vertex * lanes));
  for (Index lane = 0; lane < std::min(lanes, count - first_vertex); ++lane) {
    const float missing = two_pi - hn::ExtractLane(total, lane);
    const auto& ring = elements.neighbours[first_vertex + lane];
    angles[(first_vertex + lane) * lanes + lane] += missing / 2;
    for (const int vertex : ring)
      angles[vertex * lanes + lane] += missing / static_cast<float>(2 * ring.size());
  }
}

/// The equations of `count` vertices of shell `own` from `first` on: as many columns of the transpose.
void assemble_columns(const TiledShells& shells, const std::vector<Elements>& elements, size_t own,
                      Index first, Index count, float* matrix) {
  const std::vector<Index> offsets = unknown_offsets(shells);
  const Index size = offsets.back();
  Index unknowns = 0;
  for (const TiledShell& shell : shells) unknowns += std::ssize(shell.mesh.vertices);
  const Vec deflation = hn::Set(d, 1 / static_cast<float>(unknowns));

  for (size_t other = 0; other < shells.size(); ++other) {
    const Index rows = shells[other].padded_size();
    const LargeBuffer at_midpoints(std::ssize(elements[other].midpoints) * lanes);
    const LargeBuffer angles(rows * lanes);
    const Vec factor = hn::Set(d, static_cast<float>(-shells[other].jump / (two_pi * shells[own].sum)));
    for (Index vertex = first; vertex < first + count; vertex += lanes) {
      angles.matrix(rows, lanes).setZero();
      integrate_shell(elements[other], load_points(shells[own].coordinates, vertex), at_midpoints.data(),
                      angles.data());
      if (other == own) add_own_angles(elements[own], vertex, angles.data());

      const auto real = hn::FirstN(d, std::max<Index>(0, std::ssize(shells[own].mesh.vertices) - vertex));
      const Index real_rows = std::ssize(shells[other].mesh.vertices);
      float* target = matrix + offsets[other] * size + offsets[own] + vertex;
      for (Index row = 0; row < rows; ++row) {
        const Vec entries =
            hn::IfThenElseZero(real, hn::MulAdd(factor, hn::Load(d, angles.data() + row * lanes), deflation));
        hn::Stream(row < real_rows ? entries : hn::Zero(d), d, target + row * size);
      }
    }
  }
  hwy::FlushStream();
}

}  // namespace
}  // namespace candle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace candle {

HWY_EXPORT(assemble_columns);

LargeBuffer assemble_transposed(const TiledShells& shells) {
  constexpr Index columns_per_task = 8 * tile_size;
  std::vector<Elements> elements(shells.size());
  parallel_for(std::ssize(shells), [&](Index shell) { elements[shell] = Elements(shells[shell].mesh); });
  std::vector<std::pair<size_t, Index>> tasks;
  for (size_t shell = 0; shell < shells.size(); ++shell) {
    for (Index first = 0; first < shells[shell].padded_size(); first += columns_per_task)
      tasks.emplace_back(shell, first);
  }
  const Index size = unknown_offsets(shells).back();
  LargeBuffer matrix(size * size);
  // Every task writes to every page. Met there first, a page would be cleared by each thread at once.
  constexpr Index rows_per_touch = 512;
  parallel_for(divide_up(size, rows_per_touch), [&](Index task) {
    const Index first = task * rows_per_touch;
    matrix.matrix(size, size).col(0).segment(first, std::min(rows_per_touch, size - first)).setZero();
  });
  parallel_for(std::ssize(tasks), [&](Index task) {
    const auto [shell, first] = tasks[task];
    HWY_DYNAMIC_DISPATCH(assemble_columns)(shells, elements, shell, first,
                                           std::min(columns_per_task, shells[shell].padded_size() - first),
                                           matrix.data());
  });
  matrix.matrix(size, size).diagonal().array() += 1;
  return matrix;
}

}  // namespace candle
#endif
