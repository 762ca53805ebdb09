candle_library(
  inverse
  SOURCES row_space.cpp sloreta.cpp solver.cpp
  PUBLIC candle::core)
