# A small run that needs no outside files: minutes on two cores.
heads:
  count: 20
sources:
  count: 256
dynamics:
  trials: 1
  duration: 4
model:
  rate: 125
  blocks: 1
  width: 64
  heads: 2
  head_size: 32
  attention_size: 32
train:
  steps: 1500
  batch: 16
  learning_rate: 3.0e-3
  schedule: cosine
  clip_norm: 1
  log_every: 10
  validate_every: 250
  validation_windows: 96
  test_windows: 256
