"""A fault in what all species share ends a run early, with its message alone."""

import pytest

from rangecast.demo.files import write_demo

CONFIG = {"occurrences": {"path": "occurrences.csv"}, "predictors": {"rasters": "current.tif"}, "models": "maxent"}


@pytest.mark.parametrize(
    ("change", "target", "message"),
    [
        ({"sites": {"plots": "absent.csv"}}, "all", "sites.plots: no file matches 'absent.csv'"),
        ({}, "record", "there is no target or result 'record'"),
        ({}, "predictions", "the `predictions` target has nothing to make: the config has no `sites`"),
    ],
)
def test_a_fault_that_planning_finds_comes_without_a_traceback(tmp_path, run_workflow, change, target, message):
    write_demo(tmp_path)
    said = run_workflow(tmp_path, CONFIG | change, target, check=False).stderr
    assert said.startswith(f"Error: {message}")
    assert "File " not in said


def test_no_species_is_trained_once_a_table_of_sites_is_refused(tmp_path, run_workflow):
    write_demo(tmp_path)
    (tmp_path / "sites.csv").write_text("site,longitude\na,1\n")
    done = run_workflow(tmp_path, CONFIG | {"sites": {"plots": "sites.csv"}}, check=False)
    assert done.returncode and "sites.csv: has no column named" in done.stderr
    assert not (tmp_path / "logs" / "train").exists()
