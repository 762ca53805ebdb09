cmake_minimum_required(VERSION 4.4)
project(candle VERSION 0.1.0 LANGUAGES C CXX)

option(CANDLE_TESTS "Build the tests" ON)
option(CANDLE_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The linker's list of its inputs leaves spaces unescaped, and programs in such a path would never be up to date.
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
# The build tree has an installation's layout, so programs find their data in the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# Where `tools/run install` puts the dependencies.
set(runtime_folder lib/candle/runtime)
set(CMAKE_INSTALL_RPATH $ORIGIN/../${runtime_folder}/lib)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# CMake would pad a build tree's path with an empty entry, which has libraries looked for in the working folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

include(cmake/Dependencies.cmake)
# CUDA 13.0 to 13.2 refuse GCC 16, so a build for GPUs may need the one before.
set(oldest_gcc 16)
if(TARGET torch_cuda OR CANDLE_CUDA_DYNAMICS)
  set(oldest_gcc 15)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest_gcc)
  message(FATAL_ERROR "The build needs GCC ${oldest_gcc} or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()
include(cmake/Sanitizers.cmake)
include(cmake/PrecompiledHeaders.cmake)
include(cmake/Targets.cmake)

# A library uses only those before it.
foreach(library core geometry signal formats head dynamics cluster dataset inverse metrics learn report generate
                localize evaluate)
  add_subdirectory(libs/${library})
endforeach()
add_subdirectory(apps)
include(cmake/TemplateHead.cmake)
configure_file(models/candle.safetensors share/candle/candle.safetensors COPYONLY)
include(cmake/Install.cmake)

if(CANDLE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
