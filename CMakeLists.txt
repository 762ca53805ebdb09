cmake_minimum_required(VERSION 3.25)
project(candle VERSION 0.1.0 LANGUAGES C CXX)

option(CANDLE_TESTS "Build the tests" ON)
option(CANDLE_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The build tree has an installation's layout, so programs find their data in the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(cmake/Dependencies.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Targets.cmake)

# A library uses only those before it.
foreach(library core geometry signal formats head dynamics cluster dataset inverse metrics report learn generate
                localize evaluate)
  add_subdirectory(libs/${library})
endforeach()
add_subdirectory(apps)
include(cmake/TemplateHead.cmake)
configure_file(models/candle.safetensors share/candle/candle.safetensors COPYONLY)

if(CANDLE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
