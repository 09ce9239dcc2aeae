"""Ranges under the scenarios, and their summaries."""

import re

from rangecast.projection.precheck import precheck
from rangecast.projection.settings import check_projection, groups_of

checked(check_projection, settings.scenarios, settings.cooccurrence, HAS_GRID)

SCENARIO_FILES = {name: user_files(one.rasters, f"scenarios.{name}", find_maps) for name, one in settings.scenarios.items()}
CLIMATE_GROUPS = groups_of(settings.scenarios)
if workflow.is_main_process:
    for name, one in settings.scenarios.items():
        future, today = (checked(find_maps, part.rasters, name) for part in (one, settings.predictors))
        checked(precheck, name, one, future, settings.predictors, today, code_digest(WORKFLOW / "scripts/align_scenario.py"))


wildcard_constraints:
    scenario="|".join(map(re.escape, settings.scenarios)) or "(?!)",


rule align_scenario:
    input:
        changes("align_scenario"),
        files=lambda wildcards: SCENARIO_FILES[wildcards.scenario](wildcards),
        today_files=LAYER_FILES,
        today="results/layers/current",
    output:
        stack=directory("results/layers/scenarios/{scenario}"),
    params:
        **step(
            "scripts/align_scenario.py",
            name=lambda wildcards: wildcards.scenario,
            scenario=lambda wildcards: settings.scenarios[wildcards.scenario].model_dump(exclude={"year", "group", "neighbours"}),
            predictors=settings.predictors,
        ),
    threads: 1
    resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
    # Retrieved layers are first checked here, so this comes before any training.
    priority: 50
    log: "logs/align_scenario/{scenario}.log"
    conda: ENV
    shell: RUN


rule project:
    input:
        changes("project"),
        model="results/species/{species}/model.npz",
        sample="results/species/{species}/data/sample.npz",
        today=STACK,
        future=str(Path(STACK).parent / "scenarios" / "{scenario}"),
        today_map="results/species/{species}/maps/current.tif",
        today_range="results/species/{species}/data/range.npz",
    output:
        suitability="results/species/{species}/maps/{scenario}.tif",
        extrapolation="results/species/{species}/maps/extrapolation/{scenario}.tif",
        ranges="results/species/{species}/maps/ranges/{scenario}.tif",
        change="results/species/{species}/maps/change/{scenario}.tif",
        areas="results/species/{species}/data/change/{scenario}.npz",
    params:
        **step("scripts/project.py", scenario=lambda wildcards: wildcards.scenario, settings=settings.projection, seed=settings.seed),
    threads: cores_per_species
    resources: **needs(mem_mb=(2000, 100), runtime=(2, 4))
    group: packed("maps")
    localrule: SUBMITTED
    priority: largest_first
    log: "logs/project/{scenario}/{species}.log"
    conda: ENV
    shell: RUN


rule tabulate_change:
    input:
        changes("tabulate_change"),
        areas=each_species("results/species/{species}/data/change/{scenario}.npz", scenario=list(settings.scenarios)),
    output:
        table="results/range_change.csv",
    params:
        **step("scripts/tabulate_change.py", scenarios={name: one.model_dump(include={"year", "group"}) for name, one in settings.scenarios.items()}),
    threads: 1
    resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
    log: "logs/tabulate_change.log"
    conda: ENV
    shell: RUN


rule map_agreement:
    input:
        changes("map_agreement"),
        suitability=lambda wildcards: expand("results/species/{species}/maps/{one}.tif", species=wildcards.species, one=CLIMATE_GROUPS[wildcards.climate_group]),
        ranges=lambda wildcards: expand("results/species/{species}/maps/ranges/{one}.tif", species=wildcards.species, one=CLIMATE_GROUPS[wildcards.climate_group]),
        stack="results/layers/current",
    output:
        raster="results/species/{species}/maps/agreement/{climate_group}.tif",
    params:
        **step("scripts/map_agreement.py"),
    threads: 1
    resources: **needs(mem_mb=(2000, 100), runtime=(2, 4))
    group: packed("maps")
    localrule: SUBMITTED
    priority: largest_first
    log: "logs/map_agreement/{climate_group}/{species}.log"
    conda: ENV
    shell: RUN


rule project_richness:
    input:
        changes("project_richness"),
        changes=lambda wildcards: each_species("results/species/{species}/maps/change/{scenario}.tif", scenario=wildcards.scenario)(wildcards),
        today="results/ranges.csv",
        table="results/range_change.csv",
        stack="results/layers/current",
    output:
        raster="results/richness/{scenario}.tif",
    params:
        **step("scripts/project_richness.py", name=lambda wildcards: wildcards.scenario),
    threads: 1
    resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
    log: "logs/project_richness/{scenario}.log"
    conda: ENV
    shell: RUN
