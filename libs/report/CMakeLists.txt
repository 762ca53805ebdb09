candle_library(
  report
  SOURCES chart.cpp cortex_picture.cpp cortex_strip.cpp html.cpp image.cpp page.cpp raster.cpp traces.cpp
          head_picture.cpp pen.cpp
  PUBLIC candle::head
  PRIVATE PNG::PNG yaml-cpp::yaml-cpp)
candle_embed(candle_report page_style ${CMAKE_CURRENT_SOURCE_DIR}/src/page.css)
