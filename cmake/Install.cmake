# What `cmake --install` lays out: programs, data, manual, and the libraries as the package `candle`.
include(CMakePackageConfigHelpers)
include(CheckCXXSourceCompiles)

install(DIRECTORY ${PROJECT_BINARY_DIR}/share/candle DESTINATION share)
install(DIRECTORY configs DESTINATION share/candle)
install(DIRECTORY docs DESTINATION share/doc/candle)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/candle)

install(TARGETS ${installed_programs} RUNTIME DESTINATION bin)
# `tools/run install` has put the dependencies in the prefix by now. The programs must then look nowhere else, but
# conda's compiler and MPI's flags link in paths of their own, which CMake would leave.
install(CODE "set(runtime ${runtime_folder})\nset(programs ${installed_programs})")
install(CODE [[
  if(IS_DIRECTORY "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${runtime}")
    foreach(program IN LISTS programs)
      file(RPATH_SET FILE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin/${program}" NEW_RPATH "$ORIGIN/../${runtime}/lib")
    endforeach()
  endif()]])

# Eigen aligns and allocates differently with AVX or ASan, so a matrix would not survive its way from a library to
# a program compiled with either.
check_cxx_source_compiles("#if !__x86_64__ || __AVX__\n#error\n#endif\nint main() {}" CANDLE_PLAIN_X86_64)
if(CANDLE_PLAIN_X86_64)
  target_compile_options(candle_core INTERFACE $<INSTALL_INTERFACE:$<$<COMPILE_LANGUAGE:CXX>:-mno-avx>>)
  target_compile_definitions(candle_core INTERFACE $<INSTALL_INTERFACE:EIGEN_MALLOC_ALREADY_ALIGNED=1>)
endif()

set(package lib/cmake/candle)
install(EXPORT candle NAMESPACE candle:: FILE candle-targets.cmake DESTINATION ${package})
configure_package_config_file(cmake/candle-config.cmake.in candle-config.cmake INSTALL_DESTINATION ${package})
write_basic_package_version_file(candle-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/candle-config.cmake ${PROJECT_BINARY_DIR}/candle-config-version.cmake
              cmake/Dependencies.cmake libs/core/src/installed_data.cpp DESTINATION ${package})
