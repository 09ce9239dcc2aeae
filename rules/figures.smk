"""The summary of scores, and the figures."""

SPECIES_MAP = "results/species/{species}/maps/current.tif"
SPECIES_RECORDS = "results/species/{species}/records.csv"
SPECIES_FIGURES = ["results/species/{species}/figures"]
if HAS_GRID:
    SPECIES_FIGURES += ["results/species/{species}/maps/current.png", "results/species/{species}/range_figures"]
if settings.scenarios:
    SPECIES_FIGURES.append("results/species/{species}/scenario_figures")
BY_SPECIES = {"category": "Species", "subcategory": "{species}"}
RESULTS.extend(["results/summary.csv", each_species("results/species/{species}/model.npz", *SPECIES_FIGURES)])


rule summarise:
    input:
        species="results/records/species.json",
        evaluations=each_species("results/species/{species}/data/evaluation.npz"),
    output:
        summary=report("results/summary.csv", category="All species"),
        comparison=report("results/model_comparison.csv", category="All species"),
        figure=report("results/figures/model_comparison.png", category="All species"),
    params:
        **step(models=settings.models, failed=FAILED_SPECIES),
    log:
        "logs/summarise.log",
    conda:
        ENV
    shell:
        RUN


rule plot_species:
    input:
        evaluation="results/species/{species}/data/evaluation.npz",
        explanation="results/species/{species}/data/explanation.npz",
        **({"raster": SPECIES_MAP, "records": SPECIES_RECORDS} if HAS_GRID else {}),
    output:
        figures=report(directory("results/species/{species}/figures"), patterns=["{name}.png"], **BY_SPECIES),
        **({"picture": report("results/species/{species}/maps/current.png", **BY_SPECIES)} if HAS_GRID else {}),
    params:
        **step(),
    log:
        "logs/plot_species/{species}.log",
    conda:
        ENV
    shell:
        RUN


rule plot_range:
    input:
        measured="results/species/{species}/data/range.npz",
        distribution="results/species/{species}/maps/distribution.tif",
        ranges="results/species/{species}/maps/ranges/current.tif",
        extrapolation="results/species/{species}/maps/extrapolation/current.tif",
        records=SPECIES_RECORDS,
    output:
        figures=report(directory("results/species/{species}/range_figures"), patterns=["{name}.png"], **BY_SPECIES),
    params:
        **step(),
    log:
        "logs/plot_range/{species}.log",
    conda:
        ENV
    shell:
        RUN


rule plot_scenarios:
    input:
        today=SPECIES_MAP,
        records=SPECIES_RECORDS,
        suitability=expand("results/species/{{species}}/maps/{name}.tif", name=settings.scenarios),
        changes=expand("results/species/{{species}}/maps/change/{name}.tif", name=settings.scenarios),
        extrapolations=expand("results/species/{{species}}/maps/extrapolation/{name}.tif", name=settings.scenarios),
        agreements=expand("results/species/{{species}}/maps/agreement/{name}.tif", name=CLIMATE_GROUPS),
    output:
        figures=report(directory("results/species/{species}/scenario_figures"), patterns=["{name}.png"], **BY_SPECIES),
    params:
        **step(),
    log:
        "logs/plot_scenarios/{species}.log",
    conda:
        ENV
    shell:
        RUN


rule plot_richness:
    input:
        today="results/richness/current.tif",
        scenarios=expand("results/richness/{name}.tif", name=settings.scenarios),
    output:
        figure=report("results/figures/richness.png", category="All species"),
    params:
        **step(),
    log:
        "logs/plot_richness.log",
    conda:
        ENV
    shell:
        RUN


rule plot_effort:
    input:
        raster="results/effort.tif",
        stack="results/layers/current",
    output:
        figure=report("results/figures/effort.png", category="All species"),
    params:
        **step(),
    log:
        "logs/plot_effort.log",
    conda:
        ENV
    shell:
        RUN
