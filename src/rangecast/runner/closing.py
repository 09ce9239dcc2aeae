"""The last lines of a run: what was made, what was skipped and why, and what to open."""

import errno
import os
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from rangecast.base.wording import counted, listing
from rangecast.records.roster import NOT_SELECTED, OK, Entry, read_roster
from rangecast.runner.progress import Run

# Lines, or names in a line, shown of each kind.
SHOWN = 5
FULL_DISK_BYTES = 2**20
# What each target ends with; the latest made is the one to open.
TO_OPEN = [
    "report.html",
    "summary.csv",
    "ranges.csv",
    "cleaning.csv",
    "predictions/*.csv",
    "indicators/*/ranking.csv",
    "tuning/*.csv",
    "recommendation_scores.csv",
    "richness/*.tif",
]


def disk_is_full(project: Path, run: Run) -> bool:
    """Failed jobs remove what they wrote, so the disk may have some room again."""
    causes = " ".join(failure.cause for failure in run.failures.values())
    told = any(os.strerror(code) in causes for code in (errno.ENOSPC, errno.EDQUOT))
    return told or shutil.disk_usage(project).free < FULL_DISK_BYTES


def closing_lines(project: Path, run: Run, succeeded: bool) -> Iterator[str]:
    results = project / "results"
    roster = results / "records" / "species.json"
    entries = read_roster(roster) if roster.exists() else []
    if run.finished or succeeded:
        yield f"Ran {counted(run.finished, 'job')}." if run.finished else "Everything is up to date."
    if entries:
        folders = [results / "species" / entry.folder for entry in entries if entry.status == OK]
        # What a failed species still has is from an earlier run.
        failed = {failure.species for failure in run.failures.values()}
        sound = [path for path in folders if path.name not in failed]
        models, maps = (sum((path / name).exists() for path in sound) for name in ("model.npz", "maps/current.tif"))
        parts = [f"{count:,} with {what}" for count, what in ((models, "a model"), (maps, "a map")) if count]
        yield f"{len(folders):,} species can be modelled" + (f": {', '.join(parts)}." if parts else ".")
    yield from _at_most(list(_skipped(entries)))
    yield from _at_most([f"Warning ({counted(n, 'job')}): {text}" for text, n in run.warnings.most_common()])
    names = {entry.folder: entry.species for entry in entries}
    yield from _at_most(list(_failed(project, run, names)))
    if not succeeded and disk_is_full(project, run):
        yield "The disk is full. Make room and run the same command again; finished work is kept."
    elif not succeeded:
        yield "The run is not complete. Finished work is kept, and the same command goes on from here."
    if succeeded:
        made = [path for pattern in TO_OPEN for path in results.glob(pattern)]
        latest = max(made, key=lambda path: path.stat().st_mtime, default=results)
        reported = "write_report" in run.rules
        yield f"Open {results / 'report.html' if reported else latest}"


def _skipped(entries: list[Entry]) -> Iterator[str]:
    by_reason = defaultdict(list)
    for entry in entries:
        if entry.status not in (OK, NOT_SELECTED):
            by_reason[entry.status.partition(":")[0]].append(entry.species)
    for reason, names in by_reason.items():
        yield f"Skipped {len(names):,} species ({reason}): {listing(names, SHOWN)}."


def _failed(project: Path, run: Run, names: dict[str, str]) -> Iterator[str]:
    for failure in run.failures.values():
        job = failure.rule + (f" of {names.get(failure.species, failure.species)}" if failure.species else "")
        yield f"Failed: {job} (log: {project / failure.log})\n{failure.cause}"


def _at_most(lines: Sequence[str]) -> Iterator[str]:
    yield from lines[:SHOWN]
    if len(lines) > SHOWN:
        yield f"... and {len(lines) - SHOWN:,} more of this kind."
