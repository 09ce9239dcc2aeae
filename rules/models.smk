"""Training: a job per species and model, or one for all species, then each species' final model."""

SPECIES_MODELS = [name for name in settings.models if not MODELS[name].joint]
JOINT_MODELS = [name for name in settings.models if MODELS[name].joint]
# What `transfer` starts from: the community network, the records to train a relative on, or another project's model.
OWN_DONOR = {"community": "results/models/community.npz", "relative": "results/records/community.npz"}.get(settings.transfer.source)
DONOR = (lambda wildcards: OWN_DONOR) if OWN_DONOR else user_file(settings.transfer.source, "transfer.source")


rule train:
    input:
        changes("train"),
        sample="results/species/{species}/data/sample.npz",
        donor=lambda wildcards: DONOR(wildcards) if MODELS[wildcards.model].pretrained else [],
    output:
        member="results/species/{species}/data/members/{model}.npz",
    params:
        **step(
            "scripts/train.py",
            tensorflow=is_network,
            name=lambda wildcards: wildcards.model,
            settings=lambda wildcards: getattr(settings, wildcards.model),
            seed=settings.seed,
        ),
    threads: 1
    resources: **needs(mem_mb=(3000, 20_000), runtime=(5, 100), gpu=is_network)
    group: packed(lambda wildcards: "train_network" if is_network(wildcards) else "train")
    localrule: SUBMITTED
    priority: largest_first
    log: "logs/train/{model}/{species}.log"
    conda: ENV
    shell: RUN


rule train_jointly:
    input:
        changes("train_jointly"),
        community="results/records/community.npz",
    output:
        member="results/models/{model}.npz",
    params:
        **step(
            "scripts/train_jointly.py",
            tensorflow=is_network,
            name=lambda wildcards: wildcards.model,
            settings=lambda wildcards: getattr(settings, wildcards.model),
            seed=settings.seed,
        ),
    # LOF fits its runs side by side. Each has a large table of its own, so two are the most.
    threads: lambda wildcards: spare_cores(len(settings.models), most=2) if wildcards.model == "lof" else 1
    resources: **needs(mem_mb=(8000, 20_000), runtime=(240, 600), gpu=is_network)
    priority: 1
    log: "logs/train_jointly/{model}.log"
    conda: ENV
    shell: RUN


rule assemble:
    input:
        changes("assemble"),
        sample="results/species/{species}/data/sample.npz",
        members=[
            *expand("results/species/{{species}}/data/members/{model}.npz", model=SPECIES_MODELS),
            *expand("results/models/{model}.npz", model=JOINT_MODELS),
        ],
    output:
        model="results/species/{species}/model.npz",
    params:
        **step("scripts/assemble.py", settings=settings.ensemble),
    threads: 1
    resources: **needs(mem_mb=(2000, 100), runtime=(1, 0.1))
    group: packed("scoring")
    localrule: SUBMITTED
    priority: largest_first
    log: "logs/assemble/{species}.log"
    conda: ENV
    shell: RUN
