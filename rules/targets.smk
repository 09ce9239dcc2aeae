"""What the default target makes of the species, and the parts of a run that can be asked for by name."""

MODEL_FILES = []
if settings.occurrences:
    OF_EACH = ["records.csv", "model.npz", "importance.csv", "data/evaluation.npz"]
    FROM_ALL = [RECOMMENDER, *expand("results/recommendations/{sites}.csv", sites=settings.sites)]
    if "lof" in settings.models:
        FROM_ALL.extend(EFFORT.values())
    if HAS_GRID:
        PERIODS = ["current", *settings.scenarios]
        MODEL_FILES += expand("results/richness/{period}.tif", period=PERIODS)
        OF_EACH += expand("maps/{kind}{period}.tif", kind=["", "ranges/", "extrapolation/"], period=PERIODS)
        OF_EACH += expand("maps/change/{scenario}.tif", scenario=settings.scenarios)
        OF_EACH += expand("maps/agreement/{group}.tif", group=CLIMATE_GROUPS)
    MODEL_FILES += [
        "results/cleaning.csv",
        "results/summary.csv",
        *OVERVIEW,
        *expand("results/predictions/{sites}.csv", sites=settings.sites),
        each_species("results/species/{species}/{file}", *SPECIES_FIGURES, file=OF_EACH),
        lambda wildcards: FROM_ALL if ALL_MODELS["models"](wildcards) else [],
    ]


rule records:
    input:
        target("records", ["occurrences"], "results/cleaning.csv"),


rule predictions:
    input:
        target("predictions", ["occurrences", "sites"], expand("results/predictions/{sites}.csv", sites=settings.sites)),


rule indicators:
    input:
        target("indicators", ["indicators"], INDICATOR_FILES),


rule tuning:
    input:
        target("tuning", ["occurrences"], ["results/tuning/trials.csv", "results/tuning/gain.csv"]),


rule recommendation_scores:
    input:
        target("recommendation_scores", ["occurrences"], "results/recommendation_scores.csv"),
