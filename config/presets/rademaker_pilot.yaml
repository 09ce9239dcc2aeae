# Rademaker, Hogeweg and Vos (2019), first stage: a narrow network against pseudo-absences within 1,000 km.
min_records: 10
filters: {min_decimals: 2, min_year: 1900, drop_undated: false}
weight_records: false
background: buffer
pseudo_absences: {count: 1000, buffer_km: 1000}
folds: {design: split, runs: 5, test_share: 0.15}
evaluation: {area: background}
models: [dnn]
dnn:
  widths: [50, 25, 25, 25]
  dropout: [0.3, 0.5, 0.3, 0.5]
  epochs: 125
  batch_size: 75
  learning_rate: 0.001
  min_steps: 0
  map_from: first_run
