candle_library(
  localize
  SOURCES channel_choice.cpp describe.cpp localize.cpp peaks.cpp result_page.cpp segments.cpp sources_file.cpp
  PUBLIC candle::learn
  PRIVATE candle::report nlohmann_json::nlohmann_json)
