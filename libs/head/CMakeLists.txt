candle_library(
  head
  SOURCES anatomy.cpp head_cache.cpp paint_regions.cpp
          bem.cpp bem_elements.cpp bem_matrix.cpp bem_solver.cpp coarse_correction.cpp coregistration.cpp
          cortex_files.cpp dipole_fields.cpp dipoles.cpp head.cpp ready_lead_field.cpp standard_caps.cpp subject_files.cpp
          head_file.cpp sensors.cpp shells.cpp subject.cpp subject_atlas.cpp synthetic.cpp template_head.cpp
          problem.cpp problem_parts.cpp t1_alignment.cpp tiled_shells.cpp
          brain_envelope.cpp normalised_t1.cpp ray_fan.cpp shells_from_mri.cpp voxel_grid.cpp head_settings.cpp mask.cpp
  PUBLIC candle::formats
  PRIVATE hwy::hwy yaml-cpp::yaml-cpp)
