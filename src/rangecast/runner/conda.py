"""The conda environment of the jobs."""

from pathlib import Path

import yaml

from rangecast.base.home import WORKFLOW

ENVIRONMENT = WORKFLOW / "envs" / "rangecast.yaml"


def write_pinned(path: Path) -> None:
    """Snakemake installs from a copy of the file and watches its text alone, so the pins are written into it."""
    lines = ENVIRONMENT.with_name("requirements.txt").read_text(encoding="utf-8").splitlines()
    environment = yaml.safe_load(ENVIRONMENT.read_bytes())
    environment["dependencies"][-1]["pip"] = [pin for line in lines if (pin := line.partition("#")[0].strip())]
    path.write_text(yaml.safe_dump(environment), encoding="utf-8")
