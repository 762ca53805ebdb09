candle_library(
  geometry
  SOURCES atlas.cpp equal_area.cpp fitting.cpp icosphere.cpp merge_regions.cpp mesh.cpp point_search.cpp remesh.cpp surface_search.cpp volume.cpp
  PUBLIC candle::core
  PRIVATE nanoflann::nanoflann)
