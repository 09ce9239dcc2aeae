from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/jobs.smk"
include: "rules/retrieve.smk"


if DEMO in workflow.configfiles:

    include: "rules/demo.smk"


if settings.occurrences:

    include: "rules/layers.smk"
    include: "rules/records.smk"
    include: "rules/neighbours.smk"
    include: "rules/sampling.smk"
    include: "rules/models.smk"
    include: "rules/evaluation.smk"
    include: "rules/prediction.smk"
    include: "rules/recommendation.smk"
    include: "rules/ranges.smk"
    include: "rules/projection.smk"
    include: "rules/tuning.smk"
    include: "rules/figures.smk"


include: "rules/indicators.smk"
include: "rules/report.smk"
include: "rules/targets.smk"


rule all:
    default_target: True
    input:
        "results/report.html",
        INDICATOR_FILES,
        MODEL_FILES,


# A workflow that imports these rules may later bind their names to variants, which are watched on their own.
for name in WATCHED:
    rule_named(name)


onstart:
    start_run()


onsuccess:
    end_run()


onerror:
    end_run()
