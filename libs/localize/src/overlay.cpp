#include <algorithm>

#include "candle/geometry/mni152.hpp"
#include "candle/geometry/point_search.hpp"
#include "candle/head/mask.hpp"
#include "result.hpp"

namespace candle {
namespace {

std::string frame_by_name(const Path& file) {
  const std::string name = lower_case(file.filename().string());
  if (name.contains("space-mni")) return "mni";
  return name.contains("space-surface") ? "surface" : "scanner";
}

Points read_contacts(const Head& head, const Path& file, const std::string& frame) {
  constexpr double farthest_median = 25 * millimetre;
  Points points = read_electrodes(file).positions;
  Eigen::Affine3d to_surface = Eigen::Affine3d::Identity();
  if (frame != "surface" && !head.is_template) {
    if (frame == "mni" ? !head.placement.to_mni : !head.placement.to_scanner)
      throw InputError(file, "is in {} coordinates, which this head lacks; see --contacts-frame", frame);
    to_surface = frame == "mni" ? head.placement.to_mni->inverse().affine
                                : head.placement.to_scanner->inverse().affine;
  }
  if (frame == "mni") to_surface = to_surface * mni305_to_mni152().inverse();
  points = transformed(
      points, to_surface * Eigen::Scaling(as_columns(points).cwiseAbs().maxCoeff() < 0.3 ? 1 : millimetre));
  const Points& cortex = head.cortex.mesh.vertices;
  const PointSearch search(cortex);
  const auto is_far = [&](const Point& point) {
    return (cortex[search.nearest(point)] - point).norm() > farthest_median;
  };
  if (2 * std::ranges::count_if(points, is_far) > std::ssize(points))
    throw InputError(file, "most of its contacts lie over 25 mm from the cortex; see --contacts-frame");
  return points;
}

}  // namespace

Overlay read_overlay(const Head& head, const LocalizeOptions& options) {
  Overlay overlay;
  if (!options.resection.empty()) overlay.resection = vertices_in_mask(head, options.resection);
  if (!options.contacts.empty())
    overlay.contacts = read_contacts(
        head, options.contacts,
        options.contacts_frame.empty() ? frame_by_name(options.contacts) : options.contacts_frame);
  return overlay;
}

}  // namespace candle
