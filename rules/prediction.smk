"""Today's suitability, on the map and at the user's sites."""

SITE_TABLES = {name: user_file(path, f"sites.{name}") for name, path in settings.sites.items()}
RESULTS.extend(expand("results/predictions/{sites}.csv", sites=settings.sites))
if HAS_GRID:
    RESULTS.append(each_species("results/species/{species}/maps/current.tif"))


rule map_current:
    input:
        model="results/species/{species}/model.npz",
        stack=STACK,
    output:
        raster="results/species/{species}/maps/current.tif",
    params:
        **step(),
    threads: cores_per_species
    log:
        "logs/map_current/{species}.log",
    conda:
        ENV
    shell:
        RUN


rule read_sites:
    input:
        table=lambda wildcards: SITE_TABLES[wildcards.sites](wildcards),
        stack=STACK,
    output:
        sites="results/sites/{sites}.npz",
    params:
        **step(columns=settings.occurrences.columns, crs=settings.occurrences.crs),
    log:
        "logs/read_sites/{sites}.log",
    conda:
        ENV
    shell:
        RUN


rule predict_sites:
    input:
        model="results/species/{species}/model.npz",
        sites="results/sites/{sites}.npz",
    output:
        suitability="results/species/{species}/data/sites/{sites}.npy",
    params:
        **step(),
    threads: cores_per_species
    log:
        "logs/predict_sites/{sites}/{species}.log",
    conda:
        ENV
    shell:
        RUN


rule tabulate_sites:
    input:
        sites="results/sites/{sites}.npz",
        species="results/records/species.json",
        columns=lambda wildcards: each_species("results/species/{species}/data/sites/{sites}.npy", sites=wildcards.sites)(wildcards),
    output:
        table="results/predictions/{sites}.csv",
    params:
        **step(),
    log:
        "logs/tabulate_sites/{sites}.log",
    conda:
        ENV
    shell:
        RUN
