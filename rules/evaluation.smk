"""Scores on held-out places, and SHAP values."""


rule evaluate:
    input:
        changes("evaluate"),
        model="results/species/{species}/model.npz",
        sample="results/species/{species}/data/sample.npz",
    output:
        evaluation="results/species/{species}/data/evaluation.npz",
    params:
        **step("scripts/evaluate.py", settings=settings.evaluation, seed=settings.seed),
    threads: 1
    resources: **needs(mem_mb=(2000, 100), runtime=(1, 0.1))
    group: packed("scoring")
    localrule: SUBMITTED
    priority: largest_first
    log: "logs/evaluate/{species}.log"
    conda: ENV
    shell: RUN


rule explain:
    input:
        changes("explain"),
        model="results/species/{species}/model.npz",
        sample="results/species/{species}/data/sample.npz",
    output:
        explanation="results/species/{species}/data/explanation.npz",
        importance="results/species/{species}/importance.csv",
        curves="results/species/{species}/response_curves.csv",
    params:
        **step("scripts/explain.py", seed=settings.seed),
    threads: 1
    resources: **needs(mem_mb=(2000, 100), runtime=(1, 0.1))
    group: packed("scoring")
    localrule: SUBMITTED
    priority: largest_first
    log: "logs/explain/{species}.log"
    conda: ENV
    shell: RUN
