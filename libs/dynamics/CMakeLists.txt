option(CANDLE_CUDA_DYNAMICS "Build the CUDA integrator; it needs nvcc" OFF)
if(CANDLE_CUDA_DYNAMICS)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 80 90)
  endif()
  enable_language(CUDA)
  # A target of its own, because nvcc takes none of the usual flags. Unasked fusing would change the bits.
  add_library(candle_dynamics_gpu STATIC src/cuda_integrator.cu)
  target_compile_options(candle_dynamics_gpu PRIVATE --fmad=false --expt-relaxed-constexpr)
  target_compile_definitions(candle_dynamics_gpu PRIVATE EIGEN_NO_CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(candle_dynamics_gpu PRIVATE CUDA::cudart_static)
else()
  add_library(candle_dynamics_gpu STATIC src/cuda_absent.cpp)
  candle_compile_options(candle_dynamics_gpu)
endif()
target_link_libraries(candle_dynamics_gpu PUBLIC candle::dynamics)
candle_export(dynamics_gpu)

candle_library(
  dynamics
  SOURCES clustering.cpp connectome.cpp integrator.cpp link_table.cpp map_patterns.cpp patterns.cpp scenarios.cpp
  PUBLIC candle::geometry
  PRIVATE hwy::hwy)
