#include "candle/formats/matlab.hpp"

#include <cmath>

#include "candle/core/files.hpp"
#include "header_text.hpp"
#include "matlab_file.hpp"

namespace candle {
namespace matlab {

File open_file(const Path& file) {
  require_file(file);
  Mat_LogInitFunc("candle", [](int, auto*) {});  // failures reach the user as exceptions
  File opened(Mat_Open(file.c_str(), MAT_ACC_RDONLY), &Mat_Close);
  if (!opened) throw InputError(file, "is not a MATLAB file");
  return opened;
}

bool is_real_matrix(const matvar_t& variable) {
  return variable.rank == 2 && variable.isComplex == 0 && variable.class_type >= MAT_C_DOUBLE &&
         variable.class_type <= MAT_C_UINT64;
}

DoubleMatrix values_of(const matvar_t& variable, const Path& file) {
  const auto as = [&]<class T>(T) -> DoubleMatrix {
    if (variable.data == nullptr || variable.nbytes != variable.dims[0] * variable.dims[1] * sizeof(T))
      throw InputError(file, "is cut short or damaged");
    return Eigen::MatrixX<T>::Map(static_cast<const T*>(variable.data), variable.dims[0], variable.dims[1])
        .template cast<double>();
  };
  switch (variable.class_type) {
    case MAT_C_DOUBLE:
      return as(double());
    case MAT_C_SINGLE:
      return as(float());
    case MAT_C_INT8:
      return as(std::int8_t());
    case MAT_C_UINT8:
      return as(std::uint8_t());
    case MAT_C_INT16:
      return as(std::int16_t());
    case MAT_C_UINT16:
      return as(std::uint16_t());
    case MAT_C_INT32:
      return as(std::int32_t());
    case MAT_C_UINT32:
      return as(std::uint32_t());
    case MAT_C_INT64:
    case MAT_C_UINT64:
      return as(std::int64_t());
    default:
      throw InputError(file, "holds something else where numbers belong");
  }
}

const matvar_t* field_of(const matvar_t* structure, const char* name, size_t element) {
  const bool has_fields = element < element_count(structure) && structure->class_type == MAT_C_STRUCT &&
                          structure->data != nullptr;
  return has_fields ? Mat_VarGetStructFieldByName(structure, name, element) : nullptr;
}

size_t element_count(const matvar_t* variable) {
  if (variable == nullptr || variable->rank < 2 || variable->dims == nullptr) return 0;
  size_t count = 1;
  for (int axis = 0; axis < variable->rank; ++axis) count *= variable->dims[axis];
  return count;
}

std::optional<double> number_of(const matvar_t* variable, const Path& file) {
  if (element_count(variable) == 0 || !is_real_matrix(*variable)) return std::nullopt;
  const double value = values_of(*variable, file)(0, 0);
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::string text_of(const matvar_t* variable, const Path& file) {
  if (const auto number = number_of(variable, file)) return fmt::to_string(*number);
  if (variable == nullptr || variable->class_type != MAT_C_CHAR || variable->data == nullptr) return "";
  std::string bytes(static_cast<const char*>(variable->data), variable->nbytes);
  if (variable->data_size == 2) {  // UTF-16, of which Latin-1 is kept
    for (size_t i = 0; 2 * i + 1 < bytes.size(); ++i) bytes[i] = bytes[2 * i + 1] == 0 ? bytes[2 * i] : '?';
    bytes.resize(bytes.size() / 2);
  }
  return as_utf8(trimmed(bytes));
}

}  // namespace matlab

using namespace matlab;

std::optional<DoubleMatrix> read_matlab_matrix(const Path& file, const std::string& name) {
  const std::scoped_lock lock(hdf5::library_mutex);
  const File opened = open_file(file);
  const auto parts = split(name, ".");
  const Variable top(Mat_VarRead(opened.get(), std::string(parts[0]).c_str()), &Mat_VarFree);
  const matvar_t* variable = top.get();
  for (size_t i = 1; i < parts.size() && variable != nullptr; ++i)
    variable = field_of(variable, std::string(parts[i]).c_str());
  if (variable == nullptr || !is_real_matrix(*variable) || variable->dims[0] * variable->dims[1] == 0)
    return std::nullopt;
  return values_of(*variable, file);
}

Names list_matlab_matrices(const Path& file) {
  const std::scoped_lock lock(hdf5::library_mutex);
  const File opened = open_file(file);
  Names names;
  while (const Variable variable{Mat_VarReadNextInfo(opened.get()), &Mat_VarFree})
    if (variable->name != nullptr && is_real_matrix(*variable) && variable->dims[0] > 1 &&
        variable->dims[1] > 1)
      names.emplace_back(variable->name);
  return names;
}

}  // namespace candle
