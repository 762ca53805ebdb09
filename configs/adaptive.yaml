# The shipped model. tools/train-shipped makes its four data sets from this file, and trains on them.
data: data
heads:
  count: 14
  atlas: atlases/lh.nmm_994.annot
  electrodes: fsaverage_1005
  mistakes: [both, template]
  variation:
    skull_thickness: [0.6, 1.4]
    cap_turn_degrees: 1
    electrode_shift_mm: 2
sources:
  count: 800
  backgrounds: 40
  maps: maps/neuroquery
dynamics:
  connectome: connectomes/connectivity_998.zip
  trials: 1
  duration: 3.2
split:
  fractions: [0.88, 0.12, 0]
scenarios:
  network: 42
  discharge: 28
  evoked: 6
  propagation: 3
  seizure: 11
  none: 10
  extent: [0.0014, 0.045]
  uniform_extent: 0.55
  extent_of_each: true
  together: 0.25
  uneven: 0.25
  spike_ms: [5, 28]
noise:
  white: 6
  coloured: 1
mismatch:
  none: 15
  both: 70
  template: 15
conditions:
  channels: [16, 19, 19, 19, 19, 21, 25, 32, 32, 48, 64, 64, 64, 64, 64, 64, 64, 76, 128, 256]
  flipped: 0.5
  refolded: 0.8
  coarser_atlas: 0.1
  hardship_share: 0.33
  shorter: 0.25
  longer: 0.05
  averaged: 0.2
  correlated_background: 0.45
  blink: 0.15
  muscle: 0.15
  narrow_band: 0.15
  noise_free: 0.3
  cleaned: 0.25
  covariance: 0.25
model:
  architecture: adaptive
  rate: 125
train:
  steps: 10000
  batch: 16
  micro_batch: 1
  optimiser: soap
  learning_rate: 3.0e-3
  schedule: cosine
  weight_decay: 0.05
  clip_norm: 2
  save_minutes: 2
  validate_every: 10000
  validation_windows: 64
  test_windows: 0
