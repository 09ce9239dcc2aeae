"""Where each species lives today, and how many live in each cell."""

if HAS_GRID:
    RESULTS.extend(["results/ranges.csv", "results/richness/current.tif"])
    RESULTS.append(each_species("results/species/{species}/maps/{kind}/current.tif", kind=["ranges", "extrapolation"]))


rule map_range:
    input:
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
            rule=settings.projection.threshold,
            reach_km=settings.projection.reach_km,
            scoring_area=settings.evaluation.area,
            seed=settings.seed,
        ),
    log:
        "logs/map_range/{species}.log",
    conda:
        ENV
    shell:
        RUN


rule tabulate_ranges:
    input:
        ranges=each_species("results/species/{species}/data/range.npz"),
        evaluations=each_species("results/species/{species}/data/evaluation.npz"),
    output:
        table=report("results/ranges.csv", category="All species"),
    params:
        **step(),
    log:
        "logs/tabulate_ranges.log",
    conda:
        ENV
    shell:
        RUN


rule map_richness:
    input:
        distributions=each_species("results/species/{species}/maps/distribution.tif"),
        table="results/ranges.csv",
        stack="results/layers/current",
    output:
        raster="results/richness/current.tif",
    params:
        **step(),
    log:
        "logs/map_richness.log",
    conda:
        ENV
    shell:
        RUN
