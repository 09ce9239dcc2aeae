# Rademaker, Hogeweg and Vos (2019), third stage: a wide network against pseudo-absences from all land.
# The paper also gave it the other species as predictors; `cooccurrence` turns that on.
min_records: 10
filters: {min_decimals: 2, min_year: 1900, drop_undated: true}
weight_records: false
background: random
pseudo_absences: {count: 2000, buffer_km: 1000}
folds: {design: split, runs: 5, test_share: 0.15}
evaluation: {area: background}
models: [dnn]
dnn:
  widths: [250, 200, 150, 100]
  dropout: [0.3, 0.5, 0.3, 0.5]
  epochs: 125
  batch_size: 75
  learning_rate: 0.001
  min_steps: 0
  map_from: first_run
