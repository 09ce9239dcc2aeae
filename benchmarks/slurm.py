"""A small demo through the SLURM profile on a real one-node cluster: what each job asked for, and the same results."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import yaml

from benchmarks.faults import contents, make_project, run
from benchmarks.one_node import cluster, submissions
from benchmarks.page import ROOT, publish, table

GROUPS = yaml.safe_load((ROOT / "profiles/slurm/profile.yaml").read_bytes())["group-components"]
# The node keeps no accounts for `sacct` to read, and answers at once.
SITE = """\
default-resources: {slurm_partition: standard, gpu_partition: graphics%s}
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 2
"""


def main(profile: str = "slurm", option: str = "gpus") -> None:
    with cluster(), tempfile.TemporaryDirectory() as folder:
        local = make_project(
            Path(folder, "local"), models=["community", "dnn", "maxent"], dnn={"epochs": 5, "min_steps": 50}
        )
        remote = shutil.copytree(local, Path(folder, "on the cluster"))
        (site := Path(folder, "site.yaml")).write_text(SITE % (", gres: 'gpu:1'" if option == "gres" else ""))
        # CUDA is only declared too, by an empty package, which lets the profile start.
        Path(folder, "nvidia", "cudnn").mkdir(parents=True)
        os.environ["PYTHONPATH"] = folder
        assert (outcome := run(local))[0] == 0, outcome[1]
        status, said = run(remote, "--profile", profile, "--profile", str(site))
        jobs, expected = submissions(), contents(local / "results")
        print(said)
        assert status == 0, jobs
        assert contents(remote / "results") == expected
        steps = len(list((remote / "logs").rglob("*.log")))

    # The node's GPU is only declared, so the networks must have said that they could not use it.
    assert ("(3 jobs): This job was given a GPU" in said) == (profile == "slurm")
    rows = []
    for job in jobs:
        # A group is named after itself and its rules, as in train_network_train.
        step, single, _ = job["Comment"].removeprefix("rule_").partition("_wildcards")
        if not single:
            step = max((group for group in GROUPS if step.startswith(f"{group}_")), key=len, default=step)
        on_gpu = step in ("train_network", "train_jointly") and profile == "slurm"
        assert not job["tres-per-node" if option == "gpus" else "tres-per-job"].count("gpu"), job
        asked = job["tres-per-job" if option == "gpus" else "tres-per-node"]
        assert (job["State"], job["NumCPUs"]) == ("COMPLETED", "1"), job
        assert ("gpu" in asked, job["Partition"]) == (on_gpu, "graphics" if on_gpu else "standard"), job
        rows.append([f"`{step}`", job["Partition"], job["NumCPUs"], int(on_gpu), job["MinMemory"], job["TimeLimit"]])
    assert sum(row[3] for row in rows) == 2 * (profile == "slurm")
    method = f"""`python -m benchmarks.slurm {profile} {option}` starts SLURM on one node with a declared GPU,
and runs two demo species with two networks and MaxEnt through the profile.
The {steps} jobs went in as these {len(rows)} submissions, and all
{len(expected)} result files equal a local run's byte for byte (the report, which is dated, is not compared)."""
    header = ["submission", "partition", "CPUs", "GPUs", "memory", "time limit"]
    publish(f"The `{profile}` profile on a real scheduler", f"{method}\n\n{table(header, rows)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
