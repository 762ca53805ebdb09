#include "candle/core/files.hpp"
#include "candle/core/text.hpp"
#include "voxels.hpp"

namespace candle {

Volume read_mgh(const Path& file) {
  constexpr int header_bytes = 284;
  const std::string bytes = read_bytes(file);
  ByteReader data(bytes, file);
  ByteReader header(data.take(header_bytes), file);
  const auto fields = header.read_array<int>(7);  // version, three sizes, frames, type, degrees of freedom
  if (fields[0] != 1) throw InputError(file, "is not an MGH image");
  if (header.read<std::int16_t>() <= 0)
    throw InputError(file, "has no orientation, so left cannot be told from right");
  // The columns are the voxel's size, the direction of each axis, and the volume's centre.
  const Eigen::MatrixXd geometry =
      Eigen::MatrixXf::Map(header.read_array<float>(15).data(), 3, 5).cast<double>();

  Volume volume;
  volume.size = {fields[1], fields[2], fields[3]};
  volume.to_world.linear() = millimetre * geometry.middleCols(1, 3) * geometry.col(0).asDiagonal();
  volume.to_world.translation() =
      millimetre * geometry.col(4) - volume.to_world.linear() * volume.size.cast<double>().matrix() / 2;
  switch (fields[5]) {
    case 0:
      read_voxels<std::uint8_t>(data, volume, file);
      break;
    case 1:
      read_voxels<std::int32_t>(data, volume, file);
      break;
    case 3:
      read_voxels<float>(data, volume, file);
      break;
    case 4:
      read_voxels<std::int16_t>(data, volume, file);
      break;
    case 10:
      read_voxels<std::uint16_t>(data, volume, file);
      break;
    default:
      throw InputError(file, "has MGH data type {}, which cannot be read", fields[5]);
  }
  return volume;
}

Volume read_volume(const Path& file) {
  const std::string name = lower_case(file.filename().string());
  return name.ends_with(".mgz") || name.ends_with(".mgh") || name.ends_with(".mgh.gz") ? read_mgh(file)
                                                                                       : read_nifti(file);
}

}  // namespace candle
