# A small data set with all that candle-eval breaks scores down by. It needs no outside files.
heads:
  count: 24
  mistakes: [conductivity, electrodes, template]
sources:
  count: 256
dynamics:
  trials: 1
  duration: 4
split:
  held_out_patterns: 0.15
eval:
  windows: 100
  tuning_windows: 32
  channels: [all, 32, 19]
