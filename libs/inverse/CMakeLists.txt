candle_library(
  inverse
  SOURCES champagne.cpp fast_ires.cpp gbf.cpp methods.cpp minimum_norm.cpp row_space.cpp scanning.cpp
          solver.cpp white_model.cpp whitening.cpp
  PUBLIC candle::head)
