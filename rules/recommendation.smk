"""Which species to expect at a place, and the sampling effort that LOF finds."""

from rangecast.recommendation.command import RECOMMENDER

ALL_MODELS = {
    "kept": "results/records/kept.parquet",
    "species": "results/records/species.json",
    "models": each_species("results/species/{species}/model.npz"),
    "stack": STACK,
}
EFFORT = {"table": "results/effort.csv"} | ({"raster": "results/effort.tif"} if HAS_GRID else {})
FROM_ALL_MODELS = [RECOMMENDER, *expand("results/recommendations/{sites}.csv", sites=settings.sites)]
if "lof" in settings.models:
    FROM_ALL_MODELS.extend(EFFORT.values())
RESULTS.append(lambda wildcards: FROM_ALL_MODELS if ALL_MODELS["models"](wildcards) else [])


rule fit_intercepts:
    input:
        **ALL_MODELS,
    output:
        recommender=RECOMMENDER,
    params:
        **step(),
    threads: lambda wildcards: spare_cores(workflow, 1)
    log:
        "logs/fit_intercepts.log",
    conda:
        ENV
    shell:
        RUN


rule recommend_sites:
    input:
        recommender=RECOMMENDER,
        sites="results/sites/{sites}.npz",
    output:
        table="results/recommendations/{sites}.csv",
    params:
        **step(top=settings.recommendation.top),
    threads: lambda wildcards: spare_cores(workflow, 1)
    log:
        "logs/recommend_sites/{sites}.log",
    conda:
        ENV
    shell:
        RUN


rule score_recommendation:
    input:
        **ALL_MODELS,
    output:
        table="results/recommendation_scores.csv",
    params:
        **step(top=settings.recommendation.top),
    log:
        "logs/score_recommendation.log",
    conda:
        ENV
    shell:
        RUN


rule map_effort:
    input:
        member="results/models/lof.npz",
        stack="results/layers/current",
    output:
        **EFFORT,
    params:
        **step(),
    log:
        "logs/map_effort.log",
    conda:
        ENV
    shell:
        RUN
