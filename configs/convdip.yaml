# ConvDip with its own optimiser's settings, on as many windows as the paper's model sees.
model:
  architecture: convdip
train:
  steps: 22400
  batch: 8
  learning_rate: 1.0e-3
  weight_decay: 0
  log_every: 80
  validate_every: 1120
