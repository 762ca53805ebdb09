candle_library(
  report
  SOURCES chart.cpp heat_colour.cpp cortex_strip.cpp html.cpp image.cpp page.cpp raster.cpp samples.cpp
          colouring.cpp display_cortex.cpp figure.cpp lettering.cpp scalp_map.cpp slices.cpp viewer.cpp
          head_picture.cpp pen.cpp traces.cpp training_curves.cpp
  PUBLIC candle::inverse
  PRIVATE Freetype::Freetype hwy::hwy nlohmann_json::nlohmann_json PNG::PNG yaml-cpp::yaml-cpp)
candle_embed(candle_report page_style ${CMAKE_CURRENT_SOURCE_DIR}/src/page.css)
candle_embed(candle_report viewer_markup ${CMAKE_CURRENT_SOURCE_DIR}/src/viewer.html)
foreach(script cortex signals viewer)
  candle_embed(candle_report ${script}_script ${CMAKE_CURRENT_SOURCE_DIR}/src/${script}.js)
endforeach()
