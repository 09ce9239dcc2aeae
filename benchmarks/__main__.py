"""Rewrite a page of measurements: `python -m benchmarks performance` or `python -m benchmarks accuracy`."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from rangecast.runner.job import ONE_THREAD

# By page: benchmarks that keep to one core and so run two at a time, longest first; then those that run alone.
PAGES = {
    "performance": (
        "maxent joint_models slurm faults large_raster scale indicator_speed lof scenarios report",
        "end_to_end rasters records region interfaces limits sizing",
    ),
    "accuracy": (
        "nceas simulated transfer recommendation indicator_accuracy bias consumer_and_host indicator_iris",
        "ungulates expert_ranges simulated_ranges blue_mountains",
    ),
}


def passes(name: str, environment: dict[str, str]) -> bool:
    started = time.perf_counter()
    status = subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], env=os.environ | environment).returncode
    print(f"{name} {'failed after' if status else 'took'} {time.perf_counter() - started:.0f} s", flush=True)
    return not status


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("page", choices=PAGES)
paired, alone = (names.split() for names in PAGES[parser.parse_args().page])
with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
    os.environ["MAXNET_RESULTS"] = folder  # two benchmarks need the same slow fits in R
    passed = list(pool.map(lambda name: passes(name, ONE_THREAD), paired))
    passed += [passes(name, {}) for name in alone]
failed = [name for name, fine in zip(paired + alone, passed) if not fine]
sys.exit(f"These failed, and their sections are unchanged: {', '.join(failed)}" if failed else 0)
