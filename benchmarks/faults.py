"""Runs of a small demo that are killed, starved of disk and given broken files. It needs root, for a small tmpfs."""

import gzip
import hashlib
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

from benchmarks.one_node import isolate
from benchmarks.page import publish, table
from rangecast.demo.files import write_demo

SMALL_DEMO = {
    "occurrences": {"path": "data/occurrences.csv.gz"},
    "predictors": {"rasters": ["data/current.tif", "data/terrain.tif"], "categorical": ["soil"]},
    "species": 2,
    "models": ["maxent"],
}
# The whole run, its first process alone, and Ctrl-C.
KILLS = [(os.killpg, signal.SIGKILL), (os.kill, signal.SIGKILL), (os.killpg, signal.SIGINT)]


def make_project(project: Path, **settings: object) -> Path:
    write_demo(project / "data")
    (project / "data/occurrences.csv.gz").write_bytes(gzip.compress((project / "data/occurrences.csv").read_bytes()))
    (project / "config.yaml").write_text(yaml.safe_dump(SMALL_DEMO | settings))
    return project


def contents(folder: Path) -> dict[str, str]:
    """Checksums of the files that a user would take for results. The report states its date and its run times."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "report.html")
    named = {path.relative_to(folder).as_posix(): path for path in files}
    return {
        name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in named.items() if "/." not in f"/{name}"
    }


def start(project: Path, *arguments: str) -> subprocess.Popen:
    command = [sys.executable, "-m", "rangecast", "run", project, "--cores", "2", *arguments]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
    )


def run(project: Path, *arguments: str) -> tuple[int, str]:
    process = start(project, *arguments)
    said = process.communicate()[0]
    return process.returncode, said


class Trials:
    def __init__(self, home: Path) -> None:
        self.home, self.pristine, self.rng = home, make_project(home / "pristine"), random.Random(0)
        project, started = self.fresh(), time.perf_counter()
        assert (outcome := run(project))[0] == 0, outcome[1]
        self.seconds, self.expected = time.perf_counter() - started, contents(project / "results")

    def fresh(self, parent: Path | None = None) -> Path:
        return shutil.copytree(self.pristine, Path(tempfile.mkdtemp(dir=parent or self.home)) / "project")

    def check_whole(self, project: Path) -> None:
        wrong = contents(project / "results").items() - self.expected.items()
        assert not wrong, f"files that no undisturbed run makes: {sorted(dict(wrong))}"

    def check_recovery(self, project: Path) -> None:
        assert (outcome := run(project))[0] == 0, outcome[1]
        assert contents(project / "results") == self.expected
        assert (project / "results/report.html").exists()
        assert contents(project / "data") == contents(self.pristine / "data")
        assert not list(project.rglob(".partial.*"))

    def kills(self, count: int) -> int:
        """Each project is killed again and again on its way to the end."""
        done = 0
        while done < count:
            project = self.fresh()
            while done < count:
                process = start(project)
                time.sleep(self.rng.uniform(0.1, 0.6) * self.seconds)
                if process.poll() is not None:
                    assert process.returncode == 0, process.communicate()[0]
                    break
                send, kind = KILLS[done % len(KILLS)]
                send(process.pid, kind)
                process.communicate()
                self.check_whole(project)
                done += 1
            self.check_recovery(project)
        return done

    def full_disks(self, count: int) -> int:
        disk = self.home / "disk"
        disk.mkdir()
        needed = sum(path.stat().st_size for path in next(self.home.glob("*/project/results")).rglob("*"))
        for trial in range(count):
            subprocess.run(["mount", "-t", "tmpfs", "tmpfs", disk], check=True)
            project = self.fresh(disk)
            size = shutil.disk_usage(disk).used + int(needed * (trial + self.rng.random()) / count)
            subprocess.run(["mount", "-o", f"remount,size={size}", disk], check=True)
            status, said = run(project)
            assert status and re.search("disk is (too )?full|No space left", said), said
            self.check_whole(project)
            subprocess.run(["mount", "-o", "remount,size=1g", disk], check=True)
            self.check_recovery(project)
            subprocess.run(["umount", "--lazy", disk], check=True)
        return count

    def truncated_inputs(self) -> int:
        project, names = self.fresh(), ["data/current.tif", "data/occurrences.csv.gz"]
        for name in names:
            os.truncate(project / name, (project / name).stat().st_size // 2)
            status, said = run(project)
            assert status and name in said and "Traceback" not in said, said
            assert not (project / "results/cleaning.csv").exists()
            shutil.copyfile(self.pristine / name, project / name)
        self.check_recovery(project)
        return len(names)

    def failed_species(self) -> int:
        project = self.fresh()
        sample, other = sorted(f"results/{name}" for name in self.expected if name.endswith("/sample.npz"))
        run(project, sample)
        os.truncate(project / sample, 100)
        status, said = run(project)
        assert status and "Failed: train of" in said, said
        assert (project / other).parents[1].joinpath("maps/current.tif").exists(), said
        assert (project / "results/report.html").exists(), said
        (project / sample).unlink()
        self.check_recovery(project)
        return 1

    def two_at_once(self) -> int:
        project = self.fresh()
        said = [process.communicate()[0] for process in [start(project), start(project)]]
        assert sum("another run is at work" in text for text in said) == 1, said
        self.check_recovery(project)
        return 1


def main(kills: int = 12, full_disks: int = 3) -> None:
    isolate()
    with tempfile.TemporaryDirectory() as folder:
        trials = Trials(Path(folder))
        rows = [
            ["killed at a random moment", trials.kills(kills)],
            ["disk full at a random point", trials.full_disks(full_disks)],
            ["raster or gzipped records cut in half", trials.truncated_inputs()],
            ["one species' job fails", trials.failed_species()],
            ["two runs started together", trials.two_at_once()],
        ]
    method = f"""`python -m benchmarks.faults {kills} {full_disks}` disturbs runs of two demo species.
Kills hit the whole run, its first process alone, or come as Ctrl-C. After a kill or a full disk, every file with a
result's name must be one of an undisturbed run. Once a fault is lifted, the same command must leave the inputs
unchanged and end with that run's {len(trials.expected)} files, byte for byte (the report, which is dated, must exist).
The script stops at the first miss."""
    publish("Faults", f"{method}\n\n{table(['fault', 'trials, all passed'], rows)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
