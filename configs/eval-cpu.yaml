# The paper's protocol cut down to one core: few heads, short runs, and a small model that trains for a minute.
# tools/paper-tables uses it. Give the folder that holds the three inputs: --set data=FOLDER.
data: data
heads:
  count: 20
  atlas: atlases/lh.nmm_994.annot
  mistakes: [template]
sources:
  count: 400
  maps: maps/neuroquery
dynamics:
  connectome: connectomes/connectivity_998.zip
  trials: 1
  duration: 2
split:
  held_out_patterns: 0.1
model:
  rate: 125
  blocks: 1
  width: 64
  heads: 2
  head_size: 32
  attention_size: 32
train:
  steps: 880
  batch: 16
  learning_rate: 3.0e-3
  schedule: cosine
  clip_norm: 1
  validate_every: 880
  validation_windows: 32
  test_windows: 0
eval:
  windows: 150
  lead_fields: [true, template]
