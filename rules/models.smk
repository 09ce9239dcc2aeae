"""Training: a job per species and model, or one for all species, then each species' final model."""

if any(MODELS[name].network for name in settings.models):
    PRELOAD.extend(["rangecast.networks.classifier", "rangecast.networks.shared"])
PRELOAD.extend(library for name in settings.models for library in MODELS[name].libraries)

# What `transfer` starts from: the community network, the records to train a relative on, or another project's model.
DONOR = {"community": "results/models/community.npz", "relative": "results/records/community.npz"}.get(
    settings.transfer.source
) or user_file(settings.transfer.source, "transfer.source")


rule train:
    input:
        sample="results/species/{species}/data/sample.npz",
        donor=branch(lambda wildcards: MODELS[wildcards.model].pretrained, then=DONOR),
    output:
        member="results/species/{species}/data/members/{model}.npz",
    params:
        **step(
            name=lambda wildcards: wildcards.model,
            settings=lambda wildcards: getattr(settings, wildcards.model),
            seed=settings.seed,
        ),
    log:
        "logs/train/{model}/{species}.log",
    conda:
        ENV
    shell:
        RUN


rule train_jointly:
    input:
        community="results/records/community.npz",
    output:
        member="results/models/{model}.npz",
    params:
        **step(
            name=lambda wildcards: wildcards.model,
            settings=lambda wildcards: getattr(settings, wildcards.model),
            seed=settings.seed,
        ),
    # LOF fits its runs side by side. Each has a large table of its own, so two are the most.
    threads: lambda wildcards: min(2, spare_cores(workflow, len(settings.models))) if wildcards.model == "lof" else 1
    log:
        "logs/train_jointly/{model}.log",
    conda:
        ENV
    shell:
        RUN


rule assemble:
    input:
        sample="results/species/{species}/data/sample.npz",
        members=[
            *expand("results/species/{{species}}/data/members/{model}.npz", model=SPECIES_MODELS),
            *expand("results/models/{model}.npz", model=JOINT_MODELS),
        ],
    output:
        model="results/species/{species}/model.npz",
    params:
        **step(settings=settings.ensemble),
    log:
        "logs/assemble/{species}.log",
    conda:
        ENV
    shell:
        RUN
