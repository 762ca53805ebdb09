candle_library(
  head
  SOURCES bem.cpp bem_elements.cpp bem_matrix.cpp bem_solver.cpp coarse_correction.cpp coregistration.cpp
          cortex_files.cpp dipole_fields.cpp dipoles.cpp head.cpp ready_lead_field.cpp standard_caps.cpp subject_files.cpp
          head_file.cpp sensors.cpp shells.cpp subject.cpp subject_atlas.cpp synthetic.cpp template_head.cpp
          tiled_shells.cpp
  PUBLIC candle::formats
  PRIVATE hwy::hwy)
