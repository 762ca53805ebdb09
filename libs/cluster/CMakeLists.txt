candle_library(
  cluster
  SOURCES launch.cpp share_out.cpp stop_signal.cpp world.cpp
  PUBLIC candle::core
  PRIVATE MPI::MPI_CXX)
