#include "candle/formats/coil_definitions.hpp"

#include "candle/core/files.hpp"
#include "candle/formats/table.hpp"
#include "header_text.hpp"

namespace candle {

Coil transformed(Coil coil, const Eigen::Affine3d& affine) {
  for (CoilPoint& point : coil)
    point = {.position = affine * point.position, .weight = affine.linear() * point.weight};
  return coil;
}

// A coil's row has its class, type, accuracy, number of points, two sizes and a quoted name. Each point's has
// a weight, a position and a direction. A type's rules come in rising accuracy.
std::map<int, Coil> read_coil_definitions(const Path& file) {
  std::map<int, Coil> coils;
  Coil* coil = nullptr;
  const std::string text = read_text(file);
  for (const auto line : words(text, "\n")) {
    const auto fields = words(line);
    if (fields.empty() || fields[0].starts_with('#')) continue;
    const auto number = [&](size_t index) {
      const auto value = index < fields.size() ? parse_number(fields[index]) : std::nullopt;
      if (!value) throw InputError(file, "'{}' defines neither a coil nor a point", line);
      return *value;
    };
    if (line.contains('"'))
      coil = &(coils[static_cast<int>(checked_count(number(1), "coil type", 0, 0xffff, file))] = {});
    else if (coil != nullptr)
      coil->push_back({.position = {number(1), number(2), number(3)},
                       .weight = number(0) * Point(number(4), number(5), number(6)).normalized()});
  }
  return coils;
}

}  // namespace candle
