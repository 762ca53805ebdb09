# The test of the shipped model: a real head and patterns that it never trained on, simulated with a skull of
# 0.01 S/m and electrodes 2 mm off along each axis, and solved with the nominal head. tools/score-shipped runs it.
seed: 31
data: data
heads:
  subjects: [subjects/sample_ecog]
  count: 4
  atlas: atlases/lh.nmm_994.annot
  mistakes: [both]
  variation:
    size: 0
    warp_mm: 0
    skull_thickness: [1, 1]
    skull_conductivity: [1.6667, 1.6667]
    cap_turn_degrees: 0
    electrode_shift_mm: 2
sources:
  count: 200
  variations: 1
  backgrounds: 20
  maps: maps/neuroquery
dynamics:
  connectome: connectomes/connectivity_998.zip
  trials: 1
  duration: 2
split:
  fractions: [0, 0.3, 0.7]  # the baselines are tuned on the first part
scenarios:
  extent: [0.002, 0.03]
  extent_of_each: true
  uniform_extent: 1
mismatch:
  none: 0
  both: 1
conditions:
  flipped: 0.5
eval:
  windows: 96
  tuning_windows: 24
  patterns: [all]
