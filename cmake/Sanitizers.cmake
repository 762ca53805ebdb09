# The builds that tools/sanitize makes.
set(CANDLE_SANITIZE "" CACHE STRING "What to give -fsanitize=, such as address,undefined or thread")

if(CANDLE_SANITIZE)
  # -O1 compiles faster than -O0, since less is left to instrument. Fortified calls would pass ASan's checks by.
  add_compile_options(-fsanitize=${CANDLE_SANITIZE} -fno-sanitize-recover=all -O1 -g1 -fno-omit-frame-pointer
                      -U_FORTIFY_SOURCE)
  # Watching scopes keeps each of Eigen's temporaries in memory, which makes the tests several times as slow.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fno-sanitize-address-use-after-scope>)
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>) # false alarms about std::optional at -O1
  add_link_options(-fsanitize=${CANDLE_SANITIZE})
endif()

# At -O1 the SIMD kernels keep their vectors in memory.
function(candle_optimise_sanitized_kernels)
  if(NOT CANDLE_SANITIZE MATCHES address)
    return()
  endif()
  foreach(source IN LISTS ARGN)
    file(STRINGS ${source} is_kernel REGEX "hwy/foreach_target.h")
    if(is_kernel)
      set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS -O2)
    endif()
  endforeach()
endfunction()
