"""How rules describe their jobs, with `changes`, `step`, `needs`, ENV and RUN, and how a run starts and ends."""

import sys
from contextlib import suppress
from types import SimpleNamespace

from pydantic_core import to_json
from snakemake.settings.types import DeploymentMethod

from rangecast.runner import conda as environment
from rangecast.runner import job as launcher
from rangecast.runner import warm
from rangecast.runner.digests import code_digest
from rangecast.runner.locks import STATE, lock_project
from rangecast.runner.provenance import OUTDATED, Job, read_record, record_of, set_outdated_aside
from rangecast.runner.resources import Site, require_cuda

RUN = 'printf "%s\\n" {log:q} {params.files:q} {params.job:q} | {params.start:q} {threads}'
# An input that is newer than every result, and so has Snakemake redo the jobs that take it.
NOW = STATE / "changes"
DEPLOYMENT = workflow.deployment_settings.deployment_method
ENV = (STATE / "rangecast.yaml").resolve() if DeploymentMethod.CONDA in DEPLOYMENT else environment.ENVIRONMENT
NETWORKS = bool(settings.indicators) or bool(settings.occurrences and any(MODELS[name].network for name in settings.models))
# Whether this is the Snakemake process inside a cluster's job.
SUBMITTED = workflow.remote_exec
OFFERED = workflow.resource_settings
SITE = Site(
    cluster=OFFERED.nodes is not None or SUBMITTED,
    has_gpu=OFFERED.resources.get("gpu") not in (None, 0),
    defaults={name: str(value.raw).strip("'\"") for name, value in (OFFERED.default_resources or {}).items()},
)
needs = SITE.needs
WATCHED, STALE, AWAITING_SPECIES, SOCKETS = [], {}, set(), {}

if workflow.is_main_process:
    NOW.mkdir(parents=True, exist_ok=True)
    NOW.touch()
    if DeploymentMethod.CONDA in DEPLOYMENT:
        environment.write_pinned(ENV)
    if SITE.has_gpu and NETWORKS and not workflow.output_settings.dryrun:
        checked(require_cuda)


resource_scopes:
    slots="local",
    gpu="local",


def step(script, tensorflow=None, unwatched=(), **arguments):
    """The `params` of a rule that calls `main` of the script with its named files and these arguments.

    An argument may be a function of the wildcards, and `tensorflow` is one that says which jobs load it.
    A change in an `unwatched` input redoes nothing.
    """

    def chosen(wildcards):
        return to_json({name: value(wildcards) if callable(value) else value for name, value in arguments.items()}).decode()

    def code(wildcards):
        return code_digest(WORKFLOW / script, getattr(wildcards, "model", None))

    def job(wildcards, input, output):
        watched = dict.fromkeys(LINKED.get(path, str(path)) for path in input if path not in (str(NOW), *unwatched))
        return json.dumps(vars(Job(str(script), code(wildcards), chosen(wildcards), vars_of(wildcards), watched, list(output))))

    def files(wildcards, input, output):
        text = json.dumps({"input": dict(input.items()), "output": dict(output.items())})
        for link, path in LINKED.items():
            text = text.replace(json.dumps(link), json.dumps(path))
        return text

    # Snakemake compares no param that is a function of the input, so moving the installation redoes nothing.
    def start(wildcards, input):
        if PROGRESS.stopping:
            raise WorkflowError("an input that serves all species was refused")
        socket = SOCKETS.get(bool(tensorflow and tensorflow(wildcards))) or "-"
        return ["python" if DEPLOYMENT else sys.executable, "-IS", launcher.__file__, socket, str(WORKFLOW / script)]

    return {"script": str(script), "code": code, "settings": chosen, "job": job, "files": files, "start": start}


def vars_of(wildcards):
    return vars(wildcards) if isinstance(wildcards, SimpleNamespace) else dict(wildcards.items())


def changes(name):
    """The first input of the rule of this name. It redoes a job whose inputs, settings or code are not as recorded."""
    WATCHED.append(name)

    def check(wildcards):
        if workflow.is_main_process:
            values = vars_of(wildcards)
            if record := read_record(record_of(str(rule_named(name).output[0]).format(**values))):
                record.restore_dates()
            AWAITING_SPECIES.add(name)
            with suppress(IncompleteCheckpointException):  # Snakemake asks again
                job = job_of(name, values)
                AWAITING_SPECIES.discard(name)
                if not job.is_as_recorded(record):
                    STALE[job.path] = job
                    return str(NOW)
        return ancient(str(NOW))

    return check


@cache
def rule_named(name):
    return getattr(rules, name)


def job_of(name, values):
    """The job as the rule would describe it today."""
    declared, wildcards = rule_named(name), SimpleNamespace(**values)

    def paths(item):
        return as_list(item(wildcards)) if callable(item) else [str(item).format(**values)]

    inputs, outputs = ([path for item in items for path in paths(item)] for items in (declared.input[1:], declared.output))
    return Job(**json.loads(declared.params.job(wildcards, inputs, outputs)))


def is_current(record):
    """Whether a rule would still make the recorded job in this way. Other workflows' scripts are left alone."""
    for name in WATCHED:
        if rule_named(name).params.script == record.script:
            try:
                if job_of(name, record.wildcards).is_as_recorded(record):
                    return True
            except IncompleteCheckpointException:  # this run has not come to know the species
                return True
            except (LookupError, AttributeError, WorkflowError):  # its species, scenario or the like has been taken out
                pass
    return Path(record.script).is_absolute()


def packed(group):
    """Inside its submission a group's jobs are local ones, or SLURM's plugin would start Snakemake anew for each."""
    return None if SUBMITTED else group


def is_network(wildcards):
    return MODELS[wildcards.model].network


def always(wildcards):
    return True


def spare_cores(jobs, most=None):
    """Threads for each of so many jobs, to leave no core of this machine idle. On a cluster, a job keeps to one."""
    share = 1 if SITE.cluster else max(1, (OFFERED.cores or 1) // jobs)
    return min(share, most or share)


# Snakemake awaits the checkpoint for inputs, but not for threads and priorities.
def cores_per_species(wildcards):
    with suppress(IncompleteCheckpointException):
        return spare_cores(len(modelled_species()) or 1)
    return 1


def largest_first(wildcards):
    """Below 1. Species end one after another, and no large one is left to keep the run waiting on one core."""
    with suppress(IncompleteCheckpointException, KeyError):
        return 1 - 1 / (1 + listed_species()[wildcards.species].records)
    return 0


def start_warm_processes():
    """Networks get a process of their own, which loads TensorFlow while the first jobs run and holds no other up."""
    if DEPLOYMENT:
        return
    libraries = tuple(library for name in settings.models for library in MODELS[name].libraries)
    SOCKETS[False] = warm.start(Path.cwd(), libraries)
    if NETWORKS:
        SOCKETS[True] = warm.start(Path.cwd(), ("rangecast.networks.classifier", "rangecast.networks.shared"))
        if AWAITING_SPECIES and any(MODELS[name].network for name in settings.models):
            warm.preload(SOCKETS[True], WORKFLOW / "scripts" / "train.py")


def start_run():
    checked(lock_project, Path())
    if workflow.local_exec and not workflow.touch:
        start_warm_processes()


def end_run():
    PROGRESS.end = None
    if workflow.touch:  # the user vouches for the files as they are
        for job in STALE.values():
            if all(map(os.path.exists, job.outputs)):
                job.begin()
                job.finish()
    elif moved := set_outdated_aside(is_current):
        logger.warning(f"Moved {moved:,} outdated results to {OUTDATED.resolve()}")


PROGRESS.end = end_run
if SUBMITTED:  # no handlers run there
    start_warm_processes()
