"""Scores on held-out places, and SHAP values."""

RESULTS.append(each_species("results/species/{species}/data/evaluation.npz", "results/species/{species}/importance.csv"))


rule evaluate:
    input:
        model="results/species/{species}/model.npz",
        sample="results/species/{species}/data/sample.npz",
    output:
        evaluation="results/species/{species}/data/evaluation.npz",
    params:
        **step(settings=settings.evaluation, seed=settings.seed),
    log:
        "logs/evaluate/{species}.log",
    conda:
        ENV
    shell:
        RUN


rule explain:
    input:
        model="results/species/{species}/model.npz",
        sample="results/species/{species}/data/sample.npz",
    output:
        explanation="results/species/{species}/data/explanation.npz",
        importance="results/species/{species}/importance.csv",
        curves="results/species/{species}/response_curves.csv",
    params:
        **step(seed=settings.seed),
    log:
        "logs/explain/{species}.log",
    conda:
        ENV
    shell:
        RUN
