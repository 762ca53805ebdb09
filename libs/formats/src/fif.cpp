#include "candle/formats/fif.hpp"

#include <algorithm>
#include <functional>

#include "fif_records.hpp"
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
  const auto affine =
      fif::find_transform(contents, contents.root(), fif::coordinates::head, fif::coordinates::mri);
  if (!affine) throw InputError(file, "holds no transform between head and MRI coordinates");
  return {*affine};
}

FifSensors read_fif_sensors(const Path& file) {
  const fif::File contents(file);
  const auto blocks = contents.root().all_blocks(fif::block::measurement_info);
  return fif::read_sensors(contents, blocks.empty() ? contents.root() : *blocks.front());
}

bool has_fif_extension(const Path& file) {
  return file.string().ends_with(".fif") || file.string().ends_with(".fif.gz");
}

}  // namespace candle
