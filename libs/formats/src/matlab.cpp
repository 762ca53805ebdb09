#include "candle/formats/matlab.hpp"

#include <matio.h>

#include <mutex>

#include "candle/core/files.hpp"

namespace candle {
namespace {

using MatFile = std::unique_ptr<mat_t, decltype(&Mat_Close)>;
using Variable = std::unique_ptr<matvar_t, decltype(&Mat_VarFree)>;

/// matio reads newer files through HDF5, which only one thread may use.
std::mutex library_mutex;

MatFile open_file(const Path& file) {
  require_file(file);
  Mat_LogInitFunc("candle", [](int, auto*) {});  // failures reach the user as exceptions
  MatFile opened(Mat_Open(file.c_str(), MAT_ACC_RDONLY), &Mat_Close);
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
      throw InputError(file, "{} is of bytes, which cannot be read as coordinates", variable.name);
  }
}

}  // namespace

std::optional<DoubleMatrix> read_matlab_matrix(const Path& file, const std::string& name) {
  const std::scoped_lock lock(library_mutex);
  const MatFile opened = open_file(file);
  const auto parts = split(name, ".");
  const Variable top(Mat_VarRead(opened.get(), std::string(parts[0]).c_str()), &Mat_VarFree);
  const matvar_t* variable = top.get();
  for (size_t i = 1; i < parts.size() && variable != nullptr; ++i)
    variable = variable->class_type == MAT_C_STRUCT
                   ? Mat_VarGetStructFieldByName(variable, std::string(parts[i]).c_str(), 0)
                   : nullptr;
  if (variable == nullptr || !is_real_matrix(*variable) || variable->dims[0] * variable->dims[1] == 0)
    return std::nullopt;
  return values_of(*variable, file);
}

Names list_matlab_matrices(const Path& file) {
  const std::scoped_lock lock(library_mutex);
  const MatFile opened = open_file(file);
  Names names;
  while (const Variable variable{Mat_VarReadNextInfo(opened.get()), &Mat_VarFree})
    if (variable->name != nullptr && is_real_matrix(*variable) && variable->dims[0] > 1 &&
        variable->dims[1] > 1)
      names.emplace_back(variable->name);
  return names;
}

}  // namespace candle
