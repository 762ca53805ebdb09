candle_library(
  inverse
  SOURCES algebra.cpp champagne.cpp explained.cpp fast_ires.cpp gbf.cpp graph_modes.cpp methods.cpp minimum_norm.cpp
          row_space.cpp scanning.cpp solver.cpp white_model.cpp whitening.cpp
  PUBLIC candle::head)
