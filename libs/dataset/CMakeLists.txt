candle_library(
  dataset
  SOURCES export.cpp layout.cpp reader.cpp sampler.cpp sensor_noise.cpp splits.cpp writer.cpp
  PUBLIC candle::cluster candle::dynamics candle::head)
