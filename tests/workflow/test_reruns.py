import os
import re
import shutil
import subprocess
import sys

import polars as pl
import pytest
import rasterio
import rasterio.shutil
import yaml

from rangecast.demo.files import write_demo

SPECIES = ["Fictus aridus", "Simulia campestris"]
CONFIG = {
    "occurrences": {"path": "occurrences.csv"},
    "predictors": {"rasters": ["current.tif"]},
    "preset": "rademaker_pilot",
    "species": SPECIES,
    "dnn": {"epochs": 5},
    "sites": {"survey": "sites.csv"},
}


def stamps(project):
    folder = project / "results" / "species"
    return {str(path.relative_to(folder)): path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def redone(tmp_path, run_workflow):
    """Run with a config, and return the species' files that were written."""
    write_demo(tmp_path)

    def run(config):
        before = stamps(tmp_path)
        run_workflow(tmp_path, config)
        return {path for path, stamp in stamps(tmp_path).items() if before.get(path) != stamp}

    return run


def test_only_what_is_stale_is_redone(tmp_path, redone):
    everything = redone(CONFIG)
    assert redone(CONFIG) == set()

    config = CONFIG | {"evaluation": {"bootstraps": 200}}
    files = redone(config)
    assert "Fictus_aridus/data/evaluation.npz" in files
    assert not [path for path in files if path.endswith(("model.npz", ".tif", "explanation.npz"))]

    records = pl.read_csv(tmp_path / "occurrences.csv", separator="\t", infer_schema=False)
    edited = records.filter(pl.col("species").ne_missing(SPECIES[0]) | (pl.int_range(pl.len()) % 2 == 0))
    edited.write_csv(tmp_path / "occurrences.csv", separator="\t")
    assert redone(config) == {path for path in everything if path.startswith("Fictus_aridus/")}

    added = redone(config | {"species": [*SPECIES, "Simulia tropica"]})
    assert {path.split("/")[0] for path in added} == {"Simulia_tropica"}


def test_results_do_not_depend_on_cores_or_the_order_of_records(tmp_path, run_workflow):
    config, tables = CONFIG | {"preset": None, "species": SPECIES}, []
    for cores in (1, 2):
        project = tmp_path / str(cores)
        write_demo(project)
        if cores == 2:
            header, *rows = (project / "occurrences.csv").read_text().splitlines()
            (project / "my {own} records.csv").write_text("\n".join([header, *reversed(rows)]))
            config["occurrences"] = {"path": "my {own} records.csv"}
            config["species"] = SPECIES[::-1]
        run_workflow(project, config, "--cores", cores, "predictions")
        tables.append((project / "results" / "predictions" / "survey.csv").read_text())
    assert tables[0] == tables[1]


SMALL = {
    "occurrences": {"path": "occurrences.csv"},
    "predictors": {"rasters": ["current.vrt"]},
    "species": SPECIES[:1],
    "models": ["maxent"],
    "scenarios": {"warmer": ["warmer.tif"]},
}
CHANGE, CHECKSUMS = "results/range_change.csv", "results/checksums/scenarios.warmer.npz"


@pytest.fixture(scope="module")
def finished(tmp_path_factory, run_workflow):
    project = tmp_path_factory.mktemp("finished")
    write_demo(project)
    rasterio.shutil.copy(project / "current.tif", project / "current.vrt", driver="VRT")
    run_workflow(project, SMALL, CHANGE, CHECKSUMS)
    return project


@pytest.fixture
def copy(finished, tmp_path):
    """As `cp -r` without hidden files would make it, with dates in the worst order: inputs last."""
    project = shutil.copytree(finished, tmp_path / "copy", ignore=shutil.ignore_patterns(".*"))
    for age, path in enumerate(sorted(project.rglob("*"), key=lambda path: path.stat().st_mtime_ns)):
        os.utime(path, (path.stat().st_mtime - 100 - age,) * 2)
    return project


def planned(project, run_workflow, config):
    plan = run_workflow(project, config, CHANGE, CHECKSUMS, "-n").stdout
    return set(re.findall(r"^ *(?:rule|checkpoint) (\w+):", plan, re.M))


def test_a_plain_copy_redoes_only_what_its_new_settings_touch(copy, run_workflow):
    (copy / "current.tif").touch()
    (copy / "warmer.tif").touch()
    assert planned(copy, run_workflow, SMALL) == set()
    assert planned(copy, run_workflow, SMALL | {"projection": {"dispersal_km": 900}}) == {"project", "tabulate_change"}
    assert "train" in planned(copy, run_workflow, SMALL | {"seed": 1})


def test_an_edit_behind_a_vrt_is_noticed(copy, run_workflow):
    with rasterio.open(copy / "current.tif", "r+") as raster:
        raster.write(raster.read(1) + 1, 1)
    assert "align_layers" in planned(copy, run_workflow, SMALL)


def test_an_older_file_counts_and_what_came_from_the_last_is_set_aside(finished, tmp_path, run_workflow):
    project = shutil.copytree(finished, tmp_path / "project")
    lines = (project / "occurrences.csv").read_text().splitlines(keepends=True)
    (project / "occurrences.csv").write_text("".join(lines[::2]))
    os.utime(project / "occurrences.csv", (1e9, 1e9))
    run_workflow(project, None, "records")
    assert pl.read_csv(project / "results/cleaning.csv")["read"].sum() == len(lines[::2]) - 1
    assert not (project / "results/species").exists() and not (project / CHANGE).exists()
    assert (project / "outdated" / CHANGE).read_bytes() == (finished / CHANGE).read_bytes()
    assert (project / "results/layers/scenarios/warmer").exists()


def test_a_scenario_that_is_taken_out_leaves_the_results(copy, run_workflow):
    assert "Everything is up to date" in run_workflow(copy, SMALL | {"scenarios": {}}, "records").stdout
    maps = "results/species/Fictus_aridus/maps"
    assert {path.stem for path in (copy / maps).rglob("*.tif")} == {"current", "distribution"}
    assert (copy / "outdated" / maps / "warmer.tif").exists()


HOST = """
from rangecast.base.home import WORKFLOW

module sdm:
    snakefile: WORKFLOW / "Snakefile"
    config: config["rangecast"]

use rule * from sdm as sdm_*

use rule tabulate_change from sdm as sdm_tabulate_change with:
    params: **sdm.step("scripts/tabulate_change.py", scenarios={"warmer": {"year": 2222, "group": None}})

rule copy:
    input: "results/range_change.csv"
    output: "mine.csv"
    shell: "cp {input} {output}"
"""


def test_another_workflow_imports_the_rules_and_overrides_one(copy):
    (copy / "config.yaml").unlink()
    (copy / "host.yaml").write_text(yaml.safe_dump({"rangecast": SMALL}))
    (copy / "Snakefile").write_text(HOST)
    command = [sys.executable, "-m", "snakemake", "mine.csv", "--cores", "1", "--configfile", "host.yaml"]
    first, second = (subprocess.run(command, cwd=copy, capture_output=True, text=True).stderr for _ in range(2))
    assert re.findall(r"^localrule (\w+):", first, re.M) == ["sdm_tabulate_change", "copy"], first
    assert pl.read_csv(copy / "mine.csv")["year"].to_list() == [2222]
    assert "Nothing to be done" in second
