#include "fif_records.hpp"

#include "header_text.hpp"

namespace candle::fif {
namespace {

Eigen::Matrix<double, 3, 4> read_twelve_floats(ByteReader& reader) {
  return Eigen::Matrix<float, 3, 4>::Map(reader.read_array<float>(12).data()).cast<double>();
}

void read_digitised_points(const File& file, const Block& block, FifSensors& sensors) {
  constexpr int cardinal = 1;
  constexpr int extra = 4;
  const auto digitised = block.all_blocks(block::digitised_points);  // the fits of head coils hold points too
  for (const Tag& tag : (digitised.empty() ? block : *digitised.front()).all_tags(tag::dig_point)) {
    auto reader = file.reader(tag);
    const auto kind_and_number = reader.read_array<int>(2);
    const Point position = Eigen::Vector3f(reader.read_array<float>(3).data()).cast<double>();
    if (!position.allFinite()) continue;
    if (kind_and_number[0] == cardinal && kind_and_number[1] >= 1 && kind_and_number[1] <= 3)
      sensors.electrodes.fiducials[kind_and_number[1] - 1] = position;
    if (kind_and_number[0] == extra) sensors.electrodes.head_shape.push_back(position);
  }
}

}  // namespace

std::optional<Eigen::Affine3d> find_transform(const File& file, const Block& block, int from, int to) {
  for (const Tag& tag : block.all_tags(tag::coord_trans)) {
    auto reader = file.reader(tag);
    const auto frames = reader.read_array<int>(2);
    if (frames != std::vector{from, to} && frames != std::vector{to, from}) continue;
    const auto values = read_twelve_floats(reader);  // the rotation's rows, then the shift
    if (!values.allFinite() || values.leftCols<3>().determinant() < 1e-3)
      throw InputError(file.path(), "holds a transform that is damaged");
    Eigen::Affine3d affine = Eigen::Affine3d::Identity();
    affine.affine() << values.leftCols<3>().transpose(), values.col(3);
    return frames[0] == from ? affine : affine.inverse();
  }
  return std::nullopt;
}

std::vector<ChannelRecord> read_channel_records(const File& file, const Block& block) {
  std::vector<ChannelRecord> channels;
  for (const Tag& entry : block.find(tag::channel) != nullptr ? block.tags : block.all_tags(tag::channel)) {
    if (entry.kind != tag::channel) continue;
    auto reader = file.reader(entry);
    ChannelRecord& channel = channels.emplace_back();
    channel.kind = reader.read_array<int>(3)[2];  // after two serial numbers
    channel.range = reader.read<float>();
    channel.calibration = reader.read<float>();
    channel.coil_type = reader.read<int>();
    channel.location = read_twelve_floats(reader);
    channel.unit = reader.read_array<int>(2)[0];
    const std::string_view padded = reader.take(16);
    channel.name = channel.short_name = as_utf8(padded.substr(0, padded.find('\0')));
  }
  // Where any name is longer than 15 letters, all follow in blocks of their own.
  if (const auto names = block.all_tags(tag::long_channel_name);
      names.size() == channels.size() && !block.all_blocks(block::long_channel_name).empty())
    for (size_t i = 0; i < names.size(); ++i) channels[i].name = as_utf8(names[i].data);
  return channels;
}

FifSensors read_sensors(const File& file, const Block& block) {
  FifSensors sensors;
  read_digitised_points(file, block, sensors);
  const auto device_to_head = find_transform(file, block, coordinates::device, coordinates::head);
  for (const ChannelRecord& channel : read_channel_records(file, block)) {
    const std::string& name = channel.name;
    const auto& location = channel.location;
    if (channel.kind != channel_kind::eeg && channel.kind != channel_kind::meg) continue;
    const bool has_origin = location.col(0).allFinite() && !location.col(0).isZero();
    if (!has_origin || (channel.kind == channel_kind::meg && !(device_to_head && location.allFinite()))) {
      sensors.electrodes.unplaced.push_back(name);
    } else if (channel.kind == channel_kind::eeg) {
      sensors.electrodes.names.push_back(name);
      sensors.electrodes.positions.emplace_back(location.col(0));
    } else {
      Eigen::Affine3d to_device = Eigen::Affine3d::Identity();
      to_device.affine() << location.rightCols<3>(), location.col(0);
      sensors.coils.push_back(
          {.name = name, .type = channel.coil_type, .placement = *device_to_head * to_device});
    }
  }
  return sensors;
}

}  // namespace candle::fif
