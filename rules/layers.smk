"""The layers, aligned once."""

LAYER_FILES = user_files(settings.predictors.rasters or [settings.predictors.table], "predictors", find_maps)


rule align_layers:
    input:
        files=LAYER_FILES,
    output:
        stack=directory("results/layers/current"),
    params:
        **step(settings=settings.predictors, columns={} if HAS_GRID else settings.occurrences.columns),
    log:
        "logs/align_layers.log",
    conda:
        ENV
    shell:
        RUN
