#include "coregistration.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

#include "candle/geometry/fitting.hpp"
#include "candle/signal/channel_names.hpp"
#include "standard_caps.hpp"

namespace candle {
namespace {

constexpr double scalp_error = 2 * millimetre;
constexpr double landmark_error = 5 * millimetre;
constexpr double worst_landmark_fit = 25 * millimetre;

/// Points of the table, and where they belong on the head.
struct Landmarks {
  Points from;
  Points to;
};

Points fiducials_of(const ElectrodeTable& table) {
  Points points;
  for (const auto& point : table.fiducials)
    if (point) points.push_back(*point);
  return points;
}

/// Empty unless most electrodes have standard names; in numbered caps, C3 or F4 mean something else.
Landmarks named_landmarks(const ElectrodeTable& table, const ElectrodeTable& standard) {
  Landmarks landmarks;
  for (size_t i = 0; const auto& match : match_electrodes(table.names, standard.names)) {
    const Point& position = table.positions[i++];
    if (!match) continue;
    landmarks.from.push_back(position);
    landmarks.to.push_back(standard.positions[*match]);
  }
  return landmarks.from.size() >= std::max<size_t>(4, table.names.size() / 2) ? landmarks : Landmarks();
}

bool lies_on_sphere(const Points& positions) {
  if (positions.size() < 8) return false;
  const Sphere sphere = fit_sphere(positions);
  return ((as_columns(positions).colwise() - sphere.centre).colwise().norm().array() / sphere.radius - 1)
             .abs()
             .maxCoeff() < 0.01;
}

/// The better of the two fits, with and without mirroring.
Eigen::Affine3d fit_landmarks(const Landmarks& landmarks, bool may_mirror) {
  const Eigen::Affine3d mirror(Eigen::Scaling(-1.0, 1.0, 1.0));
  const Eigen::Affine3d plain = fit_similarity(landmarks.from, landmarks.to);
  const Eigen::Affine3d mirrored = fit_similarity(transformed(landmarks.from, mirror), landmarks.to) * mirror;
  const auto error = [&](const Eigen::Affine3d& map) {
    return rms_distance(transformed(landmarks.from, map), landmarks.to);
  };
  return may_mirror && error(mirrored) < error(plain) / 2 ? mirrored : plain;
}

using Step = Eigen::Matrix<double, 9, 1>;  // a shift, a turn, and a stretch along each axis

/// How a step changes a point's coordinate along `direction`.
Step gradient(const Point& point, const Point& direction, bool keep_shape) {
  Step slope;
  slope << direction, point.cross(direction), point.cwiseProduct(direction);
  if (keep_shape) slope.tail<3>().setConstant(point.dot(direction));
  return slope;
}

/// Gauss-Newton on the heights above the scalp. A head is nearly a sphere, so the landmarks must hold the
/// turn.
Eigen::Affine3d refine(Eigen::Affine3d map, const Points& points, const Landmarks& landmarks,
                       double landmark_weight, const SurfaceSearch& scalp, bool keep_shape) {
  constexpr int rounds = 20;
  constexpr double damping = 1e-3;
  for (int round = 0; round < rounds; ++round) {
    Eigen::Matrix<double, 9, 9> normal = Step::Constant(damping).asDiagonal();
    Step right = Step::Zero();
    const auto observe = [&](const Point& point, const Point& direction, double error, double weight) {
      const Step slope = gradient(point, direction, keep_shape);
      normal += weight * slope * slope.transpose();
      right -= weight * error * slope;
    };
    for (const Point& point : transformed(points, map)) {
      // Cauchy weights: an electrode on the cheek has no scalp under it.
      const SurfacePoint closest = scalp.closest(point);
      observe(point, closest.normal, closest.height,
              1 / (scalp_error * scalp_error + closest.height * closest.height / 4));
    }
    for (size_t i = 0; i < landmarks.from.size(); ++i)
      for (int axis = 0; axis < 3; ++axis)
        observe(map * landmarks.from[i], Point::Unit(axis), (map * landmarks.from[i] - landmarks.to[i])[axis],
                landmark_weight / (landmark_error * landmark_error));
    const Step step = normal.ldlt().solve(right);
    const Point turn = step.segment<3>(3);
    const Point stretch = keep_shape ? Point::Constant(step.tail<3>().sum()) : Point(step.tail<3>());
    map = Eigen::Translation3d(step.head<3>()) * Eigen::AngleAxisd(turn.norm(), turn.normalized()) *
          Eigen::Scaling(Point(Point::Ones() + stretch)) * map;
  }
  return map;
}

}  // namespace

std::optional<double> length_unit(const Points& positions) {
  for (const double unit : {1.0, 1e-2, 1e-3})
    if (is_head_sized(spread(positions) * unit)) return unit;
  return std::nullopt;
}

Eigen::Affine3d head_axes(const ElectrodeTable& table) {
  if (!table.has_fiducials()) return Eigen::Affine3d::Identity();
  const Points fiducials = fiducials_of(table);
  const Point x = (fiducials[2] - fiducials[0]).normalized();
  const Point origin = fiducials[0] + x.dot(fiducials[1] - fiducials[0]) * x;
  const Point y = (fiducials[1] - origin).normalized();
  Eigen::Affine3d to_file = Eigen::Affine3d::Identity();
  to_file.affine() << x, y, x.cross(y), origin;
  return to_file.inverse();
}

ElectrodeTable landmarks_for(const ElectrodeTable& table, const ElectrodeTable& standard,
                             const SurfaceSearch& scalp, bool on_head_axes, Names& notes) {
  if (table.has_fiducials() || !named_landmarks(table, standard).from.empty()) return standard;
  ElectrodeTable best = standard;
  double least_misfit = worst_landmark_fit / 2;
  for (const std::string& name : standard_cap_names()) {
    ElectrodeTable cap = read_standard_cap(name);
    if (!cap.has_fiducials() || named_landmarks(table, cap).from.empty()) continue;
    Names unused;
    cap.positions = transformed(cap.positions, coregister(cap, standard, scalp, false, name, unused));
    const Landmarks landmarks = named_landmarks(table, cap);
    const double misfit =
        rms_distance(transformed(landmarks.from, fit_landmarks(landmarks, true)), landmarks.to);
    if (misfit < least_misfit) std::tie(best, least_misfit) = std::pair(cap, misfit);
  }
  if (!on_head_axes || best.names != standard.names || table.positions.size() < 8) return best;

  notes.emplace_back("The positions have neither fiducials nor known names, so their own axes were trusted.");
  const Point centre = fit_sphere(table.positions).centre;
  const Sphere head = fit_sphere(standard.positions);
  const Eigen::Matrix3d turn = head_axes(standard).linear().transpose();
  best = table;
  for (Point& position : best.positions)
    position = scalp.closest(head.centre + head.radius * turn * (position - centre).normalized()).position;
  return best;
}

Eigen::Affine3d coregister(const ElectrodeTable& table, const ElectrodeTable& standard,
                           const SurfaceSearch& scalp, bool is_own, const Path& source, Names& notes) {
  const bool measured_here = is_own && !lies_on_sphere(table.positions);
  const Landmarks named = named_landmarks(table, standard);
  const bool by_name = !named.from.empty() && !(measured_here && table.has_fiducials());
  if (!by_name && !table.has_fiducials())
    throw InputError(source,
                     "has neither fiducials (LPA, NAS, RPA) nor standard electrode names, so its axes are "
                     "unknown; add them or give --trans");
  const Landmarks landmarks =
      by_name ? named : Landmarks{.from = fiducials_of(table), .to = fiducials_of(standard)};

  // Three fiducials cannot tell a mirrored file from a plain one; names can, and so can electrodes below the
  // ears.
  const Eigen::Affine3d mirror(Eigen::Scaling(-1.0, 1.0, 1.0));
  const bool upside_down = table.has_fiducials() && !table.positions.empty() &&
                           (head_axes(table) * centroid(table.positions)).z() < 0;
  const Eigen::Affine3d start =
      !by_name && upside_down ? fit_similarity(transformed(landmarks.from, mirror), landmarks.to) * mirror
                              : fit_landmarks(landmarks, by_name);
  const double misfit = rms_distance(transformed(landmarks.from, start), landmarks.to);
  if (!(misfit < worst_landmark_fit))
    throw InputError(source, "its {} are {:.0f} mm from where they belong on any head",
                     by_name ? "electrodes" : "fiducials", misfit / millimetre);
  if (start.linear().determinant() < 0)
    notes.emplace_back("The electrode file's axes are left-handed; they were mirrored.");

  Points on_scalp = table.positions;
  on_scalp.insert(on_scalp.end(), table.head_shape.begin(), table.head_shape.end());
  // A real cap is off its standard place as a whole, so all its names together count as much as three
  // fiducials.
  const double weight = measured_here ? 3 / static_cast<double>(landmarks.from.size()) : 1;
  const Eigen::Affine3d map = refine(start, on_scalp, landmarks, weight, scalp, measured_here);
  notes.push_back(fmt::format(
      "Fitted the electrodes to the scalp from {}, which end {:.1f} mm (RMS) from their expected places.",
      by_name ? "their names" : "the fiducials",
      rms_distance(transformed(landmarks.from, map), landmarks.to) / millimetre));
  return map;
}

}  // namespace candle
