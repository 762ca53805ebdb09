# The builds that tools/sanitize makes.
set(CANDLE_SANITIZE "" CACHE STRING "What to give -fsanitize=, such as address,undefined or thread")

if(CANDLE_SANITIZE)
  # -O1 compiles faster than -O0, since less is left to instrument. Fortified calls would pass ASan's checks by.
  add_compile_options(-fsanitize=${CANDLE_SANITIZE} -fno-sanitize-recover=all -O1 -g1 -fno-omit-frame-pointer
                      -U_FORTIFY_SOURCE -pthread
                      $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=0>)
  add_link_options(-fsanitize=${CANDLE_SANITIZE})

  # Parsing these anew for each file would take a third of the build.
  set(common_headers <Eigen/Dense> <algorithm> <filesystem> <fmt/ranges.h> <fmt/format.h> <functional> <map> <set>)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  foreach(target common_headers torch_headers)
    add_library(${target} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
    target_link_libraries(${target} PRIVATE Eigen3::Eigen fmt::fmt)
    target_compile_options(${target} PRIVATE -fno-math-errno)
    target_precompile_headers(${target} PRIVATE ${common_headers})
  endforeach()
  target_link_libraries(torch_headers PRIVATE torch)
  target_precompile_headers(torch_headers PRIVATE <torch/nn/module.h> <torch/types.h>)
endif()

function(candle_precompile_headers target)
  if(CANDLE_SANITIZE AND target MATCHES "learn$")
    target_precompile_headers(${target} REUSE_FROM torch_headers)
  elseif(CANDLE_SANITIZE)
    target_precompile_headers(${target} REUSE_FROM common_headers)
  endif()
endfunction()
