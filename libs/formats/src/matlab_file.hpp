#pragma once

#include <matio.h>

#include <memory>

#include "candle/formats/hdf5_lock.hpp"
#include "candle/formats/matlab.hpp"

// matio reads newer files through HDF5, so its callers hold `hdf5::library_mutex`.

namespace candle::matlab {

using File = std::unique_ptr<mat_t, decltype(&Mat_Close)>;
using Variable = std::unique_ptr<matvar_t, decltype(&Mat_VarFree)>;

File open_file(const Path& file);
bool is_real_matrix(const matvar_t& variable);
DoubleMatrix values_of(const matvar_t& variable, const Path& file);

/// A field of an element of a structure array; null if there is none.
const matvar_t* field_of(const matvar_t* structure, const char* name, size_t element = 0);

size_t element_count(const matvar_t* variable);

/// The first number of a variable, if it has one and that is finite.
std::optional<double> number_of(const matvar_t* variable, const Path& file);

/// A variable's characters as UTF-8, or its number spelt out; else empty.
std::string text_of(const matvar_t* variable, const Path& file);

}  // namespace candle::matlab
