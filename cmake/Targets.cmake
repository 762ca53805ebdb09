# Flags of our own code. Products and sums are fused only where a kernel asks for it, so that results do not
# depend on the compiler's choice.
function(candle_compile_options target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -ffp-contract=off -fno-math-errno
                                           $<$<BOOL:${CANDLE_WERROR}>:-Werror>)
  target_link_options(${target} PRIVATE LINKER:--as-needed)
  candle_precompile_headers(${target})
endfunction()

# Puts the target candle_NAME in the CMake package, as candle::NAME.
function(candle_export name)
  set_target_properties(candle_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS candle_${name} EXPORT candle ARCHIVE DESTINATION lib INCLUDES DESTINATION include)
endfunction()

# candle_library(NAME SOURCES files... PUBLIC targets... PRIVATE targets...) defines candle::NAME.
function(candle_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  list(TRANSFORM ARG_SOURCES PREPEND src/)
  add_library(candle_${name} STATIC ${ARG_SOURCES})
  candle_optimise_sanitized_kernels(${ARG_SOURCES})
  add_library(candle::${name} ALIAS candle_${name})
  target_include_directories(candle_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
  target_compile_features(candle_${name} PUBLIC cxx_std_23)
  target_link_libraries(candle_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  candle_compile_options(candle_${name})
  candle_export(${name})
  install(DIRECTORY include/ DESTINATION include)
endfunction()

# candle_program(NAME SOURCES files... LINK targets...)
function(candle_program name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_LINK})
  candle_compile_options(${name})
endfunction()

# Compiles a text file into `target` as the string view `candle::embedded::NAME`, declared in <embedded/NAME.hpp>.
function(candle_embed target name file)
  file(READ ${file} text)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(
    CONFIGURE
    OUTPUT embedded/${name}.hpp
    CONTENT
      "#pragma once\n#include <string_view>\nnamespace candle::embedded {\ninline constexpr std::string_view @name@ = R\"embedded(@text@)embedded\";\n}\n"
    @ONLY)
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
