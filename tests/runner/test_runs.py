"""`rangecast run` and the job runner, laid out as in a wheel around the toy workflow."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from rangecast.base.home import PACKAGE, WORKFLOW

CONFIG = "occurrences: {path: unused}\npredictors: {rasters: unused}\nmodels: maxent\n"
EVERY_SPECIES = "Aa_aa,0\nBb_'b$b,0\nCc_cc,0\n"


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    root = tmp_path_factory.mktemp("site packages")
    workflow = shutil.copytree(PACKAGE, root / "rangecast", ignore=shutil.ignore_patterns("workflow")) / "workflow"
    shutil.copytree(Path(__file__).parent / "toy", workflow)
    shutil.copytree(WORKFLOW / "profiles", workflow / "profiles")
    (workflow / "rules").mkdir()
    for name in ("common.smk", "jobs.smk"):
        shutil.copy(WORKFLOW / "rules" / name, workflow / "rules")
    return root


class Project:
    def __init__(self, folder, installation):
        self.folder, self.environment = folder, os.environ | {"PYTHONPATH": str(installation)}
        self.snakefile = installation / "rangecast" / "workflow" / "Snakefile"
        folder.mkdir()
        (folder / "config.yaml").write_text(CONFIG)
        (folder / "names.txt").write_text("Aa aa\nBb 'b$b\nCc cc\nAvis rara\n")

    def __truediv__(self, name):
        return self.folder / name

    def start(self, *options, plain=False):
        program = ["snakemake", "-s", self.snakefile, "-d"] if plain else ["rangecast", "run"]
        return subprocess.Popen(
            [sys.executable, "-m", *program, self.folder, "--cores", "1", *options],
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *options, plain=False):
        process = self.start(*options, plain=plain)
        said = process.communicate(timeout=300)[0]
        return process.returncode, said

    def start_and_hold(self, *options):
        """A run, and the process of its job that waits with a half-written file."""
        (self / "hold.Cc_cc").touch()
        process = self.start(*options)
        while not (self / "held").exists():
            assert process.poll() is None, process.stdout.read()
            time.sleep(0.02)
        return process, psutil.Process(int((self / "held").read_text()))


@pytest.fixture
def project(tmp_path, installation):
    return Project(tmp_path / "my project", installation)


def test_a_failed_species_stops_nothing_else_and_is_tried_again(project):
    (project / "fail.Aa_aa").touch()
    (project / "warn.Cc_cc").touch()
    status, said = project.run()
    assert status == 1
    assert "Failed: train of Aa aa" in said
    assert said.count("all records lie in one cell") == 1
    assert "Warning (1 job): look here" in said
    assert "Skipped 1 species (too few records): Avis rara." in said
    assert "Traceback" not in said
    assert "jobid" not in said
    assert (project / "results/summary.csv").read_text() == "Bb_'b$b,0\nCc_cc,0\n"
    assert not list((project / "results/species").glob("Aa_aa/*"))
    assert f"preloaded: {sys.platform == 'linux'}" in (project / "logs/train/Cc_cc.log").read_text()

    (project / "fail.Aa_aa").unlink()
    status, said = project.run()
    assert (status, (project / "results/summary.csv").read_text()) == (0, EVERY_SPECIES)
    assert "Ran 2 jobs.\n3 species can be modelled: 3 with a model." in said
    assert said.endswith(f"Open {project / 'results/summary.csv'}\n")
    assert "Nothing to be done" in project.run("--dry-run")[1]


def test_a_second_run_is_refused_and_a_killed_one_needs_no_clean_up(project):
    first, job = project.start_and_hold()
    for plain in (False, True):
        status, said = project.run(plain=plain)
        assert status != 0
        assert "another run is at work" in said
    first.send_signal(signal.SIGKILL)
    first.communicate(timeout=60)
    assert not (project / "results/species/Cc_cc/model.npz").exists()

    (project / "hold.Cc_cc").unlink()
    # As if the job had ended just before the kill, with no record of its settings.
    (project / "results/species/Cc_cc/model.npz").write_text("of unknown settings\n")
    assert project.run()[0] == 0
    assert (project / "results/summary.csv").read_text() == EVERY_SPECIES
    assert not list(project.folder.rglob(".partial.*"))
    assert not job.is_running() or job.status() == psutil.STATUS_ZOMBIE


def test_a_job_that_outlives_its_run_holds_back_the_next(project):
    # With no room for a socket's path, each job is a process of its own, which the run's death does not end.
    (deep := project / ("deep" * 30)).mkdir()
    project.environment["TMPDIR"] = str(deep)
    first, job = project.start_and_hold()
    first.send_signal(signal.SIGKILL)
    first.wait()
    second = project.start()
    assert "Waiting for the jobs of an interrupted run" in second.stdout.readline()
    job.kill()
    (project / "hold.Cc_cc").unlink()
    second.communicate(timeout=300)
    first.communicate(timeout=60)
    assert (second.returncode, (project / "results/summary.csv").read_text()) == (0, EVERY_SPECIES)


def test_a_job_killed_alone_is_reported(project):
    run, job = project.start_and_hold()
    job.kill()
    said = run.communicate(timeout=300)[0]
    assert run.returncode == 1
    assert "Failed: train of Cc cc" in said
    assert "out of memory" in said
    assert not (project / "results/species/Cc_cc/model.npz").exists()


def test_a_raster_that_gdal_could_not_finish_is_no_result(project):
    (project / "starve.Cc_cc").touch()
    status, said = project.run()
    assert (status, "could not be written whole" in said) == (1, True)
    assert not list((project / "results/species").glob("Cc_cc/*"))


def test_ctrl_c_ends_the_run_and_blames_no_species(project):
    run, _ = project.start_and_hold()
    os.killpg(run.pid, signal.SIGINT)
    said = run.communicate(timeout=300)[0]
    assert (run.returncode, "Failed" in said, "Traceback" in said) == (1, False, False), said
    assert not (project / "results/summary.csv").exists()


def test_a_species_that_fails_with_new_settings_keeps_no_old_result(project):
    project.run()
    (project / "config.yaml").write_text(f"{CONFIG}seed: 1\n")
    (project / "fail.Aa_aa").touch()
    status, said = project.run(plain=True)
    assert (status, "Moved 1 outdated results" in said) == (1, True), said
    assert not (project / "results/summary.csv").exists()
    assert (project / "outdated/results/summary.csv").read_text() == EVERY_SPECIES


def test_an_edit_redoes_the_stages_that_import_it(tmp_path, installation):
    own = shutil.copytree(installation, tmp_path / "upgraded")
    project = Project(tmp_path / "project", installation)
    project.run()
    project.environment["PYTHONPATH"] = str(own)
    shutil.rmtree(project / ".snakemake")
    for name in ("report/templates/report.css", "report/page.py", "workflow/scripts/summarise.py"):
        with (own / "rangecast" / name).open("a") as file:
            file.write("\n")
    assert "Ran 1 job." in project.run()[1]
    with (own / "rangecast/pointprocess/lasso.py").open("a") as file:
        file.write("\n")
    assert "Ran 4 jobs." in project.run()[1]


def test_touch_vouches_for_results(project):
    project.run()
    (project / "config.yaml").write_text(f"{CONFIG}seed: 1\n")
    assert project.run("--touch")[0] == 0
    assert "Everything is up to date" in project.run()[1]
    assert (project / "results/summary.csv").read_text() == EVERY_SPECIES
