# The builds that tools/sanitize makes.
set(CANDLE_SANITIZE "" CACHE STRING "What to give -fsanitize=, such as address,undefined or thread")

if(CANDLE_SANITIZE)
  # -O1 compiles faster than -O0, since less is left to instrument. Fortified calls would pass ASan's checks by.
  add_compile_options(-fsanitize=${CANDLE_SANITIZE} -fno-sanitize-recover=all -O1 -g1 -fno-omit-frame-pointer
                      -U_FORTIFY_SOURCE $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=0>)
  add_link_options(-fsanitize=${CANDLE_SANITIZE})
endif()
