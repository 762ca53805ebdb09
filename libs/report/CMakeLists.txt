candle_library(
  report
  SOURCES cortex_picture.cpp html.cpp image.cpp page.cpp raster.cpp traces.cpp
  PUBLIC candle::head
  PRIVATE PNG::PNG yaml-cpp::yaml-cpp)
candle_embed(candle_report page_style ${CMAKE_CURRENT_SOURCE_DIR}/src/page.css)
