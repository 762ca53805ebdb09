#include <algorithm>
#include <cmath>

#include "candle/signal/spherical_spline.hpp"
#include "view_parts.hpp"

namespace candle {

ScalpMap::ScalpMap(const Head& head, const std::string& sensor_type) : rectified(sensor_type == "grad") {
  using Kind = std::tuple<const char*, const char*, float>;
  std::tie(title, unit, scale) = sensor_type == "eeg" ? Kind("EEG", "µV", 1e6F)
                                 : rectified          ? Kind("Gradiometers", "fT/cm", 1e13F)
                                                      : Kind("Magnetometers", "fT", 1e15F);
  const Point centre = centroid(head.cortex.mesh.vertices);
  const Eigen::Matrix3d to_head = head.sensors.from_head.affine.linear().transpose();
  Points directions;
  for (int row = 0; const std::string& type : head.sensors.types()) {
    if (type == sensor_type) {
      rows.push_back(row);
      directions.emplace_back((to_head * (head.sensors.positions[row] - centre)).normalized());
    }
    ++row;
  }

  // Azimuthal equidistant: the distance from the middle is the angle from the vertex.
  const double rim =
      std::max(1.6, 1.04 * std::acos(std::clamp(as_columns(directions).row(2).minCoeff(), -1.0, 1.0)));
  places.resize(2, std::ssize(rows));
  for (Index index = 0; const Point& direction : directions)
    places.col(index++) =
        (direction.head<2>().normalized() * std::acos(std::min(direction.z(), 1.0)) / rim).cast<float>();
  Points grid;
  for (int cell = 0; cell < side * side; ++cell) {
    const Eigen::Vector2d place =
        Eigen::Vector2i(2 * (cell % side) - side + 1, side - 1 - 2 * (cell / side)).cast<double>() /
        (side - 1);
    const double angle = rim * place.norm();
    grid.emplace_back(std::sin(angle) * place.x() / place.norm(), std::sin(angle) * place.y() / place.norm(),
                      std::cos(angle));
  }
  to_grid = spherical_spline(directions, grid);
}

}  // namespace candle
