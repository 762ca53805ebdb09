candle_library(
  dataset
  SOURCES artefacts.cpp conditions.cpp export.cpp layout.cpp measurement.cpp other_anatomy.cpp random_cap.cpp
          reader.cpp sampler.cpp sensor_noise.cpp splits.cpp writer.cpp
  PUBLIC candle::cluster candle::dynamics candle::head)
