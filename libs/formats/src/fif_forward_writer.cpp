#include <fmt/ranges.h>

#include <span>

#include "candle/core/save_file.hpp"
#include "candle/formats/fif_forward.hpp"
#include "fif_tree.hpp"

namespace candle {
namespace {

template <class Values>
std::string as_floats(const Values& values) {
  std::string bytes;
  for (const auto value : values.reshaped()) append_big_endian(bytes, static_cast<float>(value));
  return bytes;
}

std::string as_integers(const std::vector<int>& values) {
  std::string bytes;
  for (const int value : values) append_big_endian(bytes, value);
  return bytes;
}

class Writer {
 public:
  Writer() {
    constexpr int version = 0x10004;
    add(fif::tag::file_id, fif::type::id, as_integers({version, 0, 0, 0, 0}));
    add_integer(fif::tag::directory_pointer, -1);
  }

  void add(int kind, int type, const std::string& data, int next = 0) {
    bytes_ += as_integers({kind, type, static_cast<int>(data.size()), next}) + data;
  }

  void add_integer(int kind, Index value) {
    add(kind, fif::type::integer, as_integers({static_cast<int>(value)}));
  }

  /// Each column of `values` is a row of the stored matrix.
  void add_transposed(int kind, const Eigen::MatrixXd& values) {
    add(kind, fif::type::dense_matrix + fif::type::single,
        as_floats(values) +
            as_integers({static_cast<int>(values.rows()), static_cast<int>(values.cols()), 2}));
  }

  void add_transform(int from, int to, const Eigen::Affine3d& affine) {
    const auto one_way = [](const Eigen::Affine3d& map) {
      return as_floats(map.linear().transpose()) + as_floats(map.translation());
    };
    add(fif::tag::coord_trans, fif::type::transform,
        as_integers({from, to}) + one_way(affine) + one_way(affine.inverse()));
  }

  template <class Contents>
  void add_block(int kind, const Contents& contents) {
    add_integer(fif::tag::block_start, kind);
    contents();
    add_integer(fif::tag::block_end, kind);
  }

  std::string finish() {
    add(fif::tag::nothing, 0, "", -1);
    return std::move(bytes_);
  }

 private:
  std::string bytes_;
};

/// The device's frame is taken to be the head's.
void add_channels(Writer& writer, const FifForward& forward) {
  constexpr int volt = 107;
  constexpr int tesla = 112;
  constexpr int tesla_per_metre = 201;
  int number = 0;
  const auto add = [&](std::string name, int kind, int coil, int unit,
                       const Eigen::Matrix<double, 3, 4>& location) {
    ++number;
    name.resize(16);
    writer.add(fif::tag::channel, fif::type::channel,
               as_integers({number, number, kind}) + as_floats(Eigen::Vector2f::Ones()) +
                   as_integers({coil}) + as_floats(location) + as_integers({unit, 0}) + name);
  };
  const Eigen::Affine3d to_head = forward.from_head.inverse().affine;
  writer.add_transform(fif::coordinates::device, fif::coordinates::head, Eigen::Affine3d::Identity());
  writer.add_integer(fif::tag::channel_count, std::ssize(forward.channels));
  Eigen::Matrix<double, 3, 4> location;
  for (const MegChannel& coil : forward.sensors.coils) {
    location << to_head * coil.placement.translation(), to_head.linear() * coil.placement.linear();
    add(coil.name, fif::channel_kind::meg, coil.type,
        is_planar_gradiometer(coil.type) ? tesla_per_metre : tesla, location);
  }
  const ElectrodeTable& electrodes = forward.sensors.electrodes;
  for (size_t i = 0; i < electrodes.names.size(); ++i) {
    location << to_head * electrodes.positions[i], Eigen::Matrix3d::Zero();
    add(electrodes.names[i], fif::channel_kind::eeg, 1, volt, location);
  }
}

void add_source_space(Writer& writer, const FifForward& forward) {
  constexpr int discrete = 3;
  writer.add_integer(fif::tag::source_space_type, discrete);
  writer.add_integer(fif::tag::coordinate_frame, fif::coordinates::mri);
  writer.add_integer(fif::tag::source_count, std::ssize(forward.dipoles));
  writer.add_transposed(fif::tag::source_points, as_columns(forward.dipoles));
  writer.add_transposed(fif::tag::source_normals, as_columns(forward.normals));
  writer.add(fif::tag::source_selection, fif::type::integer,
             as_integers(std::vector(forward.dipoles.size(), 1)));
  writer.add_integer(fif::tag::sources_in_use, std::ssize(forward.dipoles));
}

void add_solution(Writer& writer, const FifForward& forward, int kind, Index first, Index count) {
  constexpr int fixed_orientation = 1;
  if (count == 0) return;
  writer.add_block(fif::block::forward_solution, [&] {
    writer.add_integer(fif::tag::included_methods, kind);
    writer.add_integer(fif::tag::coordinate_frame, fif::coordinates::head);
    writer.add_integer(fif::tag::source_orientation, fixed_orientation);
    writer.add_integer(fif::tag::channel_count, count);
    writer.add_integer(fif::tag::source_count, forward.gain.cols());
    writer.add_block(fif::block::named_matrix, [&] {
      writer.add_integer(fif::tag::row_count, forward.gain.cols());
      writer.add_integer(fif::tag::column_count, count);
      writer.add(fif::tag::column_names, fif::type::text,
                 fmt::format("{}", fmt::join(std::span(forward.channels).subspan(first, count), ":")));
      writer.add_transposed(fif::tag::forward_solution, forward.gain.middleRows(first, count).cast<double>());
    });
  });
}

}  // namespace

void write_fif_forward(const Path& file, const FifForward& forward) {
  for (const std::string& name : forward.channels)
    if (name.size() > 15 || name.contains(':'))
      throw InputError(file, "cannot hold the channel name '{}': FIF allows 15 letters, and no colon", name);
  const Index coils = std::ssize(forward.sensors.coils);
  Writer writer;
  writer.add_block(fif::block::mne, [&] {
    writer.add_block(fif::block::parent_mri, [&] {
      writer.add_transform(fif::coordinates::mri, fif::coordinates::head, forward.from_head.inverse().affine);
    });
    writer.add_block(fif::block::parent_recording, [&] { add_channels(writer, forward); });
    writer.add_block(fif::block::source_space, [&] { add_source_space(writer, forward); });
    add_solution(writer, forward, fif::channel_kind::meg, 0, coils);
    add_solution(writer, forward, fif::channel_kind::eeg, coils, std::ssize(forward.channels) - coils);
  });
  save_file(file, writer.finish());
}

}  // namespace candle
