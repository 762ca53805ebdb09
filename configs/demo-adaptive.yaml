# A short training of the adaptive model, on the data set of demo.yaml.
model:
  architecture: adaptive
  rate: 125
train:
  steps: 700
  batch: 4
  micro_batch: 1
  learning_rate: 2.0e-3
  schedule: cosine
  clip_norm: 2
  validate_every: 175
  validation_windows: 64
  test_windows: 128
