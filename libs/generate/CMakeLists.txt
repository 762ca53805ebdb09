candle_library(
  generate
  SOURCES cohort.cpp connectomes.cpp estimate.cpp generate.cpp map_files.cpp plan.cpp recorded_noise.cpp simulations.cpp
          source_patterns.cpp summary.cpp
  PUBLIC candle::dataset candle::head
  PRIVATE candle_dynamics_gpu nlohmann_json::nlohmann_json)
