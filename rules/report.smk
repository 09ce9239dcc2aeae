"""The page that presents a run, with the checksums of what it was made from."""

import os

from rangecast.report.provenance import this_release

RESULTS.append("results/report.html")
SOURCES = {f"indicators.{name}": list(files.values()) for name, files in STUDY_INPUTS.items()}
MODEL_RESULTS = {}

if settings.occurrences:

    include: "figures.smk"

    NAMED = {
        "occurrences": RECORD_FILES(None) + SYNONYMS(None),
        "filters": RANGE_MAPS(None),
        "predictors": LAYER_FILES(None),
        **{f"sites.{name}": [file(None)] for name, file in SITE_TABLES.items()},
        **{f"scenarios.{name}": files(None) for name, files in SCENARIO_FILES.items()},
    }
    SOURCES = {key: files for key, files in NAMED.items() if files} | SOURCES
    OVERVIEW = ["results/figures/model_comparison.png", "results/model_comparison.csv"]
    if HAS_GRID:
        OVERVIEW += ["results/figures/richness.png", "results/ranges.csv"]
    if settings.scenarios:
        OVERVIEW.append("results/range_change.csv")
    if "lof" in settings.models and HAS_GRID:
        OVERVIEW.append("results/figures/effort.png")
    # These scores are made only on request. Once they are there, the report keeps them up to date and shows them.
    OVERVIEW += filter(os.path.exists, ["results/recommendation_scores.csv"])
    RESULTS.extend(OVERVIEW)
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
        files=lambda wildcards: SOURCES[wildcards.key],
    output:
        listing="results/checksums/{key}.npz",
    params:
        **step(key=lambda wildcards: wildcards.key),
    log:
        "logs/checksum/{key}.log",
    conda:
        ENV
    shell:
        RUN


rule write_report:
    input:
        checksums=expand("results/checksums/{key}.npz", key=SOURCES),
        studies=expand(STUDY_FILES["summary"], study=settings.indicators),
        **MODEL_RESULTS,
    output:
        page="results/report.html",
    params:
        **step(config=settings, code=CODE, release=this_release(), failed=FAILED_SPECIES),
    log:
        "logs/write_report.log",
    conda:
        ENV
    shell:
        RUN
