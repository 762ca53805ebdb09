# Off by default, because ccache cannot then reuse anything, and a missing #include would go unseen.
option(CANDLE_PRECOMPILE_HEADERS "Parse Eigen, fmt and LibTorch once, which shortens a build from nothing" OFF)

if(CANDLE_PRECOMPILE_HEADERS)
  # A header serves only files that are compiled with the same predefined macros.
  add_compile_options(-pthread)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  foreach(target common_headers torch_headers)
    add_library(${target} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
    target_link_libraries(${target} PRIVATE Eigen3::Eigen fmt::fmt)
    target_compile_options(${target} PRIVATE -fno-math-errno)
    target_precompile_headers(${target} PRIVATE <Eigen/Dense> <algorithm> <filesystem> <fmt/ranges.h> <fmt/format.h>
                                                <functional> <map> <set>)
  endforeach()
  target_link_libraries(torch_headers PRIVATE torch)
  target_precompile_headers(torch_headers PRIVATE <torch/nn/module.h> <torch/types.h>)
endif()

function(candle_precompile_headers target)
  if(CANDLE_PRECOMPILE_HEADERS AND target MATCHES "learn$")
    target_precompile_headers(${target} REUSE_FROM torch_headers)
  elseif(CANDLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM common_headers)
  endif()
endfunction()
