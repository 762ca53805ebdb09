candle_library(
  head
  SOURCES bem.cpp bem_elements.cpp bem_matrix.cpp bem_solver.cpp coregistration.cpp dipole_potentials.cpp dipoles.cpp head.cpp
          head_file.cpp sensors.cpp shells.cpp subject.cpp subject_atlas.cpp synthetic.cpp template_head.cpp
          tiled_shells.cpp
  PUBLIC candle::formats
  PRIVATE hwy::hwy)
