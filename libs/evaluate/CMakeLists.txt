candle_library(
  evaluate
  SOURCES channel_subset.cpp contenders.cpp epochs.cpp evaluate.cpp exchange.cpp report.cpp resection.cpp scoring.cpp
          simulated.cpp spread.cpp stimulation.cpp summary.cpp tables.cpp tuning.cpp
  PUBLIC candle::cluster
  PRIVATE candle::dataset candle::localize candle::metrics candle::report)
