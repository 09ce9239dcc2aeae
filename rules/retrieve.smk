"""Records and climate by name. These rules run where Snakemake does, since a cluster's nodes may have no network."""

from rangecast.retrieve.settings import CLIMATE, RECORDS

if settings.retrieve and settings.retrieve.species:

    rule retrieve_records:
        input:
            changes("retrieve_records"),
        output:
            archive=RECORDS,
            source="resources/gbif/occurrences.source.json",
        params:
            **step(
                "scripts/retrieve_records.py",
                species=settings.retrieve.species,
                kingdom=settings.retrieve.kingdom,
                method=settings.retrieve.method,
            ),
        threads: 1
        resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
        localrule: True
        log: "logs/retrieve_records.log"
        conda: ENV
        shell: RUN


if settings.retrieve and settings.retrieve.climate:

    rule retrieve_climate:
        input:
            changes("retrieve_climate"),
        output:
            raster=CLIMATE,
            source="resources/climate/{climate}.source.json",
        params:
            **step(
                "scripts/retrieve_climate.py",
                name=lambda wildcards: wildcards.climate,
                provider=settings.retrieve.climate,
                resolution=settings.retrieve.resolution,
                variables=settings.retrieve.variables,
            ),
        threads: 1
        resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
        wildcard_constraints:
            climate=r"[\w-]+",
        localrule: True
        log: "logs/retrieve_climate/{climate}.log"
        conda: ENV
        shell: RUN
