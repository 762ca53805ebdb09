#include "npy.hpp"

#include "byte_reader.hpp"
#include "candle/core/text.hpp"
#include "header_text.hpp"

namespace candle {

NpyHeader parse_npy_header(std::string_view bytes, const Path& file) {
  constexpr Index longest_axis = 100'000'000'000;
  ByteReader reader(bytes, file, std::endian::little);
  if (!bytes.starts_with("\x93NUMPY")) throw InputError(file, "is not a NumPy file");
  const bool short_header = reader.take(8)[6] == 1;
  const std::string_view text = reader.take(short_header ? reader.read<std::uint16_t>() : reader.read<int>());
  const auto value_of = [&](std::string_view key, std::string_view opening, char closing) {
    const size_t start = text.find_first_of(opening, std::min(text.find(key), text.size()) + key.size());
    if (start == std::string_view::npos) throw InputError(file, "has no {} in its header", key);
    return trimmed(text.substr(start + 1, text.find(closing, start + 1) - start - 1));
  };
  const std::string_view type = value_of("'descr'", "'", '\'');
  if (type.size() != 3) throw InputError(file, "is not an array of floats or integers");
  NpyHeader header{.type = as_utf8(type.substr(1)),
                   .big_endian = type[0] == '>',
                   .fortran_order = value_of("'fortran_order'", ":", ',').starts_with("True"),
                   .shape = {},
                   .data_offset = std::ssize(bytes) - std::ssize(reader.rest())};
  for (const auto size : words(value_of("'shape'", "(", ')'), ", L"))
    header.shape.push_back(count_in(size, "shape", 0, longest_axis, file));
  return header;
}

Eigen::MatrixXd parse_npy(std::string_view bytes, const Path& file) {
  const NpyHeader header = parse_npy_header(bytes, file);
  const auto refuse = [&] {
    return InputError(file, "is not a vector or a two-dimensional array of floats or integers");
  };
  if (header.shape.empty() || header.shape.size() > 2) throw refuse();
  const Index rows = header.shape[0];
  const Index columns = header.shape.size() == 2 ? header.shape[1] : 1;
  if (std::max(rows, columns) > 99'999'999) throw InputError(file, "claims {} x {} values", rows, columns);
  ByteReader reader(bytes.substr(header.data_offset), file,
                    header.big_endian ? std::endian::big : std::endian::little);
  const auto read = [&]<class T>(T) -> Eigen::MatrixXd {
    const auto values = reader.read_array<T>(rows * columns);
    if (header.fortran_order)
      return Eigen::MatrixX<T>::Map(values.data(), rows, columns).template cast<double>();
    return Eigen::MatrixX<T>::Map(values.data(), columns, rows).transpose().template cast<double>();
  };
  if (header.type == "i4") return read(std::int32_t());
  if (header.type == "i8") return read(std::int64_t());
  if (header.type == "f4") return read(float());
  if (header.type == "f8") return read(double());
  throw refuse();
}

}  // namespace candle
