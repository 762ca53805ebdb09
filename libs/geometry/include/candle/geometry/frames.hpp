#pragma once

#include <Eigen/Geometry>
#include <vector>

namespace candle {

/// Lengths are in metres everywhere; readers and writers convert.
using Point = Eigen::Vector3d;
using Points = std::vector<Point>;

inline constexpr double millimetre = 1e-3;

namespace frame {
struct Surface;  ///< FreeSurfer's surface RAS, in which every mesh and every placed sensor lies
struct Scanner;  ///< the T1's scanner RAS
struct Mni;      ///< MNI305, which is fsaverage's surface frame
struct Head;     ///< x through the ears, y through the nasion
}  // namespace frame

/// An affine map that only composes with maps of matching frames.
template <class From, class To>
struct Transform {
  Eigen::Affine3d affine = Eigen::Affine3d::Identity();

  [[nodiscard]] Point operator()(const Point& point) const { return affine * point; }
  [[nodiscard]] Transform<To, From> inverse() const { return {affine.inverse()}; }

  template <class Next>
  [[nodiscard]] Transform<From, Next> then(const Transform<To, Next>& next) const {
    return {next.affine * affine};
  }
};

inline Points transformed(Points points, const Eigen::Affine3d& affine) {
  for (Point& point : points) point = affine * point;
  return points;
}

/// The points as the columns of a matrix.
inline Eigen::Map<const Eigen::Matrix3Xd> as_columns(const Points& points) {
  return {reinterpret_cast<const double*>(points.data()), 3, std::ssize(points)};
}

inline Eigen::AlignedBox3d bounding_box(const Points& points) {
  Eigen::AlignedBox3d box;
  for (const Point& point : points) box.extend(point);
  return box;
}

inline Point centroid(const Points& points) { return as_columns(points).rowwise().mean(); }

}  // namespace candle
