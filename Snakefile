from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/retrieve.smk"


if not workflow.overwrite_configfiles and not Path("config.yaml").exists():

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


include: "rules/indicators.smk"
include: "rules/report.smk"
include: "rules/targets.smk"


rule all:
    default_target: True
    input:
        RESULTS,
