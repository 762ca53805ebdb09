candle_library(
  learn
  SOURCES batch_stream.cpp checkpoint.cpp convdip.cpp deepsif.cpp device.cpp fixed_cap.cpp gradients.cpp
          kda.cpp kda_fused.cpp layers.cpp metrics_log.cpp network.cpp operators.cpp optimiser.cpp paper_model.cpp
          process_group.cpp run_folder.cpp safetensors.cpp scoring.cpp train.cpp trained_model.cpp training_data.cpp
          kernels/kda_cpu.cpp kernels/torch_threads.cpp attention.cpp eigenbases.cpp norms.cpp
          adaptive/active_set.cpp adaptive/composed_operators.cpp adaptive/discs.cpp adaptive/fused_dense.cpp
          adaptive/fused_operators.cpp adaptive/fused_weigh.cpp adaptive/kernels.cpp adaptive/model.cpp
          adaptive/patches.cpp adaptive/region_graphs.cpp adaptive/round.cpp adaptive/scene.cpp adaptive/solver.cpp
          adaptive/training.cpp
  PUBLIC candle::dataset candle::head candle::inverse
  PRIVATE candle::metrics hwy::hwy nlohmann_json::nlohmann_json torch)
set_source_files_properties(src/kernels/kda_cpu.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)

# LibTorch's parallel loop is inline, and uses its threads only if it is compiled with OpenMP.
find_package(OpenMP REQUIRED COMPONENTS CXX)
set_source_files_properties(src/kernels/torch_threads.cpp PROPERTIES COMPILE_FLAGS ${OpenMP_CXX_FLAGS})
target_link_options(candle_learn INTERFACE "SHELL:${OpenMP_CXX_FLAGS}")

# PyPI's LibTorch exports a std::filesystem::remove_all of its own, which crashes, so the real one must come first.
if("stdc++" IN_LIST CMAKE_CXX_IMPLICIT_LINK_LIBRARIES)
  target_link_options(candle_learn INTERFACE LINKER:--push-state,--no-as-needed,-lstdc++,--pop-state)
endif()

# See cmake/gloo/gloo/context.h. A LibTorch that ships Gloo's headers is searched first.
set(gloo_headers ${CMAKE_CURRENT_BINARY_DIR}/gloo_headers)
configure_file(${PROJECT_SOURCE_DIR}/cmake/gloo/gloo/context.h ${gloo_headers}/gloo/context.h COPYONLY)
foreach(header algorithm.h common/error.h rendezvous/store.h transport/device.h)
  file(CONFIGURE OUTPUT ${gloo_headers}/gloo/${header} CONTENT "#include <gloo/context.h>\n")
endforeach()
set_source_files_properties(src/process_group.cpp PROPERTIES COMPILE_OPTIONS "-idirafter;${gloo_headers}"
                                                             COMPILE_DEFINITIONS USE_C10D_GLOO)

include(${PROJECT_SOURCE_DIR}/cmake/CudaLearn.cmake)
