"""The `tuning` target: a job per choice of one model's settings, judged on inner spatial folds."""

from rangecast.tuning.species import choose_species

TUNED = settings.tuning.model
TRIALS = checked(settings.tuning.trials, getattr(settings, TUNED))


rule tune:
    input:
        samples=lambda wildcards: expand(
            "results/species/{species}/data/sample.npz",
            species=checked(choose_species, listed_species().values(), settings.tuning.species),
        ),
        community="results/records/community.npz",
        donor=DONOR if MODELS[TUNED].pretrained and callable(DONOR) else [],
    output:
        trial="results/tuning/data/{model}/{trial,[0-9]+}.npz",
    params:
        **step(
            name=TUNED,
            settings=lambda wildcards: TRIALS[int(wildcards.trial)],
            inner_folds=settings.tuning.inner_folds,
            seed=settings.seed,
        ),
    log:
        "logs/tune/{model}/{trial}.log",
    conda:
        ENV
    shell:
        RUN


rule compare_trials:
    input:
        trials=expand("results/tuning/data/{model}/{trial}.npz", model=TUNED, trial=range(len(TRIALS))),
    output:
        table="results/tuning/trials.csv",
        gain="results/tuning/gain.csv",
    params:
        **step(),
    log:
        "logs/compare_trials.log",
    conda:
        ENV
    shell:
        RUN
