"""The layers, aligned once."""

LAYER_FILES = user_files(settings.predictors.rasters or [settings.predictors.table], "predictors", find_maps)


rule align_layers:
    input:
        changes("align_layers"),
        files=LAYER_FILES,
    output:
        stack=directory("results/layers/current"),
    params:
        **step("scripts/align_layers.py", settings=settings.predictors, columns={} if HAS_GRID else settings.occurrences.columns),
    threads: 1
    resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
    priority: 1
    log: "logs/align_layers.log"
    conda: ENV
    shell: RUN
