"""One run at a time in a project. The locks are the kernel's, and end with their process, so none is left to remove."""

import fcntl
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from rangecast.base.errors import InputError

STATE = Path(".snakemake")

_locks: dict[Path, TextIO] = {}


def lock_project(project: Path) -> TextIO:
    """Make this process the project's only run, until the returned file is closed."""
    project = project.resolve()
    if project in _locks and not _locks[project].closed:
        return _locks[project]
    (project / STATE).mkdir(exist_ok=True)
    lock = _locks[project] = (project / STATE / "run.lock").open("a")
    if not _lock_at_once(lock):
        lock.close()
        raise InputError(f"{project}: another run is at work in this folder; wait for it to end, or stop it")
    with (project / STATE / "jobs.lock").open("a") as jobs:
        if not _lock_at_once(jobs):
            print("Waiting for the jobs of an interrupted run to end.", file=sys.stderr, flush=True)
            fcntl.flock(jobs, fcntl.LOCK_EX)
    return lock


@contextmanager
def job_running() -> Iterator[None]:
    """A job that outlives its run holds back the next one, which would write the same files."""
    with (STATE / "jobs.lock").open("a+") as jobs:
        fcntl.flock(jobs, fcntl.LOCK_SH)
        yield


def _lock_at_once(file: TextIO) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
