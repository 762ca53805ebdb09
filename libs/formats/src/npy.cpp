#include "npy.hpp"

#include <regex>

#include "byte_reader.hpp"

namespace candle {

Eigen::MatrixXd parse_npy(std::string_view bytes, const Path& file) {
  ByteReader reader(bytes, file, std::endian::little);
  if (reader.take(6) != "\x93NUMPY") throw InputError(file, "is not a NumPy file");
  const bool short_header = reader.take(2)[0] == 1;
  const std::string header(
      reader.take(short_header ? reader.read<std::uint16_t>() : reader.read<int>()).substr(0, 200));
  std::smatch fields;
  if (!std::regex_search(
          header, fields,
          std::regex(R"('<([fi][48])', 'fortran_order': (\w+), 'shape': \((\d{1,8}),(?: (\d{1,8}))?\))")))
    throw InputError(file, "is not a vector or a two-dimensional array of floats or integers");
  const Index rows = std::stol(fields[3]);
  const Index columns = fields[4].matched ? std::stol(fields[4]) : 1;
  const auto read = [&]<class T>(T) -> Eigen::MatrixXd {
    const auto values = reader.read_array<T>(rows * columns);
    if (fields[2] == "True")
      return Eigen::MatrixX<T>::Map(values.data(), rows, columns).template cast<double>();
    return Eigen::MatrixX<T>::Map(values.data(), columns, rows).transpose().template cast<double>();
  };
  if (fields[1] == "i4") return read(std::int32_t());
  if (fields[1] == "i8") return read(std::int64_t());
  return fields[1] == "f4" ? read(float()) : read(double());
}

}  // namespace candle
