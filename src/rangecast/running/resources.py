"""What jobs ask of a cluster. It follows from each rule's files, so a new rule seldom needs an entry here."""

import math
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from rangecast.models.registry import MODELS

# How the names of the rules that fit models begin.
TRAINING = ("train", "tun")
# Readers of large inputs stream them, so memory stops growing with the input here. Retries go beyond it.
MOST_MB = 16_000


@dataclass(frozen=True)
class Cost:
    """A first attempt's allowance, as a base and a rate per GB of input. Each retry doubles it."""

    per_submission: int
    minutes: tuple[float, float]
    megabytes: tuple[float, float]

    def runtime(self, wildcards: Any, input: list[str], attempt: int) -> int:
        return math.ceil(_allowance(self.minutes, input)) * 2 ** (attempt - 1)

    def memory(self, wildcards: Any, input: list[str], attempt: int) -> int:
        return min(math.ceil(_allowance(self.megabytes, input)), MOST_MB) * 2 ** (attempt - 1)


SHARED = Cost(1, minutes=(60, 20), megabytes=(4000, 2000))
SHARED_TRAINING = Cost(1, minutes=(240, 600), megabytes=(8000, 20_000))
SPECIES = Cost(100, minutes=(1, 0.1), megabytes=(2000, 100))
SPECIES_TRAINING = Cost(25, minutes=(5, 100), megabytes=(3000, 20_000))
SPECIES_MAP = Cost(10, minutes=(2, 4), megabytes=(2000, 100))
BY_NAME = {"checksum": Cost(100, minutes=(1, 1), megabytes=(1000, 0)), "find_indicators": SHARED_TRAINING}
# Rules that train networks whatever their wildcards are.
NETWORK_RULES = {"find_indicators"}


def prioritise(workflow: Any) -> None:
    """Later steps go first, so that species are finished one after another and not all at the end."""
    for place, rule in enumerate(workflow.rules):
        rule.priority = rule.priority or (place if "species" in rule.wildcard_names else len(workflow.rules))


def spare_cores(workflow: Any, jobs: int) -> int:
    """Threads for each of so many jobs, to leave no core of this machine idle. On a cluster, a job keeps to one."""
    return 1 if for_a_cluster(workflow, workflow.local_exec) else max(1, (workflow._cores or 1) // jobs)


def for_a_cluster(workflow: Any, runs_here: bool) -> bool:
    """A dry run counts as local, and is known by the `gpu` resource that the SLURM profiles set."""
    return bool(workflow.remote_exec or not runs_here or "gpu" in workflow.global_resources.keys())  # noqa: SIM118


def network_logs(workflow: Any) -> list[str]:
    """How the logs of the jobs that load TensorFlow begin."""
    rules = [rule.name for rule in workflow.rules if rule.name.startswith(TRAINING)]
    by_model = [f"logs/{rule}/{name}" for rule in rules for name, traits in MODELS.items() if traits.network]
    return [*by_model, *(f"logs/{rule}/" for rule in NETWORK_RULES)]


def request(workflow: Any) -> None:
    """Give every rule its resources, and pack a step of many species into one submission."""
    # Each job takes the submission's only slot, so the jobs of a group share one CPU and one GPU in turn.
    workflow.global_resources["slots"] = 1 if workflow.resource_settings.nodes or workflow.remote_exec else None
    workflow.resourcescope(slots="local", gpu="local")
    has_gpu = bool(workflow.global_resources.get("gpu").value)
    sizes = workflow.group_settings.group_components = dict(workflow.group_settings.group_components)
    for rule in workflow.rules:
        cost, on_gpu = cost_of(rule), partial(_on_gpu, rule.name, has_gpu)
        asked = {"runtime": cost.runtime, "mem_mb": cost.memory, "gpu": on_gpu, "slots": int(cost.per_submission > 1)}
        if gpu_partition := rule.resources.get("gpu_partition").raw:
            usual = rule.resources.get("slurm_partition").raw
            asked["slurm_partition"] = partial(_either, on_gpu, gpu_partition, usual)
        rule.resources.update(asked)
        rule.resources.update(workflow.resource_settings._parsed_overwrite_resources.get(rule.name, {}))
        if cost.per_submission > 1 and not rule.group:
            rule.group = partial(_either, on_gpu, f"{rule.name}_gpu", rule.name)
            # Inside a submission, all its jobs are one group again.
            size = sys.maxsize if workflow.remote_exec else sizes.get(rule.name, cost.per_submission)
            sizes |= {rule.name: size, f"{rule.name}_gpu": size}


def cost_of(rule: Any) -> Cost:
    if rule.name in BY_NAME:
        return BY_NAME[rule.name]
    trains = rule.name.startswith(TRAINING)
    if "species" not in rule.wildcard_names:
        return SHARED_TRAINING if trains else SHARED
    if any(output.endswith(".tif") for output in rule.output):
        return SPECIES_MAP
    return SPECIES_TRAINING if trains else SPECIES


def _on_gpu(rule: str, has_gpu: bool, wildcards: Any) -> int:
    model = MODELS.get(wildcards.get("model"))
    return int(has_gpu and (rule in NETWORK_RULES or (rule.startswith(TRAINING) and bool(model and model.network))))


def _either(condition: Any, if_so: str, if_not: str | None, wildcards: Any) -> str | None:
    return if_so if condition(wildcards) else if_not


def _allowance(base_and_rate: tuple[float, float], inputs: list[str]) -> float:
    files = (file for path in map(Path, inputs) for file in (path, *path.glob("*")) if file.is_file())
    base, rate = base_and_rate
    return base + rate * sum(file.stat().st_size for file in files) / 1e9
