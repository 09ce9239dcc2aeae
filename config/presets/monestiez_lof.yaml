# Monestiez and Botella (2019), run LOF: all species together, with a sampling effort for each 4 km square.
# It needs layers named chbio_1, chbio_5, chbio_12, etp, alti, slope, awc_top, bs_top and clc.
species: 300
filters: {min_identification_score: 0.85}
predictors: {categorical: [clc]}
weight_records: false
background: random
pseudo_absences: {per_square: 3, square_km: 4}
models: [lof]
lof:
  cell_size: 4
  points_per_cell: 6
  min_cell_records: 6
  ridge: 0.001
  clamp: false
  derived: {water_balance: chbio_12 - etp}
  recode:
    spht:
      layer: clc # CORINE Land Cover 2012, by raster code
      classes:
        cultivated: [12, 13, 15, 16, 20, 21, 22]
        grasslands: [18, 26, 27, 28]
        forest: [23, 24, 25, 29]
        urban: [1, 2, 3, 4, 6, 10, 11]
      otherwise: other
  terms: [
    etp, etp^2, water_balance, water_balance^2, chbio_1, chbio_1^2, chbio_5, chbio_5^2, alti, alti^2,
    slope, slope^2, awc_top, awc_top^2, bs_top, bs_top^2, spht, slope * water_balance,
  ]
