"""The parts of a run that can be asked for by name."""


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
