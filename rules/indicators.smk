"""Indicator taxa: one job per study."""

STUDY_FILES = {
    "ranking": "results/indicators/{study}/ranking.csv",
    "classes": "results/indicators/{study}/classes.csv",
    "accuracy": "results/indicators/{study}/accuracy.csv",
    "networks": "results/indicators/{study}/networks.csv",
    "overlap": "results/indicators/{study}/overlap.csv",
    "samples": "results/indicators/{study}/samples.csv",
    "votes": "results/indicators/{study}/votes.png",
    "separation": "results/indicators/{study}/separation.png",
    "lineages": "results/indicators/{study}/taxonomy.png",
    "summary": "results/indicators/{study}/study.json",
}
STUDY_INPUTS = {
    name: {
        key: user_file(path, f"indicators.{name}.{key}")
        for key, path in study.model_dump(include={"table", "metadata", "taxonomy"}, exclude_none=True).items()
    }
    for name, study in settings.indicators.items()
}
INDICATOR_FILES = expand(list(STUDY_FILES.values()), study=settings.indicators)


rule find_indicators:
    input:
        changes("find_indicators"),
        unpack(lambda wildcards: {key: file(wildcards) for key, file in STUDY_INPUTS[wildcards.study].items()}),
    output:
        **STUDY_FILES,
    params:
        **step("scripts/find_indicators.py", tensorflow=always, study=lambda wildcards: settings.indicators[wildcards.study], seed=settings.seed),
    threads: 1
    resources: **needs(mem_mb=(8000, 20_000), runtime=(240, 600), gpu=always)
    priority: 1
    log: "logs/find_indicators/{study}.log"
    conda: ENV
    shell: RUN
