#include <algorithm>

#include "candle/core/files.hpp"
#include "voxels.hpp"

namespace candle {
namespace {

class Header {
 public:
  Header(std::string_view bytes, const Path& file)
      : reader_(bytes, file, bytes.starts_with('\0') ? std::endian::big : std::endian::little) {
    if (bytes.size() < 348 || at(0).read<int>() != 348 || bytes.substr(344, 3) != "n+1")
      throw InputError(file, "is not a single-file NIfTI-1 image");
  }

  [[nodiscard]] ByteReader at(std::int64_t offset) const {
    ByteReader reader = reader_;
    reader.take(offset);
    return reader;
  }

  [[nodiscard]] Eigen::VectorXd floats(int offset, int count) const {
    return Eigen::VectorXf::Map(at(offset).read_array<float>(count).data(), count).cast<double>();
  }

 private:
  ByteReader reader_;
};

/// The sform if there is one, else the qform.
Eigen::Affine3d voxel_to_world(const Header& header, const Path& file) {
  Eigen::Affine3d affine = Eigen::Affine3d::Identity();
  if (header.at(254).read<std::int16_t>() > 0) {
    affine.affine() = header.floats(280, 12).reshaped<Eigen::RowMajor>(3, 4);
  } else if (header.at(252).read<std::int16_t>() > 0) {
    const Eigen::VectorXd sizes = header.floats(76, 4);
    const Point axis = header.floats(256, 3);
    const Eigen::Quaterniond turn(std::sqrt(std::max(0.0, 1 - axis.squaredNorm())), axis.x(), axis.y(),
                                  axis.z());
    affine = Eigen::Translation3d(Point(header.floats(268, 3))) * turn.normalized() *
             Eigen::Scaling(sizes[1], sizes[2], sizes[0] < 0 ? -sizes[3] : sizes[3]);
  } else {
    throw InputError(file, "has neither an sform nor a qform, so left cannot be told from right");
  }
  const int unit = header.at(123).read<std::uint8_t>() % 8;
  return Eigen::Scaling(unit == 1 ? 1 : unit == 3 ? 1e-6 : millimetre) * affine;
}

}  // namespace

Volume read_nifti(const Path& file) {
  const std::string bytes = read_bytes(file);
  const Header header(bytes, file);
  const auto dimensions = header.at(40).read_array<std::int16_t>(4);
  if (dimensions[0] < 1 || dimensions[0] > 7) throw InputError(file, "claims {} dimensions", dimensions[0]);
  Volume volume;
  for (int axis = 0; axis < 3; ++axis) volume.size[axis] = axis < dimensions[0] ? dimensions[axis + 1] : 1;
  volume.to_world = voxel_to_world(header, file);

  const Eigen::VectorXf fields =
      header.floats(108, 3).cast<float>();  // the data's offset, slope and intercept
  const bool scaled = fields.allFinite() && fields[1] != 0;
  ByteReader data =
      header.at(fields[0] > 352 && fields[0] < 4e9F ? static_cast<std::int64_t>(fields[0]) : 352);
  const auto read = [&]<class T>(T) {
    read_voxels<T>(data, volume, file, scaled ? fields[1] : 1, scaled ? fields[2] : 0);
  };
  switch (const int type = header.at(70).read<std::int16_t>()) {
    case 2:
      read(std::uint8_t());
      break;
    case 4:
      read(std::int16_t());
      break;
    case 8:
      read(std::int32_t());
      break;
    case 16:
      read(float());
      break;
    case 64:
      read(double());
      break;
    case 256:
      read(std::int8_t());
      break;
    case 512:
      read(std::uint16_t());
      break;
    case 768:
      read(std::uint32_t());
      break;
    case 1024:
      read(std::int64_t());
      break;
    case 1280:
      read(std::uint64_t());
      break;
    default:
      throw InputError(file, "has NIfTI data type {}, which cannot be read", type);
  }
  return volume;
}

}  // namespace candle
