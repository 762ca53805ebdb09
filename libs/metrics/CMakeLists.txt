candle_library(
  metrics
  SOURCES localisation.cpp overlap.cpp statistics.cpp
  PUBLIC candle::geometry)
