"""The `tuning` target: a job per choice of one model's settings, judged on inner spatial folds."""

from rangecast.tuning.species import choose_species

TUNED = settings.tuning.model
TRIALS = checked(settings.tuning.trials, getattr(settings, TUNED))


rule tune:
    input:
        changes("tune"),
        samples=lambda wildcards: expand(
            "results/species/{species}/data/sample.npz",
            species=checked(choose_species, listed_species().values(), settings.tuning.species),
        ),
        community="results/records/community.npz",
        donor=DONOR if MODELS[TUNED].pretrained and not OWN_DONOR else [],
    output:
        trial="results/tuning/data/{model}/{trial,[0-9]+}.npz",
    params:
        **step(
            "scripts/tune.py",
            tensorflow=is_network,
            name=TUNED,
            settings=lambda wildcards: TRIALS[int(wildcards.trial)],
            inner_folds=settings.tuning.inner_folds,
            seed=settings.seed,
        ),
    threads: 1
    resources: **needs(mem_mb=(8000, 20_000), runtime=(240, 600), gpu=is_network)
    log: "logs/tune/{model}/{trial}.log"
    conda: ENV
    shell: RUN


rule compare_trials:
    input:
        changes("compare_trials"),
        trials=expand("results/tuning/data/{model}/{trial}.npz", model=TUNED, trial=range(len(TRIALS))),
    output:
        table="results/tuning/trials.csv",
        gain="results/tuning/gain.csv",
    params:
        **step("scripts/compare_trials.py"),
    threads: 1
    resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
    log: "logs/compare_trials.log"
    conda: ENV
    shell: RUN
