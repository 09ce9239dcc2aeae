"""Planning and an idle rerun for all 1,691 angiosperm taxa, and for a quarter of them."""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from benchmarks.page import DATA, publish, table
from benchmarks.projects import UNGULATES

ANGIOSPERMS = UNGULATES | {"occurrences": {"path": str(DATA / "angiosperms_gbif" / "occurrences.parquet")}}


def run(project: Path, *arguments: str, program: str = "rangecast") -> tuple[float, str]:
    """The CPU seconds of a run and what it printed."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", program, "run", str(project), "--cores", "1", *arguments]
    said = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, said


def stage(arguments: list[str]) -> None:
    """Run the command, but give every planned job empty outputs and the records of its success."""
    from snakemake.scheduling.job_scheduler import JobScheduler

    from rangecast import cli
    from rangecast.runner.provenance import Job

    async def pretend(workflow) -> None:
        for job in (job for level in workflow.dag.toposorted() for job in level if workflow.dag.needrun(job)):
            for output in job.output:
                path = Path(output, ".snakemake_timestamp") if output.is_directory else Path(output)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch()
            if job.output:
                record = Job(**json.loads(job.params.job))
                record.begin()
                record.finish()
            await workflow.persistence.finished(job)

    JobScheduler.schedule = lambda self: self.workflow.async_run(pretend(self.workflow)) or True
    cli.main(arguments)


def measure(project: Path, species: int | list[str]) -> list[object]:
    (project / "config.yaml").write_text(yaml.safe_dump(ANGIOSPERMS | {"species": species}))
    run(project, "records")
    planning, plan = run(project, "--dry-run", "--quiet", "rules", "reason")
    jobs = dict(words for line in plan.splitlines() if len(words := line.split()) == 2)
    run(project, program="benchmarks.scale")
    idle, said = run(project)
    assert "Everything is up to date" in said, said
    count = int(jobs["assemble"])
    costs = (text for seconds in (planning, idle) for text in (f"{seconds:.1f}", f"{1000 * seconds / count:.1f}"))
    return [f"{count:,}", f"{int(jobs['total']):,}", *costs]


def main() -> None:
    rows = []
    for species in (400, []):
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(Path(folder), species))
    header = ["species", "jobs", "planning (s)", "per species (ms)", "idle rerun (s)", "per species (ms)"]
    method = """`python -m benchmarks.scale` cleans the million angiosperm records, then times a dry run of the default
target and a rerun with nothing to do, in CPU seconds of `rangecast run` with its start-up. The finished project is
staged: each job has empty outputs and its records. Real outputs add the time to read the small ones. The last row has
every one of the 1,691 taxa with enough records. The target is under a minute, and no more per species as they grow."""
    publish("Planning thousands of species", f"{method}\n\n{table(header, rows)}")


if __name__ == "__main__":
    stage(sys.argv[1:]) if sys.argv[1:] else main()
