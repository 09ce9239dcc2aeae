"""What the workflow sets up in the Snakemake process that reads it, whether or not `rangecast run` started that."""

import os
import sys
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from snakemake.exceptions import WorkflowError
from snakemake.io import is_flagged
from snakemake.settings.types import DeploymentMethod

from rangecast.base.errors import InputError
from rangecast.base.home import WORKFLOW
from rangecast.running import folder, job, progress, resources, warm


def install(workflow: Any, preload: list[str]) -> None:
    """Have `_prepare` run before jobs are planned. `onstart` comes after the plan, and never in a cluster's job."""
    execute = workflow.execute

    def prepare_and_execute(executor_plugin: Any, **options: Any) -> Any:
        try:
            _prepare(workflow, executor_plugin.common_settings, preload)
        except InputError as error:
            raise WorkflowError(str(error)) from None
        return execute(executor_plugin=executor_plugin, **options)

    workflow.execute = prepare_and_execute


def conda_environment(workflow: Any) -> str:
    """Snakemake installs from a copy of the file and watches its text alone, so the pins are written into it."""
    source, pinned = WORKFLOW / "envs" / "rangecast.yaml", (folder.STATE / "rangecast.yaml").resolve()
    if DeploymentMethod.CONDA not in workflow.deployment_settings.deployment_method:
        return str(source)
    if workflow.is_main_process:
        lines = source.with_name("requirements.txt").read_text(encoding="utf-8").splitlines()
        environment = yaml.safe_load(source.read_bytes())
        environment["dependencies"][-1]["pip"] = [pin for line in lines if (pin := line.partition("#")[0].strip())]
        pinned.parent.mkdir(exist_ok=True)
        pinned.write_text(yaml.safe_dump(environment), encoding="utf-8")
    return str(pinned)


def _prepare(workflow: Any, executor: Any, preload: list[str]) -> None:
    resources.prioritise(workflow)
    if resources.for_a_cluster(workflow, executor.local_exec):
        resources.request(workflow)
    if executor.dryrun_exec:
        return
    if workflow.is_main_process:
        folder.claim(Path())
        progress.follow(workflow)
    else:
        # One species' failure must not hide those of the others in its group.
        workflow.execution_settings.keep_going = True
        # Where SLURM does not bind a job to its CPUs, Snakemake would take all of the node's.
        if executor.local_exec and "SLURM_CPUS_PER_TASK" in os.environ:
            workflow.global_resources["_cores"] = int(os.environ["SLURM_CPUS_PER_TASK"])

    # Snakemake redoes a job whose command changes, so the paths of the installation stay out of the command.
    own_environment = bool(workflow.deployment_settings.deployment_method)
    os.environ.update(RANGECAST_PYTHON="python" if own_environment else sys.executable, RANGECAST_JOB=job.__file__)
    os.environ.pop(job.WARM_SOCKETS, None)
    if executor.local_exec:
        # Each round of the rate limiter sets a timer for another, so that a long run ends up doing little else.
        workflow.scheduling_settings.max_jobs_per_timespan = None
        if not own_environment:
            _start_warm_processes(workflow, preload)


def _start_warm_processes(workflow: Any, preload: list[str]) -> None:
    """Networks get a process of their own, which loads TensorFlow while the first jobs run and holds no other up."""
    offers: dict[str, Path] = {}
    for_networks = tuple(name for name in preload if name.startswith("rangecast.networks."))
    if for_networks and (address := warm.start(Path.cwd(), for_networks)):
        logs = tuple(resources.network_logs(workflow))
        offers |= dict.fromkeys(logs, address)
        workflow.onstart(partial(_announce_training, workflow, address, logs))
    if address := warm.start(Path.cwd(), tuple(name for name in preload if name not in for_networks)):
        offers["logs/"] = address
    os.environ[job.WARM_SOCKETS] = "\n".join(f"{start}={address}" for start, address in offers.items())


def _announce_training(workflow: Any, address: Path, logs: tuple[str, ...], _log: object) -> None:
    """If a network is planned, or if the plan is waiting to learn the species."""
    for planned in workflow.dag.needrun_jobs():
        waiting = any(is_flagged(file, "checkpoint_target") for file in planned.input)
        if waiting or any(log.startswith(logs) for log in planned.log):
            return warm.announce(address, "train")
