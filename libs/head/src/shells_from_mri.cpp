#include "candle/head/shells_from_mri.hpp"

#include "brain_envelope.hpp"
#include "candle/core/quantile.hpp"
#include "candle/core/threads.hpp"
#include "candle/geometry/remesh.hpp"
#include "candle/geometry/surface_search.hpp"
#include "ray_fan.hpp"
#include "t1_alignment.hpp"

namespace candle {
namespace {

constexpr double step = 0.5 * millimetre;
constexpr double meninges =
    3 * millimetre;  // fluid and bone are both dark, so this is the watershed's convention
constexpr double thinnest_skull = 2.5 * millimetre;
constexpr double thickest_skull = 14 * millimetre;
constexpr double thinnest_scalp = 3 * millimetre;

void check_alignment(const NormalisedT1& t1, const Mesh& cortex, const Path& source, Names& notes) {
  const double share = share_astray(t1, cortex);
  if (share > most_astray)
    throw InputError(source,
                     "is not aligned with the cortex, or is not T1-weighted: {:.0f}% of the gyri lie in "
                     "something other than brain",
                     100 * share);
  if (share > most_astray / 3)
    notes.push_back(fmt::format("{:.0f}% of the gyri lie off the T1's brain; check that the two are aligned.",
                                100 * share));
}

/// The box of the voxels that lie inside an envelope.
Eigen::AlignedBox3d inside_of(const Volume& envelope) {
  Eigen::AlignedBox3d box;
  for (int k = 0; k < envelope.size[2]; ++k)
    for (int j = 0; j < envelope.size[1]; ++j)
      for (int i = 0; i < envelope.size[0]; ++i)
        if (envelope.values[envelope.offset(i, j, k)] < 0) box.extend(envelope.to_world * Point(i, j, k));
  return box;
}

RayValues find_inner_skull(const RayFan& fan, const Volume& envelope) {
  const Eigen::Affine3d to_voxels = envelope.to_world.inverse();
  const double farthest = (envelope.to_world.linear() * envelope.size.cast<double>().matrix()).norm() / 2;
  const RayValues crossings = fan.map([&](Index ray) {
    double distance = farthest;
    while (distance > step) {
      const Point voxel = to_voxels * fan.at(ray, distance - step / 2);
      if (envelope.holds(voxel) && envelope.interpolate(voxel) < meninges) break;
      distance -= step;
    }
    return distance;
  });
  return fan.blurred(crossings, 3);
}

/// The outermost stretch of tissue that is too long to be noise, or else `start`.
double skin_on_ray(const NormalisedT1& t1, const RayFan& fan, Index ray, double start, double farthest) {
  constexpr int least_steps = 5;
  int run = 0;
  for (auto steps = static_cast<int>((farthest - start) / step); steps > 0; --steps) {
    run = t1.at(fan.at(ray, start + steps * step)) > darkest_skin ? run + 1 : 0;
    if (run == least_steps) return start + (steps + least_steps - 0.5) * step;
  }
  return start;
}

RayValues find_scalp(const NormalisedT1& t1, const RayFan& fan, const RayValues& inner, const Path& source,
                     Names& notes) {
  // The watershed's sphere of 1.8 brain radii holds the face and ends in the neck.
  const double farthest = std::max(1.8 * inner.mean(), inner.maxCoeff() + 2 * thickest_skull);
  RayValues skin = fan.map([&](Index ray) { return skin_on_ray(t1, fan, ray, inner[ray], farthest); });
  const double usual_depth = median(RayValues(skin - inner));
  if (usual_depth < thinnest_skull + thinnest_layer)
    throw InputError(source, "shows no scalp around the brain; it must not be skull-stripped");

  const RayValues unseen = fan.map([&](Index ray) {
    const bool cut = !t1.covers(fan.at(ray, skin[ray] + 4 * step));
    return skin[ray] - inner[ray] < (cut ? usual_depth : thinnest_skull) ? 1.0 : 0.0;
  });
  skin = (unseen > 0).select(inner + usual_depth, skin);
  if (unseen.mean() > 0.01)
    notes.push_back(fmt::format(
        "The T1 does not show {:.0f}% of the scalp, which was put {:.0f} mm from the inner skull.",
        100 * unseen.mean(), usual_depth / millimetre));

  // Closing fills ear canals, nostrils and what defacing lays open; opening takes off ears and stray signal.
  // Both flatten a smooth head a little too, so only large changes are kept.
  constexpr int rings = 3;
  constexpr double least_flaw = 3 * millimetre;
  for (const double first : {1.0, 0.0}) {
    const RayValues mended = fan.rank_filtered(fan.rank_filtered(skin, first, rings), 1 - first, rings);
    skin = ((mended - skin).abs() > least_flaw).select(mended, skin);
  }
  return fan.blurred(fan.rank_filtered(skin, 0.5, 1), 2);
}

/// How far along a profile, sampled every `step` up to the skin, dark bone gives way to tissue that stays
/// bright; the outer table ends the marrow's brightness too soon. Nothing if there is no clear edge.
std::optional<double> bone_edge(const Eigen::ArrayXf& profile, double farthest) {
  constexpr Index half_edge = 3;
  constexpr Index lasting = 10;
  constexpr float least_contrast = 0.15F;
  float best = least_contrast;
  std::optional<double> edge;
  for (Index dark = 0; dark + 2 * half_edge < profile.size() && (dark + half_edge) * step <= farthest;
       ++dark) {
    const Index beyond = dark + 2 * half_edge;
    const float bright = profile.segment(beyond, std::min(lasting, profile.size() - beyond)).minCoeff();
    // Relative, so that bone against muscle outranks muscle against fat.
    const float contrast = (bright - profile[dark]) / (bright + std::max(profile[dark], 0.0F) + darkest_skin);
    if (!(contrast > best) || bright < darkest_skin) continue;
    best = contrast;
    Index halfway = beyond;
    while (profile[halfway - 1] > (profile[dark] + bright) / 2) --halfway;
    edge = (halfway - 0.5) * step;
  }
  return edge;
}

RayValues find_outer_skull(const NormalisedT1& t1, const RayFan& fan, const RayValues& inner,
                           const RayValues& scalp) {
  constexpr double usual_skull = 5 * millimetre;
  const Points normals = vertex_normals(fan.surface(inner));
  const RayValues slant =
      fan.map([&](Index ray) { return std::max(0.5, normals[ray].dot(fan.direction(ray))); });
  const RayValues found = fan.map([&](Index ray) {
    const double room = (scalp[ray] - inner[ray]) * slant[ray] - thinnest_layer;
    // From the brain on, because thin bone may lie wholly within the allowance for the meninges.
    const Point brain = fan.at(ray, inner[ray]) - meninges * normals[ray];
    Eigen::ArrayXf profile(static_cast<Index>((meninges + std::clamp(room, 0.0, 2 * thickest_skull)) / step));
    for (Index i = 0; i < profile.size(); ++i) profile[i] = t1.at(brain + i * step * normals[ray]);
    const auto edge = bone_edge(profile, meninges + thickest_skull);
    return edge ? *edge - meninges : std::min(usual_skull, room / 2);
  });
  const RayValues thickness = fan.blurred(fan.rank_filtered(found, 0.5, 4), 6) / slant;
  return inner + thickness.min(scalp - inner - thinnest_scalp / slant).max(thinnest_skull / slant);
}

/// Moves a surface out along its rays until it is `margin` clear of `below`.
RayValues clear_of(const Mesh& below, double margin, const RayFan& fan, const RayValues& distances) {
  const SurfaceSearch search(below);
  return fan.map([&](Index ray) {
    double distance = distances[ray];
    while (true) {
      const double lacking = margin - search.closest(fan.at(ray, distance)).height;
      if (!(lacking > step / 4)) return distance;
      distance += lacking;
    }
  });
}

/// Rays meet the base of the skull at a slant, so the vertices are evened out along the surface.
Mesh even_mesh(const Mesh& fine, int subdivisions, const Path& source) {
  std::optional<Mesh> mesh = remeshed(fine, subdivisions);
  if (!mesh) throw InputError(source, "shows nothing in the shape of a head around the cortex");
  const SurfaceSearch search(fine);
  for (int round = 0; round < 2; ++round) {
    smooth(*mesh, 5);
    parallel_for(std::ssize(mesh->vertices), [&](Index vertex) {
      mesh->vertices[vertex] = search.closest(mesh->vertices[vertex]).position;
    });
  }
  if (!smooth_folds(*mesh)) throw InputError(source, "gives a shell that is folded over on itself");
  return std::move(*mesh);
}

}  // namespace

Shells shells_from_mri(const Volume& t1, const Mesh& cortex, const Volume* labels, int subdivisions,
                       const Path& source, Names& notes) {
  const double length = bounding_box(cortex.vertices).sizes().maxCoeff();
  if (length < 50 * millimetre || length > 300 * millimetre)
    throw InputError(source, "cannot be matched with a cortex that is {:.3g} mm long", length / millimetre);
  const NormalisedT1 image(t1, cortex, source);
  check_alignment(image, cortex, source, notes);
  const Volume envelope = brain_envelope(image, cortex, labels, notes);

  const RayFan fan(inside_of(envelope));
  const RayValues inner = find_inner_skull(fan, envelope);
  const RayValues skin = find_scalp(image, fan, inner, source, notes);
  const Mesh inner_skull = fan.surface(inner);
  const Mesh outer_skull =
      fan.surface(clear_of(inner_skull, thinnest_skull, fan, find_outer_skull(image, fan, inner, skin)));
  const Mesh scalp = fan.surface(clear_of(outer_skull, thinnest_scalp, fan, skin));

  Shells shells{.scalp = even_mesh(scalp, subdivisions, source),
                .outer_skull = even_mesh(outer_skull, subdivisions, source),
                .inner_skull = even_mesh(inner_skull, subdivisions, source)};
  notes.push_back(fmt::format("Made the shells from {}.", source.filename().string()));
  separate_shells(shells, source, notes);
  return shells;
}

}  // namespace candle
