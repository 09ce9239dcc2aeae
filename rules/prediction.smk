"""Today's suitability, on the map and at the user's sites."""

SITE_TABLES = {name: user_file(path, f"sites.{name}") for name, path in settings.sites.items()}


rule map_current:
    input:
        changes("map_current"),
        model="results/species/{species}/model.npz",
        stack=STACK,
    output:
        raster="results/species/{species}/maps/current.tif",
    params:
        **step("scripts/map_current.py"),
    threads: cores_per_species
    resources: **needs(mem_mb=(2000, 100), runtime=(2, 4))
    group: packed("maps")
    localrule: SUBMITTED
    priority: largest_first
    log: "logs/map_current/{species}.log"
    conda: ENV
    shell: RUN


rule read_sites:
    input:
        changes("read_sites"),
        table=lambda wildcards: SITE_TABLES[wildcards.sites](wildcards),
        stack=STACK,
    output:
        sites="results/sites/{sites}.npz",
    params:
        **step("scripts/read_sites.py", columns=settings.occurrences.columns, crs=settings.occurrences.crs),
    threads: 1
    resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
    priority: 1
    log: "logs/read_sites/{sites}.log"
    conda: ENV
    shell: RUN


rule predict_sites:
    input:
        changes("predict_sites"),
        model="results/species/{species}/model.npz",
        sites="results/sites/{sites}.npz",
    output:
        suitability="results/species/{species}/data/sites/{sites}.npy",
    params:
        **step("scripts/predict_sites.py"),
    threads: cores_per_species
    resources: **needs(mem_mb=(2000, 100), runtime=(1, 0.1))
    group: packed("scoring")
    localrule: SUBMITTED
    priority: largest_first
    log: "logs/predict_sites/{sites}/{species}.log"
    conda: ENV
    shell: RUN


rule tabulate_sites:
    input:
        changes("tabulate_sites"),
        sites="results/sites/{sites}.npz",
        species="results/records/species.json",
        columns=lambda wildcards: each_species("results/species/{species}/data/sites/{sites}.npy", sites=wildcards.sites)(wildcards),
    output:
        table="results/predictions/{sites}.csv",
    params:
        **step("scripts/tabulate_sites.py"),
    threads: 1
    resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
    log: "logs/tabulate_sites/{sites}.log"
    conda: ENV
    shell: RUN
