# The trainer's CUDA code. With a LibTorch that has CUDA it is part of the programs. With one that has not, the
# option only checks that it compiles, as the target candle_learn_gpu.
set(torch_has_cuda OFF)
if(TARGET torch_cuda)
  set(torch_has_cuda ON)
endif()
option(CANDLE_CUDA_LEARN "Build the trainer's CUDA kernels and graphs; it needs nvcc" ${torch_has_cuda})

if(CANDLE_CUDA_LEARN OR torch_has_cuda)
  find_package(CUDAToolkit REQUIRED)
  # The header decides the layout of c10d's options, so that of LibTorch's own NCCL comes first.
  find_path(NCCL_INCLUDE_DIR nccl.h REQUIRED
            HINTS ${TORCH_INSTALL_PREFIX}/../nvidia/nccl/include ${TORCH_INSTALL_PREFIX}/include ${CUDAToolkit_INCLUDE_DIRS})
endif()
if(torch_has_cuda)
  target_include_directories(candle_learn SYSTEM BEFORE PRIVATE ${NCCL_INCLUDE_DIR})
endif()

if(CANDLE_CUDA_LEARN)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 80 90)
  endif()
  enable_language(CUDA)
  # A target of its own, because nvcc takes none of the usual flags. TF32 needs an Ampere or later.
  add_library(candle_learn_gpu STATIC src/gpu/graph.cu src/gpu/kda.cu src/gpu/norms.cu src/gpu/pointwise.cu)
  set_source_files_properties(src/gpu/graph.cu PROPERTIES LANGUAGE CXX)
  target_compile_options(candle_learn_gpu
                         PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr --extended-lambda --use_fast_math>)
  target_include_directories(candle_learn_gpu PRIVATE src)
  target_link_libraries(candle_learn_gpu PRIVATE torch CUDA::cudart)
endif()

if(CANDLE_CUDA_LEARN AND torch_has_cuda)
  target_link_libraries(candle_learn PRIVATE candle_learn_gpu)
  candle_export(learn_gpu)
else()
  target_sources(candle_learn PRIVATE src/gpu/absent.cpp)
endif()

if(CANDLE_CUDA_LEARN AND NOT torch_has_cuda)
  target_sources(candle_learn_gpu PRIVATE src/process_group.cpp)
  target_compile_definitions(candle_learn_gpu PRIVATE USE_C10D_NCCL C10_CUDA_NO_CMAKE_CONFIGURE_FILE)
  target_include_directories(candle_learn_gpu SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
  target_link_libraries(candle_learn_gpu PRIVATE candle::cluster)
endif()
