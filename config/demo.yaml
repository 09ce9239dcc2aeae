# A simulated world, with records as dirty and biased as a GBIF download. The species' true niches are known.
occurrences:
  path: resources/demo/occurrences.csv
predictors:
  rasters: [resources/demo/current.tif, resources/demo/terrain.tif]
  categorical: [soil]
sites:
  survey: resources/demo/sites.csv
scenarios:
  warmer: [resources/demo/warmer.tif]
projection:
  dispersal_km: 300
indicators:
  tailings:
    table: resources/demo/abundance.csv
    metadata: resources/demo/samples.csv
    taxonomy: resources/demo/taxonomy.csv
    class_column: habitat
    experiments: 200
