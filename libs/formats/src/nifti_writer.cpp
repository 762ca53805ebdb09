#include <zlib.h>

#include <array>
#include <cstdint>
#include <cstring>

#include "candle/formats/source_writers.hpp"

namespace candle {

void write_nifti(const Path& file, const Volume& volume, bool is_mni, const std::string& description) {
  std::array<char, 352> header{};
  const auto put = [&]<class T>(size_t offset, std::initializer_list<T> values) {
    std::memcpy(&header[offset], values.begin(), values.size() * sizeof(T));
  };
  using Short = std::int16_t;
  const Eigen::Matrix<float, 3, 4> affine = (volume.to_world.affine() / millimetre).cast<float>();
  const Eigen::Array3<Short> size = volume.size.cast<Short>();
  const Short space = is_mni ? 4 : 1;
  put(0, {348});
  put(40, std::initializer_list<Short>{3, size[0], size[1], size[2], 1, 1, 1, 1});
  put(70, std::initializer_list<Short>{16, 32});  // floats, of so many bits
  put(76, {1.0F, affine(0, 0), affine(1, 1), affine(2, 2)});
  put(108, {352.0F, 1.0F});  // where the data start, and their scale
  put(123, {'\2'});          // millimetres
  description.copy(&header[148], 79);
  put(252, {space, space});
  put(268, {affine(0, 3), affine(1, 3), affine(2, 3)});
  for (int row = 0; row < 3; ++row)
    put(280 + 16 * row, {affine(row, 0), affine(row, 1), affine(row, 2), affine(row, 3)});
  put(344, {'n', '+', '1'});

  gzFile stream = gzopen(file.c_str(), "wb1");
  const bool written = gzwrite(stream, header.data(), header.size()) > 0 &&
                       gzwrite(stream, volume.values.data(), volume.values.size() * sizeof(float)) > 0;
  if (gzclose(stream) != Z_OK || !written) throw std::runtime_error(file.string() + ": cannot be written");
}

}  // namespace candle
