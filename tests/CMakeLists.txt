find_package(doctest REQUIRED)

add_library(test_support STATIC support/main.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC doctest::doctest candle::core)
candle_compile_options(test_support)

# One program for each folder under unit/, which may look into the private headers of the library of that name.
file(GLOB folders RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
# Watching the folders finds new files without the check at every build that CONFIGURE_DEPENDS would add.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS unit)
foreach(library ${folders})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS unit/${library})
  file(GLOB sources unit/${library}/*.cpp)
  candle_program(test-${library} SOURCES ${sources} LINK test_support candle::${library} hwy::hwy)
  target_include_directories(test-${library} PRIVATE ${PROJECT_SOURCE_DIR}/libs/${library}/src)
  add_test(NAME ${library} COMMAND test-${library})
endforeach()
if(TARGET test-learn)
  target_link_libraries(test-learn PRIVATE torch)
endif()

# Apart from test-learn, so that TSan can run it without LibTorch.
candle_program(test-prefetcher SOURCES threads/prefetcher.cpp LINK test_support)
target_include_directories(test-prefetcher PRIVATE ${PROJECT_SOURCE_DIR}/libs/learn/src)
add_test(NAME prefetcher COMMAND test-prefetcher)

# Built by test_install.py as a project of its own. It stands here for the linter.
candle_program(outside-project SOURCES package/main.cpp LINK candle::learn)
set_target_properties(outside-project PROPERTIES EXCLUDE_FROM_ALL ON)

candle_program(probe-bem SOURCES probes/bem.cpp LINK candle::head)
candle_program(probe-volume SOURCES probes/volume.cpp LINK candle::formats)
candle_program(probe-recording SOURCES probes/recording.cpp LINK candle::formats)
candle_program(probe-damage SOURCES fuzz/readers.cpp fuzz/replay.cpp LINK candle::formats)
candle_program(probe-signal SOURCES probes/signal.cpp LINK candle::formats)
candle_program(probe-dynamics SOURCES probes/dynamics.cpp LINK candle::formats candle::dynamics)
candle_program(probe-inverse SOURCES probes/inverse.cpp LINK candle::formats candle::inverse candle::metrics)
candle_program(probe-learn SOURCES probes/learn.cpp LINK candle::learn torch)
target_include_directories(probe-learn PRIVATE ${PROJECT_SOURCE_DIR}/libs/learn/src)
