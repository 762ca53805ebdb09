candle_library(
  signal
  SOURCES band_pass.cpp channel_names.cpp filtered_span.cpp hum.cpp preprocessing.cpp recording.cpp resample.cpp
          spherical_spline.cpp zero_phase.cpp
  PUBLIC candle::geometry
  PRIVATE hwy::hwy)
