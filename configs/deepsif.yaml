# DeepSIF with its own optimiser's settings, on as many windows as the paper's model sees.
model:
  architecture: deepsif
train:
  learning_rate: 3.0e-4
  weight_decay: 1.0e-6
