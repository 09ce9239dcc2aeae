# A Rangecast project. Relative paths start at the folder of this file.
# Only `occurrences` and `predictors` are needed. config/README.md in the repository lists every key.

occurrences:
  # A GBIF download as served, an iNaturalist export, or a CSV, Excel, Parquet or SQLite file. A list works too.
  path: data/occurrences.zip
  # Only where the column names are not the usual ones:
  # columns: {species: Taxon, x: Long, y: Lat}

predictors:
  # Any rasters that GDAL reads. They are aligned to one grid.
  rasters: [data/current/*.tif]
  # Layers whose values are classes, by name:
  # categorical: [koppen]
  # Without rasters: background points with their values, and the same columns in the occurrence file.
  # table: data/background.csv

# Names, or a number N for the N most recorded. By default, all. The others still show where people looked.
# species: [Alces alces]

# A species needs this many records after cleaning. Below about 20, expect wide intervals.
# min_records: 10

# A paper's settings (rademaker_global, ...), or `independent` so that a changed species is redone alone.
# preset: rademaker_global

# By default the most accurate set measured. The final model is their ensemble.
# models: [dnn, maxent]

# random, buffer, mixed or target_group. By default one is picked from the records, and the report says why.
# background: target_group

# How far the species can reach. Headline scores are taken within it: smaller is a harder test.
# pseudo_absences: {buffer_km: 500}

# Tables of places to predict at. A `site` column is carried over.
# sites: {survey: data/survey_sites.csv}

# Other climates, from the same provider as `predictors`.
# scenarios: {rcp85: [data/bc85bi50/*.tif]}

# Indicator taxa from an abundance table. A project may have only this section.
# indicators:
#   cdiff: {table: data/otu.shared, metadata: data/meta.tsv, class_column: disease_stat}
