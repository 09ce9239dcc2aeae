"""Where each species lives today, and how many live in each cell."""


rule map_range:
    input:
        changes("map_range"),
        model="results/species/{species}/model.npz",
        sample="results/species/{species}/data/sample.npz",
        suitability="results/species/{species}/maps/current.tif",
        stack=STACK,
        **TARGET_GROUP,
    output:
        distribution="results/species/{species}/maps/distribution.tif",
        ranges="results/species/{species}/maps/ranges/current.tif",
        extrapolation="results/species/{species}/maps/extrapolation/current.tif",
        measured="results/species/{species}/data/range.npz",
    params:
        **step(
            "scripts/map_range.py",
            rule=settings.projection.threshold,
            reach_km=settings.projection.reach_km,
            scoring_area=settings.evaluation.area,
            seed=settings.seed,
        ),
    threads: 1
    resources: **needs(mem_mb=(2000, 100), runtime=(2, 4))
    group: packed("maps")
    localrule: SUBMITTED
    priority: largest_first
    log: "logs/map_range/{species}.log"
    conda: ENV
    shell: RUN


rule tabulate_ranges:
    input:
        changes("tabulate_ranges"),
        ranges=each_species("results/species/{species}/data/range.npz"),
        evaluations=each_species("results/species/{species}/data/evaluation.npz"),
    output:
        table=report("results/ranges.csv", category="All species"),
    params:
        **step("scripts/tabulate_ranges.py"),
    threads: 1
    resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
    log: "logs/tabulate_ranges.log"
    conda: ENV
    shell: RUN


rule map_richness:
    input:
        changes("map_richness"),
        distributions=each_species("results/species/{species}/maps/distribution.tif"),
        table="results/ranges.csv",
        stack="results/layers/current",
    output:
        raster="results/richness/current.tif",
    params:
        **step("scripts/map_richness.py"),
    threads: 1
    resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
    log: "logs/map_richness.log"
    conda: ENV
    shell: RUN
