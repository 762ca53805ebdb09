candle_library(
  dynamics
  SOURCES connectome.cpp integrator.cpp patterns.cpp
  PUBLIC candle::geometry
  PRIVATE hwy::hwy)
