# A project of its own, since libFuzzer needs Clang. tools/fuzz configures it.
cmake_minimum_required(VERSION 4.4)
project(candle_fuzz LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

foreach(package Eigen3 fmt hwy nanoflann nlohmann_json pugixml yaml-cpp ZLIB)
  find_package(${package} REQUIRED)
endforeach()

set(libs ${CMAKE_CURRENT_SOURCE_DIR}/../../libs)
file(GLOB sources ${libs}/formats/src/*.cpp)
# Left as they are in the main build: what only writes, or only calls HDF5, matio or libzip.
list(FILTER sources EXCLUDE REGEX "writer|hdf5|matlab|eeglab|zip|npz|connectivity|peak_database|stimulation")
add_executable(fuzz-readers readers.cpp ${sources} ${libs}/core/src/text.cpp ${libs}/signal/src/recording.cpp)
foreach(library formats signal geometry core)
  target_include_directories(fuzz-readers PRIVATE ${libs}/${library}/include)
  target_link_libraries(fuzz-readers PRIVATE ${MAIN_BUILD}/libs/${library}/libcandle_${library}.a)
endforeach()
target_link_libraries(fuzz-readers PRIVATE Eigen3::Eigen fmt::fmt hwy::hwy nlohmann_json::nlohmann_json
                                           pugixml::pugixml yaml-cpp::yaml-cpp ZLIB::ZLIB matio)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
# Eigen must allocate as it does in the libraries without sanitizers.
target_compile_options(fuzz-readers PRIVATE ${sanitizers} -gline-tables-only -D_GLIBCXX_ASSERTIONS
                                            -DEIGEN_MALLOC_ALREADY_ALIGNED=1)
target_link_options(fuzz-readers PRIVATE ${sanitizers})
target_precompile_headers(fuzz-readers PRIVATE <Eigen/Geometry> <fmt/format.h> <filesystem> <functional> <map>)
