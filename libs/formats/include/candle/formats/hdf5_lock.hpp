#pragma once

#include <mutex>

namespace candle::hdf5 {

/// The MPI build of HDF5 serves one thread at a time. `read_file`, `write_file` and the MATLAB readers hold
/// this.
inline std::recursive_mutex library_mutex;

}  // namespace candle::hdf5
