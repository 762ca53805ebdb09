add_library(candle_installed_data STATIC src/installed_data.cpp)
target_compile_definitions(candle_installed_data PRIVATE CANDLE_DATA_FOLDER="share/candle")

candle_library(
  core
  SOURCES config.cpp files.cpp gemm.cpp large_buffer.cpp log.cpp matrix_inverse.cpp matrix_product.cpp
          replacing.cpp sum_of_squares.cpp text.cpp threads.cpp
  PUBLIC Eigen3::Eigen fmt::fmt Threads::Threads
  PRIVATE $<BUILD_INTERFACE:candle_installed_data> hwy::hwy yaml-cpp::yaml-cpp ZLIB::ZLIB)
candle_embed(candle_core default_settings ${PROJECT_SOURCE_DIR}/configs/defaults.yaml)
target_compile_definitions(candle_core PUBLIC CANDLE_VERSION="${PROJECT_VERSION}")
# Kernels are compiled for AVX-512, AVX2 and the baseline (and NEON on Arm), and chosen at run time.
target_compile_definitions(
  candle_core
  PUBLIC
    "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2|HWY_ALL_SVE|HWY_SCALAR)"
)
