"""Which species to expect at a place, and the sampling effort that LOF finds."""

from rangecast.recommendation.command import RECOMMENDER

ALL_MODELS = {
    "kept": "results/records/kept.parquet",
    "species": "results/records/species.json",
    "models": each_species("results/species/{species}/model.npz"),
    "stack": STACK,
}
EFFORT = {"table": "results/effort.csv"} | ({"raster": "results/effort.tif"} if HAS_GRID else {})


rule fit_intercepts:
    input:
        changes("fit_intercepts"),
        **ALL_MODELS,
    output:
        recommender=RECOMMENDER,
    params:
        **step("scripts/fit_intercepts.py"),
    threads: spare_cores(1)
    resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
    log: "logs/fit_intercepts.log"
    conda: ENV
    shell: RUN


rule recommend_sites:
    input:
        changes("recommend_sites"),
        recommender=RECOMMENDER,
        sites="results/sites/{sites}.npz",
    output:
        table="results/recommendations/{sites}.csv",
    params:
        **step("scripts/recommend_sites.py", top=settings.recommendation.top),
    threads: spare_cores(1)
    resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
    log: "logs/recommend_sites/{sites}.log"
    conda: ENV
    shell: RUN


rule score_recommendation:
    input:
        changes("score_recommendation"),
        **ALL_MODELS,
    output:
        table="results/recommendation_scores.csv",
    params:
        **step("scripts/score_recommendation.py", top=settings.recommendation.top),
    threads: 1
    resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
    log: "logs/score_recommendation.log"
    conda: ENV
    shell: RUN


rule map_effort:
    input:
        changes("map_effort"),
        member="results/models/lof.npz",
        stack="results/layers/current",
    output:
        **EFFORT,
    params:
        **step("scripts/map_effort.py"),
    threads: 1
    resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
    log: "logs/map_effort.log"
    conda: ENV
    shell: RUN
