#include "candle/formats/fif.hpp"

#include <algorithm>
#include <functional>

#include "fif_tree.hpp"
#include "mesh_from_arrays.hpp"

namespace candle {

std::vector<Mesh> read_fif_surfaces(const Path& file) {
  const fif::File contents(file);
  auto blocks = contents.root().all_blocks(fif::block::bem_surface);
  if (blocks.empty()) throw InputError(file, "holds no BEM surface");
  // The ids run from 1 for the inner skull to 4 for the scalp.
  std::ranges::sort(blocks, std::greater(),
                    [&](const auto* block) { return contents.integer(*block, fif::tag::surface_id); });
  std::vector<Mesh> surfaces;
  surfaces.reserve(blocks.size());
  for (const fif::Block* block : blocks)
    surfaces.push_back(mesh_from_arrays(contents.numbers(*block, fif::tag::surface_nodes), 1,
                                        contents.numbers(*block, fif::tag::surface_triangles), file, 1));
  return surfaces;
}

Transform<frame::Head, frame::Surface> read_fif_transform(const Path& file) {
  const fif::File contents(file);
  for (const fif::Tag& tag : contents.root().all_tags(fif::tag::coord_trans)) {
    auto reader = contents.reader(tag);
    const auto frames = reader.read_array<int>(2);
    const auto values = reader.read_array<float>(12);
    Eigen::Affine3d affine = Eigen::Affine3d::Identity();
    affine.linear() = Eigen::Matrix3f::Map(values.data()).transpose().cast<double>();
    affine.translation() = Eigen::Vector3f::Map(&values[9]).cast<double>();
    if (!affine.matrix().allFinite()) throw InputError(file, "is cut short or damaged");
    if (frames[0] == fif::coordinates::head && frames[1] == fif::coordinates::mri) return {affine};
    if (frames[0] == fif::coordinates::mri && frames[1] == fif::coordinates::head) return {affine.inverse()};
  }
  throw InputError(file, "holds no transform between head and MRI coordinates");
}

}  // namespace candle
