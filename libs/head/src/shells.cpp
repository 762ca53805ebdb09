#include "candle/head/shells.hpp"

#include <algorithm>

#include "candle/core/matrix.hpp"
#include "candle/core/threads.hpp"
#include "candle/geometry/icosphere.hpp"
#include "candle/geometry/remesh.hpp"
#include "candle/geometry/surface_search.hpp"

namespace candle {
namespace {

enum class Side : int8_t { inside = -1, outside = 1 };

/// Moves each vertex that is not at least `margin` on the given side of `other` to there. Returns how many
/// moved.
int keep_on_side(Mesh& mesh, Side side, const Mesh& other, double margin) {
  const SurfaceSearch search(other);
  const auto sign = static_cast<double>(side);
  const Points before = mesh.vertices;
  parallel_for(std::ssize(before), [&](Index vertex) {
    const SurfacePoint closest = search.closest(before[vertex]);
    if (sign * closest.height < 0.9 * margin)
      mesh.vertices[vertex] = closest.position + sign * margin * closest.normal;
  });
  return static_cast<int>(
      (as_columns(mesh.vertices).array() != as_columns(before).array()).colwise().any().count());
}

void account_for_repair(const Mesh& before, const Mesh& after, const std::string& name, const char* reason,
                        const Path& source, Names& notes) {
  int count = 0;
  double farthest = 0;
  for (size_t vertex = 0; vertex < before.vertices.size(); ++vertex) {
    const double moved = (after.vertices[vertex] - before.vertices[vertex]).norm();
    count += moved > 0 ? 1 : 0;
    farthest = std::max(farthest, moved);
  }
  if (farthest > largest_repair)
    throw InputError(source,
                     "{} vertices of {} would have to move by up to {:.1f} mm {}; the limit is {:.0f} mm",
                     count, name, farthest / millimetre, reason, largest_repair / millimetre);
  if (count > 0)
    notes.push_back(fmt::format("Moved {} vertices of {} by up to {:.1f} mm {}.", count, name,
                                farthest / millimetre, reason));
}

}  // namespace

Mesh prepare_shell(Mesh mesh, int subdivisions, const Path& source, Names& notes) {
  if (const auto place = find_open_edge(mesh))
    throw InputError(source, "has a hole or a torn edge near ({:.0f}, {:.0f}, {:.0f}) mm",
                     place->x() / millimetre, place->y() / millimetre, place->z() / millimetre);
  orient_outward(mesh);
  const int wanted = icosphere_vertex_count(subdivisions);
  while (std::ssize(mesh.vertices) > 2L * wanted) {
    auto coarser = undo_subdivision(mesh);
    if (!coarser) break;
    mesh = std::move(*coarser);
  }
  const bool right_size = std::abs(std::ssize(mesh.vertices) - wanted) <= wanted / 4;
  const bool sound = mesh.vertices.size() == mesh.triangles.size() / 2 + 2 &&
                     std::ranges::all_of(mesh.triangles, [&](const Triangle& triangle) {
                       return mesh.vector_area(triangle).norm() > 1e-8;
                     });
  if (!right_size || !sound) {
    auto fresh = remeshed(mesh, subdivisions);
    if (!fresh) throw InputError(source, "does not enclose its own centre, so it is no shell of a head");
    notes.push_back(fmt::format("Remeshed {} from {} to {} vertices.", source.filename().string(),
                                mesh.vertices.size(), wanted));
    mesh = std::move(*fresh);
  }
  const Mesh folded = mesh;
  if (!smooth_folds(mesh)) throw InputError(source, "is folded over on itself beyond repair");
  account_for_repair(folded, mesh, source.filename().string(), "to smooth out folds", source, notes);
  return mesh;
}

void separate_shells(Shells& shells, const Path& source, Names& notes) {
  constexpr int most_rounds = 10;
  const Shells before = shells;
  auto& [scalp, outer, inner] = shells;
  // The outer skull gives way first: an MRI shows it worst.
  bool settled = false;
  for (int round = 0; round < most_rounds && !settled; ++round) {
    settled = keep_on_side(outer, Side::outside, inner, thinnest_layer) +
                  keep_on_side(outer, Side::inside, scalp, thinnest_layer) ==
              0;
    settled &= keep_on_side(inner, Side::inside, outer, thinnest_layer) +
                   keep_on_side(scalp, Side::outside, outer, thinnest_layer) ==
               0;
  }
  const char* reason = "so that the shells do not touch or cross";
  account_for_repair(before.outer_skull, outer, "the outer skull", reason, source, notes);
  account_for_repair(before.inner_skull, inner, "the inner skull", reason, source, notes);
  account_for_repair(before.scalp, scalp, "the scalp", reason, source, notes);
  if (!settled) throw InputError(source, "the shells cross in a way that cannot be repaired");
}

}  // namespace candle
