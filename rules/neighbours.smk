"""Other species as predictors, today and in the scenarios."""

from rangecast.projection.settings import NeighbourLayers

if HAS_NEIGHBOURS:

    rule add_neighbours:
        input:
            changes("add_neighbours"),
            kept="results/records/kept.parquet",
            environment="results/layers/current",
        output:
            stack=directory(STACK),
        params:
            **step(
                "scripts/add_neighbours.py",
                settings=settings.cooccurrence.model_dump(include=set(NeighbourLayers.model_fields)),
                seed=settings.seed,
            ),
        threads: 1
        resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
        priority: 1
        log: "logs/add_neighbours.log"
        conda: ENV
        shell: RUN

    rule move_neighbours:
        input:
            changes("move_neighbours"),
            today=STACK,
            climate="results/layers/scenarios/{scenario}",
        output:
            stack=directory("results/layers/with_neighbours/scenarios/{scenario}"),
        params:
            **step(
                "scripts/move_neighbours.py",
                steps=lambda wildcards: settings.cooccurrence.steps_to(settings.scenarios[wildcards.scenario]),
                dispersal_km=settings.cooccurrence.dispersal_km,
            ),
        threads: 1
        resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
        priority: 1
        log: "logs/move_neighbours/{scenario}.log"
        conda: ENV
        shell: RUN
