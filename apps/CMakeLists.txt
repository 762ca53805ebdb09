find_package(Boost CONFIG REQUIRED COMPONENTS program_options)

add_library(app_support STATIC common/command_line.cpp common/head_options.cpp)
target_include_directories(app_support PUBLIC .)
target_link_libraries(app_support PUBLIC candle::head Boost::program_options)
candle_compile_options(app_support)

candle_program(make-template SOURCES make_template.cpp LINK app_support)
candle_program(demo-recording SOURCES demo_recording.cpp LINK app_support candle::dataset)
# These two serve the build and the demo, and are not installed.
set_target_properties(make-template demo-recording PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

candle_program(candle-head SOURCES candle_head.cpp LINK app_support candle::report)
candle_program(simgen SOURCES simgen.cpp LINK app_support candle::generate)
candle_program(candle-train SOURCES candle_train.cpp LINK app_support candle::learn candle::report)

# See common/models.hpp. Naming the library's file leaves out its need of `learn`.
add_library(infer_main OBJECT candle_infer.cpp common/infer_options.cpp)
target_link_libraries(infer_main PRIVATE app_support candle::localize)
candle_compile_options(infer_main)
candle_program(candle-infer-model SOURCES common/with_models.cpp LINK infer_main app_support)
candle_program(candle-infer SOURCES common/without_models.cpp $<TARGET_OBJECTS:infer_main>
               LINK app_support $<TARGET_FILE:candle_localize> candle::cluster candle::inverse candle::report)
target_include_directories(candle-infer PRIVATE ${PROJECT_SOURCE_DIR}/libs/learn/include)
if(NOT CANDLE_SANITIZE STREQUAL thread) # see tools/sanitize
  add_dependencies(candle-infer candle-infer-model)
endif()

candle_program(candle-eval SOURCES candle_eval.cpp LINK app_support candle::evaluate)

set(programs candle-head simgen candle-train candle-infer candle-infer-model candle-eval)
add_custom_target(programs DEPENDS ${programs} demo-recording)
set(installed_programs ${programs} PARENT_SCOPE)
