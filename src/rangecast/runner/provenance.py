"""What each result was made from. Snakemake's own records go by date, and do not come along with a plain copy."""

import json
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rangecast.runner.digests import content_digest

PROVENANCE = Path("provenance")
OUTDATED = Path("outdated")


@dataclass
class Job:
    script: str
    code: str
    settings: str
    wildcards: dict[str, str]
    inputs: dict[str, str | None]  # with their digests, once the job has begun
    outputs: list[str]
    finished: float | None = None

    @property
    def path(self) -> Path:
        return record_of(self.outputs[0])

    def begin(self) -> None:
        """The digests are taken first, so that an input edited during the job counts as changed."""
        self.inputs = {path: content_digest(Path(path)) for path in self.inputs}
        self._write()

    def finish(self) -> None:
        self.finished = time.time()
        self._write()
        os.utime(self.path, (_mark(self.finished),) * 2)

    def is_as_recorded(self, record: "Job | None") -> bool:
        """As in Snakemake, an intermediate file may be deleted without making what came from it stale."""
        if record is None or record.finished is None or self._recipe() != record._recipe():
            return False
        return all(content_digest(Path(path)) in (digest, None) for path, digest in record.inputs.items())

    def restore_dates(self) -> None:
        """A copy dates files in any order, and Snakemake would redo those that seem older than their inputs."""
        if self.finished and self.path.stat().st_mtime != _mark(self.finished):
            with suppress(OSError):
                for output in filter(Path.exists, map(Path, self.outputs)):
                    for path in (output, *output.glob("*")):
                        os.utime(path, (self.finished,) * 2)
                os.utime(self.path, (_mark(self.finished),) * 2)

    def _recipe(self) -> tuple[object, ...]:
        return self.code, self.settings, self.inputs.keys(), self.outputs

    def _write(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text(json.dumps(vars(self), indent=1))


def record_of(first_output: str) -> Path:
    return PROVENANCE / f"{first_output.lstrip('/')}.json"


def read_record(path: Path) -> Job | None:
    """None if the record is absent, or was cut short."""
    try:
        return Job(**json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def set_outdated_aside(is_current: Callable[[Job], bool]) -> int:
    """Move the results that would be made differently today, and all that came from them. Return their number."""
    records = list(filter(None, map(read_record, (PROVENANCE / "results").rglob("*.json"))))
    makers = {output: record for record in records for output in record.outputs}

    @cache
    def outdated(first_output: str) -> bool:
        record = makers[first_output]
        sources = (makers[path].outputs[0] for path in record.inputs if path in makers)
        return not record.finished or any(map(outdated, sources)) or not is_current(record)

    moved = 0
    for record in [record for record in records if outdated(record.outputs[0])]:
        for output in map(Path, record.outputs):
            remove(partial_name(output))
            if output.exists():
                remove(OUTDATED / output)
                (OUTDATED / output).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(output, OUTDATED / output)
                moved += 1
            with suppress(OSError):
                os.removedirs(output.parent)
        record.path.unlink()
    return moved


def partial_name(output: Path) -> Path:
    return output.with_name(f".partial.{output.name}")


def remove(*paths: Path) -> None:
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def _mark(finished: float) -> float:
    """The date of a record that has not been copied, in the two-second steps that every file system can hold."""
    return finished // 2 * 2
