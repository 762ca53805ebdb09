# What the libraries link. The installed CMake package reads this file too.
find_package(Threads REQUIRED)

# The compiler wrappers of MPI and HDF5 print their folders unquoted, so where those hold a space they are not asked.
find_path(MPI_HEADER_FOLDER mpi.h)
if(MPI_HEADER_FOLDER MATCHES " ")
  foreach(language C CXX)
    set(MPI_${language}_HEADER_DIR "${MPI_HEADER_FOLDER}" CACHE PATH "")
    set(MPI_${language}_COMPILER_INCLUDE_DIRS "${MPI_HEADER_FOLDER}" CACHE STRING "")
    set(MPI_${language}_LIB_NAMES mpi CACHE STRING "")
  endforeach()
  find_library(MPI_mpi_LIBRARY mpi REQUIRED)
  set(HDF5_C_COMPILER_EXECUTABLE OFF CACHE STRING "")
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS C CXX)

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "The HDF5 in ${HDF5_INCLUDE_DIRS} was built without MPI; set HDF5_ROOT to a parallel one")
endif()
set(HIGHFIVE_FIND_HDF5 OFF)
find_package(HighFive 3 REQUIRED)

find_package(Eigen3 CONFIG REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nanoflann REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(Freetype REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)

# matio has no CMake package, and libzip's insists on command-line tools that distributions ship apart.
function(candle_find_c_library target header library)
  find_path(${library}_INCLUDE_DIR ${header} REQUIRED)
  find_library(${library}_LIBRARY ${library} REQUIRED)
  add_library(${target} UNKNOWN IMPORTED)
  set_target_properties(${target} PROPERTIES IMPORTED_LOCATION "${${library}_LIBRARY}"
                                             INTERFACE_INCLUDE_DIRECTORIES ${${library}_INCLUDE_DIR})
endfunction()
candle_find_c_library(libzip::zip zip.h zip)
candle_find_c_library(matio::matio matio.h matio)

# A LibTorch with CUDA would otherwise choose the GPUs of all CUDA code by probing this machine.
if(NOT DEFINED TORCH_CUDA_ARCH_LIST AND NOT DEFINED ENV{TORCH_CUDA_ARCH_LIST})
  set(TORCH_CUDA_ARCH_LIST "8.0;9.0+PTX")
endif()
find_package(Torch REQUIRED)
# The newest that CUDA 13.0 knows; LibTorch would ask for that of C++. Headers that nvcc reads must keep to it.
set(CMAKE_CUDA_STANDARD 20)
