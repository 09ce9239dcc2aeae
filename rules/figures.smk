"""The summary of scores, and the figures."""

SPECIES_MAP = "results/species/{species}/maps/current.tif"
SPECIES_RECORDS = "results/species/{species}/records.csv"
SPECIES_FIGURES = ["results/species/{species}/figures"]
if HAS_GRID:
    SPECIES_FIGURES += ["results/species/{species}/maps/current.png", "results/species/{species}/range_figures"]
if settings.scenarios:
    SPECIES_FIGURES.append("results/species/{species}/scenario_figures")
BY_SPECIES = {"category": "Species", "subcategory": "{species}"}


rule summarise:
    input:
        changes("summarise"),
        species="results/records/species.json",
        evaluations=each_species("results/species/{species}/data/evaluation.npz"),
    output:
        summary=report("results/summary.csv", category="All species"),
        comparison=report("results/model_comparison.csv", category="All species"),
        figure=report("results/figures/model_comparison.png", category="All species"),
    params:
        **step("scripts/summarise.py", models=settings.models, failed=FAILED_SPECIES),
    threads: 1
    resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
    log: "logs/summarise.log"
    conda: ENV
    shell: RUN


rule plot_species:
    input:
        changes("plot_species"),
        evaluation="results/species/{species}/data/evaluation.npz",
        explanation="results/species/{species}/data/explanation.npz",
        **({"raster": SPECIES_MAP, "records": SPECIES_RECORDS} if HAS_GRID else {}),
    output:
        figures=report(directory("results/species/{species}/figures"), patterns=["{name}.png"], **BY_SPECIES),
        **({"picture": report("results/species/{species}/maps/current.png", **BY_SPECIES)} if HAS_GRID else {}),
    params:
        **step("scripts/plot_species.py"),
    threads: 1
    resources: **needs(mem_mb=(2000, 100), runtime=(1, 0.1))
    group: packed("figures")
    localrule: SUBMITTED
    priority: largest_first
    log: "logs/plot_species/{species}.log"
    conda: ENV
    shell: RUN


rule plot_range:
    input:
        changes("plot_range"),
        measured="results/species/{species}/data/range.npz",
        distribution="results/species/{species}/maps/distribution.tif",
        ranges="results/species/{species}/maps/ranges/current.tif",
        extrapolation="results/species/{species}/maps/extrapolation/current.tif",
        records=SPECIES_RECORDS,
    output:
        figures=report(directory("results/species/{species}/range_figures"), patterns=["{name}.png"], **BY_SPECIES),
    params:
        **step("scripts/plot_range.py"),
    threads: 1
    resources: **needs(mem_mb=(2000, 100), runtime=(1, 0.1))
    group: packed("figures")
    localrule: SUBMITTED
    priority: largest_first
    log: "logs/plot_range/{species}.log"
    conda: ENV
    shell: RUN


rule plot_scenarios:
    input:
        changes("plot_scenarios"),
        today=SPECIES_MAP,
        records=SPECIES_RECORDS,
        suitability=expand("results/species/{{species}}/maps/{name}.tif", name=settings.scenarios),
        changes=expand("results/species/{{species}}/maps/change/{name}.tif", name=settings.scenarios),
        extrapolations=expand("results/species/{{species}}/maps/extrapolation/{name}.tif", name=settings.scenarios),
        agreements=expand("results/species/{{species}}/maps/agreement/{name}.tif", name=CLIMATE_GROUPS),
    output:
        figures=report(directory("results/species/{species}/scenario_figures"), patterns=["{name}.png"], **BY_SPECIES),
    params:
        **step("scripts/plot_scenarios.py"),
    threads: 1
    resources: **needs(mem_mb=(2000, 100), runtime=(1, 0.1))
    group: packed("figures")
    localrule: SUBMITTED
    priority: largest_first
    log: "logs/plot_scenarios/{species}.log"
    conda: ENV
    shell: RUN


rule plot_richness:
    input:
        changes("plot_richness"),
        today="results/richness/current.tif",
        scenarios=expand("results/richness/{name}.tif", name=settings.scenarios),
    output:
        figure=report("results/figures/richness.png", category="All species"),
    params:
        **step("scripts/plot_richness.py"),
    threads: 1
    resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
    log: "logs/plot_richness.log"
    conda: ENV
    shell: RUN


rule plot_effort:
    input:
        changes("plot_effort"),
        raster="results/effort.tif",
        stack="results/layers/current",
    output:
        figure=report("results/figures/effort.png", category="All species"),
    params:
        **step("scripts/plot_effort.py"),
    threads: 1
    resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
    log: "logs/plot_effort.log"
    conda: ENV
    shell: RUN
