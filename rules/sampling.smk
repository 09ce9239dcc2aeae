"""Pseudo-absences, and the sample table with its folds."""

from rangecast.sampling.settings import WITH_TARGET_GROUP

# Only a background that may use the target group makes a species depend on the others' records.
TARGET_GROUP = {"community": "results/records/community.npz"} if settings.background in WITH_TARGET_GROUP else {}


rule gather_community:
    input:
        changes("gather_community"),
        kept="results/records/kept.parquet",
        species="results/records/species.json",
        stack="results/layers/current",
    output:
        community="results/records/community.npz",
    params:
        **step(
            "scripts/gather_community.py",
            settings=settings.pseudo_absences,
            folds=settings.folds,
            seed=settings.seed,
            kind=settings.background,
            weight_records=settings.weight_records,
            min_records=settings.min_records,
        ),
    threads: 1
    resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
    priority: 1
    log: "logs/gather_community.log"
    conda: ENV
    shell: RUN


rule draw_background:
    input:
        changes("draw_background"),
        presences="results/species/{species}/data/presences.npz",
        stack="results/layers/current",
        **TARGET_GROUP,
    output:
        background="results/species/{species}/data/background.npz",
    params:
        **step("scripts/draw_background.py", kind=settings.background, settings=settings.pseudo_absences, seed=settings.seed),
    threads: 1
    resources: **needs(mem_mb=(2000, 100), runtime=(1, 0.1))
    group: packed("sampling")
    localrule: SUBMITTED
    priority: largest_first
    log: "logs/draw_background/{species}.log"
    conda: ENV
    shell: RUN


rule extract:
    input:
        changes("extract"),
        presences="results/species/{species}/data/presences.npz",
        background="results/species/{species}/data/background.npz",
        stack=STACK,
        **TARGET_GROUP,
    output:
        sample="results/species/{species}/data/sample.npz",
    params:
        **step(
            "scripts/extract.py",
            roles=roles_of(settings.models),
            folds=settings.folds,
            seed=settings.seed,
            weight_records=settings.weight_records,
        ),
    threads: 1
    resources: **needs(mem_mb=(2000, 100), runtime=(1, 0.1))
    group: packed("sampling")
    localrule: SUBMITTED
    priority: largest_first
    log: "logs/extract/{species}.log"
    conda: ENV
    shell: RUN
