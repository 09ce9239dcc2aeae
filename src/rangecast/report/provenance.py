"""What a run was made from: the checksums of its inputs and the versions of its software."""

import platform
import re
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import requires, version
from pathlib import Path

from rangecast.base.files import sha256_of


@dataclass
class InputFile:
    key: str  # where the config names it
    path: str
    size: int
    sha256: str


def checksums(key: str, paths: Iterable[Path]) -> list[InputFile]:
    """Some formats are folders, whose files are listed one by one."""
    files = (file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path]))
    return [InputFile(key, str(file), file.stat().st_size, sha256_of(file)) for file in files if file.is_file()]


@dataclass
class Release:
    version: str
    needs: list[str]


def this_release() -> Release:
    """Asked by the workflow, not by the job: a job's conda environment holds only the dependencies."""
    needs = [re.split(r"[^\w.-]", line)[0] for line in requires("rangecast") or [] if ";" not in line]
    return Release(version("rangecast"), needs)


def versions(release: Release) -> dict[str, str]:
    return {"rangecast": release.version, "Python": platform.python_version()} | {n: version(n) for n in release.needs}
