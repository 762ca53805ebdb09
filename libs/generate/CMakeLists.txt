candle_library(
  generate
  SOURCES cohort.cpp generate.cpp plan.cpp simulations.cpp summary.cpp
  PUBLIC candle::dataset candle::head
  PRIVATE nlohmann_json::nlohmann_json)
