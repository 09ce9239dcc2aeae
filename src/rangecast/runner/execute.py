"""Run a rule's script: call its `main` with the rule's named files and settings, typed as its annotations say."""

import json
import logging
import os
import platform
import re
import resource
import runpy
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import validate_call

from rangecast.base.errors import InputError
from rangecast.base.pieces import use_threads
from rangecast.runner.digests import content_digest
from rangecast.runner.locks import job_running
from rangecast.runner.provenance import Job, partial_name, remove

logger = logging.getLogger("rangecast")


@cache
def main_of(script: Path) -> Callable[..., None]:
    return validate_call(runpy.run_path(str(script), run_name=f"rangecast.{script.stem}")["main"])


def execute(description: BinaryIO, script: str, threads: str) -> int:
    """Run the job that `step` in rules/jobs.smk described, and return its exit status."""
    log_name, files, job = description.read().splitlines()
    log = Path(log_name.decode())
    use_threads(int(threads))
    os.environ.update(POLARS_MAX_THREADS=threads, TF_NUM_INTRAOP_THREADS=threads, TF_NUM_INTEROP_THREADS="1")
    started, status = time.perf_counter(), 1
    with job_running():
        _log_to(log)
        try:
            _make(Path(script), json.loads(files), Job(**json.loads(job)), log)
            status = 0
        except InputError as error:
            logger.error("%s", error)
        except Exception as error:
            logger.exception("%s: %s", type(error).__name__, error)
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10)
        logger.info("Used %.2f s, %.2f s of CPU, %d MB", time.perf_counter() - started, time.process_time(), megabytes)
        sys.stdout.flush()
    return status


def _make(script: Path, files: dict[str, dict[str, Any]], job: Job, log: Path) -> None:
    """Scripts write under other names, so a file with a result's name is always whole."""
    partial = {name: partial_name(Path(path)) for name, path in files["output"].items()}
    try:
        job.begin()
        remove(*partial.values())
        try:
            main_of(script)(**files["input"], **partial, **json.loads(job.settings))
        finally:
            _check_rasters(log)
        for name, path in partial.items():
            if (output := path.replace(files["output"][name])).is_dir():
                content_digest(output)  # once, or every species' job would read all the layers for it
        job.finish()
    finally:
        remove(*partial.values())


def _check_rasters(log: Path) -> None:
    """GDAL may close a file that it could not finish without raising, and names the cause only in the log."""
    if fault := re.search(r"_tiff(?:Write|Seek)Proc: ?([^.'\n]*)", log.read_text(errors="replace")):
        raise OSError(f"a raster could not be written whole: {fault[1]}")


def _log_to(path: Path) -> None:
    """Send all output, libraries' included, to the log."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # The first line takes a block of the disk, which leaves room to say later that the disk is full.
    path.write_text(f"Started on {platform.node()}\n")
    with path.open("a") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    logging.basicConfig(format="%(levelname)s %(name)s: %(message)s", force=True)
    for name in ("rangecast", "rasterio"):
        logging.getLogger(name).setLevel(logging.INFO)
