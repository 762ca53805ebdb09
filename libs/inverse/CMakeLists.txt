candle_library(
  inverse
  SOURCES row_space.cpp sloreta.cpp solver.cpp whitening.cpp
  PUBLIC candle::head)
