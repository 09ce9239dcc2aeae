"""The page that presents a run, with the checksums of what it was made from."""

from rangecast.report.provenance import this_release
from rangecast.runner.digests import library_digest

# The input functions of the user's files, by the key of the config that names them.
SOURCES = {f"indicators.{name}": list(files.values()) for name, files in STUDY_INPUTS.items()}
MODEL_RESULTS = {}

if settings.occurrences:
    SOURCES = {
        "occurrences": [RECORD_FILES, SYNONYMS],
        **({"filters": [RANGE_MAPS]} if settings.filters.range_maps else {}),
        "predictors": [LAYER_FILES],
        **{f"sites.{name}": [file] for name, file in SITE_TABLES.items()},
        **{f"scenarios.{name}": [files] for name, files in SCENARIO_FILES.items()},
        **SOURCES,
    }
    OVERVIEW = ["results/figures/model_comparison.png", "results/model_comparison.csv"]
    if HAS_GRID:
        OVERVIEW += ["results/figures/richness.png", "results/ranges.csv"]
    if settings.scenarios:
        OVERVIEW.append("results/range_change.csv")
    if "lof" in settings.models and HAS_GRID:
        OVERVIEW.append("results/figures/effort.png")
    # These scores are made only on request. Once they are there, the report keeps them up to date and shows them.
    OVERVIEW += filter(os.path.exists, ["results/recommendation_scores.csv"])
    MODEL_RESULTS = {
        "species": "results/records/species.json",
        "cleaning": "results/cleaning.csv",
        "provenance": "results/records/provenance.json",
        "stacks": ["results/layers/current", *expand("results/layers/scenarios/{name}", name=settings.scenarios)],
        "evaluations": each_species("results/species/{species}/data/evaluation.npz"),
        "figures": each_species(*SPECIES_FIGURES),
        "overview": OVERVIEW,
        **({"ranges": "results/ranges.csv"} if HAS_GRID else {}),
        **({"range_change": "results/range_change.csv"} if settings.scenarios else {}),
    }


rule checksum:
    input:
        changes("checksum"),
        files=lambda wildcards: [path for files in SOURCES[wildcards.key] for path in as_list(files(wildcards))],
    output:
        listing="results/checksums/{key}.npz",
    params:
        **step("scripts/checksum.py", key=lambda wildcards: wildcards.key),
    threads: 1
    resources: **needs(mem_mb=(1000, 0), runtime=(1, 1))
    group: packed("checksum")
    localrule: SUBMITTED
    log: "logs/checksum/{key}.log"
    conda: ENV
    shell: RUN


rule write_report:
    input:
        changes("write_report"),
        checksums=expand("results/checksums/{key}.npz", key=SOURCES),
        studies=expand(STUDY_FILES["summary"], study=settings.indicators),
        **MODEL_RESULTS,
    output:
        page="results/report.html",
    params:
        **step("scripts/write_report.py", config=settings, code=library_digest(), release=this_release(), failed=FAILED_SPECIES),
    threads: 1
    resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
    log: "logs/write_report.log"
    conda: ENV
    shell: RUN
