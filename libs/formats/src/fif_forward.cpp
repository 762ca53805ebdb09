#include "candle/formats/fif_forward.hpp"

#include "fif_records.hpp"
#include "mesh_from_arrays.hpp"

namespace candle {
namespace {

const fif::Block& first_block(const fif::File& file, const fif::Block& parent, int kind) {
  const auto blocks = parent.all_blocks(kind);
  if (blocks.empty()) throw InputError(file.path(), "is not a forward solution: it lacks FIF block {}", kind);
  return *blocks.front();
}

/// What takes a block's coordinates to the surface frame.
Eigen::Affine3d to_surface(const fif::File& file, const fif::Block& block, const FifForward& forward) {
  return file.integer(block, fif::tag::coordinate_frame) == fif::coordinates::head
             ? forward.from_head.affine
             : Eigen::Affine3d::Identity();
}

void read_source_space(const fif::File& file, const fif::Block& block, FifForward& forward) {
  const auto points = file.numbers(block, fif::tag::source_points);
  const auto normals = file.numbers(block, fif::tag::source_normals);
  const auto in_use = file.numbers(block, fif::tag::source_selection);
  if (points.size() != 3 * in_use.size() || normals.size() != points.size())
    throw InputError(file.path(), "its source space is damaged");
  const Eigen::Affine3d affine = to_surface(file, block, forward);
  for (size_t i = 0; i < in_use.size(); ++i) {
    if (in_use[i] == 0) continue;
    forward.dipoles.push_back(affine * Point(&points[3 * i]));
    forward.normals.emplace_back(affine.linear() * Point(&normals[3 * i]));
  }
  if (block.find(fif::tag::source_triangles) == nullptr) return;
  Mesh mesh = mesh_from_arrays(points, 1, file.numbers(block, fif::tag::source_triangles), file.path(), 1);
  mesh.vertices = transformed(std::move(mesh.vertices), affine);
  forward.hemispheres.push_back(std::move(mesh));
}

/// One block holds MEG and another EEG, each as [columns, channels].
void read_solution(const fif::File& file, const fif::Block& block, FifForward& forward) {
  const fif::Block& matrix = first_block(file, block, fif::block::named_matrix);
  const auto names = split(file.require(matrix, fif::tag::column_names).data, ":");
  const auto values = file.numbers(matrix, fif::tag::forward_solution);
  const Index channels = std::ssize(names);
  const Index columns = std::ssize(values) / channels;
  const Index dipoles = std::ssize(forward.dipoles);
  if (columns * channels != std::ssize(values) || dipoles == 0 ||
      (columns != dipoles && columns != 3 * dipoles) ||
      (forward.gain.size() > 0 && columns != forward.gain.cols()))
    throw InputError(file.path(), "its matrix does not fit its {} sources", dipoles);

  Matrix gain = Eigen::MatrixXd::Map(values.data(), channels, columns).cast<float>();
  if (columns == 3 * dipoles) {
    auto vectors = Eigen::Matrix3Xf::Map(gain.data(), 3, channels * dipoles);
    vectors = to_surface(file, block, forward).linear().cast<float>() * vectors;
  }
  forward.gain.conservativeResize(forward.gain.rows() + channels, columns);
  forward.gain.bottomRows(channels) = gain;
  forward.channels.insert(forward.channels.end(), names.begin(), names.end());
}

}  // namespace

FifForward read_fif_forward(const Path& file) {
  const fif::File contents(file);
  const fif::Block& root = contents.root();
  FifForward forward;
  const auto from_head = fif::find_transform(contents, first_block(contents, root, fif::block::parent_mri),
                                             fif::coordinates::head, fif::coordinates::mri);
  if (!from_head) throw InputError(file, "holds no transform between head and MRI coordinates");
  forward.from_head = {*from_head};
  forward.sensors = fif::read_sensors(contents, first_block(contents, root, fif::block::parent_recording));
  forward.sensors.electrodes.positions = transformed(forward.sensors.electrodes.positions, *from_head);
  for (MegChannel& coil : forward.sensors.coils) coil.placement = *from_head * coil.placement;
  for (const fif::Block* block : root.all_blocks(fif::block::source_space))
    read_source_space(contents, *block, forward);
  for (const fif::Block* block : root.all_blocks(fif::block::forward_solution))
    read_solution(contents, *block, forward);
  if (forward.channels.empty() || !forward.gain.allFinite() || !as_columns(forward.dipoles).allFinite())
    throw InputError(file, "holds no sound forward solution");
  return forward;
}

}  // namespace candle
