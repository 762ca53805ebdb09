candle_library(
  metrics
  SOURCES overlap.cpp
  PUBLIC candle::geometry)
