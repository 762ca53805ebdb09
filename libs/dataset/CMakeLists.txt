candle_library(
  dataset
  SOURCES layout.cpp reader.cpp sampler.cpp splits.cpp writer.cpp
  PUBLIC candle::cluster candle::dynamics candle::formats)
