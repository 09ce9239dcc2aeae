"""Cleaning: all records at once, and then each species' share."""

from rangecast.records.roster import modelled_name

if not settings.occurrences.path:
    refuse("config.yaml: `occurrences.path` names no file")

RECORD_FILES = user_files(settings.occurrences.path, "occurrences.path")
SYNONYMS = user_files([settings.occurrences.synonyms] if settings.occurrences.synonyms else [], "occurrences.synonyms")
RANGE_MAPS = user_files(settings.filters.range_maps, "filters.range_maps", find_maps)


checkpoint clean_records:
    input:
        changes("clean_records"),
        files=RECORD_FILES,
        synonyms=SYNONYMS,
        range_maps=RANGE_MAPS,
        stack="results/layers/current",
    output:
        species="results/records/species.json",
        kept="results/records/kept.parquet",
        fates="results/records/fates.parquet",
        provenance="results/records/provenance.json",
        cleaning="results/cleaning.csv",
    params:
        **step(
            "scripts/clean_records.py",
            occurrences=settings.occurrences,
            filters=settings.filters,
            wanted=settings.species,
            min_records=settings.min_records,
        ),
    threads: spare_cores(1, most=4)
    resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
    priority: 1
    log: "logs/clean_records.log"
    conda: ENV
    shell: RUN


if hasattr(checkpoints, "clean_records"):
    CHECKPOINTS[__name__] = checkpoints.clean_records


# The shared files change with any species' records, so the digest of its own decides whether a species is redone.
# Asking the checkpoint for one of them keeps Snakemake from comparing digests before they are known.
rule filter_records:
    input:
        changes("filter_records"),
        kept=lambda wildcards: ancient(cleaned().kept),
        fates=ancient("results/records/fates.parquet"),
        stack="results/layers/current",
    output:
        presences="results/species/{species}/data/presences.npz",
        records="results/species/{species}/records.csv",
    params:
        **step(
            "scripts/filter_records.py",
            unwatched=["results/records/kept.parquet", "results/records/fates.parquet"],
            species=lambda wildcards: checked(modelled_name, listed_species(), wildcards.species),
            digest=lambda wildcards: listed_species()[wildcards.species].digest,
        ),
    threads: 1
    resources: **needs(mem_mb=(2000, 100), runtime=(1, 0.1))
    group: packed("sampling")
    localrule: SUBMITTED
    priority: largest_first
    log: "logs/filter_records/{species}.log"
    conda: ENV
    shell: RUN
