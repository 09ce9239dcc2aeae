import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from filelock import FileLock
from hypothesis import settings

from rangecast.base.pieces import use_threads

ROOT = Path(__file__).resolve().parents[1]

# Snakemake's SLURM plugin asks an installed SLURM for its config at every start, which may look up a host.
os.environ.setdefault("SLURM_CONF", os.devnull)

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


def rangecast(*arguments, check=True):
    done = subprocess.run([sys.executable, "-m", "rangecast", *map(str, arguments)], capture_output=True, text=True)
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data in ../shared/data is absent")
    return folder


@pytest.fixture(scope="session")
def run_workflow():
    """`run_workflow(folder, config, *arguments)` writes the config, unless it is None, and calls `rangecast run`."""

    def run(project, config=None, *arguments, check=True):
        if config is not None:
            project.mkdir(parents=True, exist_ok=True)
            (project / "config.yaml").write_text(yaml.safe_dump(config))
        return rangecast("run", project, "--cores", "2", *arguments, check=check)

    return run


@pytest.fixture(scope="session")
def demo_project(tmp_path_factory, worker_id):
    """One finished run of the demo, shared by all tests: read it, or copy it to change it."""
    base = tmp_path_factory.getbasetemp()
    project = (base if worker_id == "master" else base.parent) / "demo project"
    with FileLock(project.with_suffix(".lock")):
        if not (project / "config.yaml").exists():
            rangecast("init", project, "--demo")
            rangecast("run", project, "--cores", "2")
    return project


@pytest.fixture
def three_threads():
    use_threads(3)
    yield
    use_threads(1)
