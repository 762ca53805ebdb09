#include "cortex_files.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "candle/core/matrix.hpp"
#include "candle/core/threads.hpp"
#include "candle/geometry/fitting.hpp"

namespace candle {
namespace {

Points template_cortex() {
  const Path folder = template_folder() / "surf";
  return joined(read_surface(folder / "lh.white").mesh, read_surface(folder / "rh.white").mesh).vertices;
}

/// Brainstorm, CTF and EEGLAB put the nose along +x. A brain fits the template worse in any but its true
/// direction.
Eigen::Affine3d turn_to_ras(const Points& cortex, const Points& standard) {
  const auto turn = [](Index quarters) {
    return Eigen::Affine3d(Eigen::Matrix3d(
        Eigen::AngleAxisd(static_cast<double>(quarters) * std::numbers::pi / 2, Point::UnitZ())
            .matrix()
            .array()
            .round()));
  };
  Eigen::Array4d misfit;
  parallel_for(4, [&](Index quarters) {
    misfit[quarters] = align_clouds(standard, transformed(cortex, turn(quarters))).misfit;
  });
  misfit[0] *= 0.95;  // a shape with no front, such as a phantom, stays as it is
  Index best = 0;
  misfit.minCoeff(&best);
  return turn(best);
}

/// Each connected piece goes to the side that its middle is on. A single piece is cut at the midline.
std::vector<bool> left_vertices_of(const Mesh& mesh, const Eigen::Affine3d& to_template) {
  const std::vector<int> piece = connected_pieces(mesh);
  const int pieces = std::ranges::max(piece) + 1;
  std::vector<double> sideways(pieces == 1 ? piece.size() : pieces);
  for (size_t vertex = 0; vertex < piece.size(); ++vertex)
    sideways[pieces == 1 ? vertex : piece[vertex]] += (to_template * mesh.vertices[vertex]).x();
  std::vector<bool> left(piece.size());
  for (size_t vertex = 0; vertex < piece.size(); ++vertex)
    left[vertex] = sideways[pieces == 1 ? vertex : piece[vertex]] < 0;
  return left;
}

void put_left_first(Subject& subject) {
  Mesh& mesh = subject.cortex.mesh;
  const std::vector<bool> left = left_vertices_of(mesh, subject.from_template.inverse());
  std::vector<int> order(left.size());
  std::ranges::iota(order, 0);
  subject.cortex.left_vertices = static_cast<int>(
      std::ranges::stable_partition(order, [&](int vertex) { return left[vertex]; }).begin() - order.begin());
  if (!std::ranges::is_sorted(order))
    subject.notes.emplace_back("Renumbered the cortex so that the left hemisphere comes first.");
  mesh = reordered(mesh, order);
  if (const Points sphere = subject.sphere; !sphere.empty())
    for (size_t vertex = 0; vertex < order.size(); ++vertex) subject.sphere[vertex] = sphere[order[vertex]];
  std::ranges::stable_partition(
      mesh.triangles, [&](const Triangle& triangle) { return triangle[0] < subject.cortex.left_vertices; });
}

}  // namespace

void adopt_cortex(Subject& subject, std::vector<SurfaceFile> surfaces, bool axes_are_ras) {
  parallel_for(std::ssize(surfaces), [&](Index index) { orient_outward(surfaces[index].mesh); });
  subject.placement.to_scanner = surfaces[0].to_scanner;
  subject.cortex.left_vertices = static_cast<int>(surfaces[0].mesh.vertices.size());
  Mesh& mesh = subject.cortex.mesh;
  for (SurfaceFile& surface : surfaces) {
    mesh = mesh.vertices.empty() ? std::move(surface.mesh) : joined(std::move(mesh), surface.mesh);
    subject.sphere.insert(subject.sphere.end(), surface.sphere.begin(), surface.sphere.end());
  }
  if (subject.sphere.size() != mesh.vertices.size()) subject.sphere.clear();
  if (subject.is_template) return;

  const Points standard = template_cortex();
  if (!axes_are_ras) subject.from_files = turn_to_ras(mesh.vertices, standard);
  if (!subject.from_files.linear().isIdentity()) {
    mesh.vertices = transformed(std::move(mesh.vertices), subject.from_files);
    subject.notes.emplace_back("Turned the surfaces about z so that the nose is along +y.");
  }
  subject.from_template = align_clouds(standard, mesh.vertices).map;
  if (surfaces.size() == 1) put_left_first(subject);
}

}  // namespace candle
