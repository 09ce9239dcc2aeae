"""A fit in memory gives the numbers of the workflow."""

import numpy as np
import pandas as pd
import pytest
import rasterio
import xarray as xr
from matplotlib.figure import Figure

import rangecast

NAME = "Fictus aridus"


def assert_same(fitted, opened, tables=("cleaning", "summary"), periods=()):
    assert list(fitted) == list(opened)
    for table in tables:
        pd.testing.assert_frame_equal(getattr(fitted, table), getattr(opened, table), check_exact=True)
    for period in periods:
        xr.testing.assert_identical(fitted.maps(period), opened.maps(period))
        for name in fitted:
            xr.testing.assert_identical(fitted[name].maps(period), opened[name].maps(period))


def test_the_demo(demo_project, demo_inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    records, layers, warmer = demo_inputs
    settings = {"predictors": {"categorical": ["soil"]}, "projection": {"dispersal_km": 300}}
    fitted = rangecast.fit(records, layers, scenarios={"warmer": warmer}, **settings)
    opened = rangecast.open(demo_project)
    assert_same(fitted, opened, ("cleaning", "summary", "ranges", "range_change"), ("current", "warmer"))
    for table in ("records", "importance", "response_curves"):
        pd.testing.assert_frame_equal(getattr(fitted[NAME], table), getattr(opened[NAME], table))
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_an_opened_project_shows_its_files(demo_project, demo_inputs):
    study, results = rangecast.open(demo_project), demo_project / "results"
    species, folder = study["fictus  ARIDUS"], results / "species" / "Fictus_aridus"
    np.testing.assert_array_equal(study.ranges.range_km2, pd.read_csv(results / "ranges.csv").range_km2)
    with rasterio.open(folder / "maps" / "distribution.tif") as raster:
        np.testing.assert_array_equal(species.distribution, raster.read(1))
        assert (species.distribution.rio.crs, species.distribution.rio.transform()) == (raster.crs, raster.transform)
    np.testing.assert_allclose(species.predict(demo_inputs[1]), species.suitability, atol=1e-6)
    sites = pd.read_csv(demo_project / "resources" / "demo" / "sites.csv", index_col="site")
    expected = pd.read_csv(results / "predictions" / "survey.csv", index_col="site")[NAME]
    pd.testing.assert_series_equal(species.predict(sites), expected, atol=1e-6)

    shap = species.shap_values
    predicted = species.predict(pd.DataFrame(shap.data, columns=shap.feature_names))
    np.testing.assert_allclose(shap.values.sum(axis=1) + shap.base_values, predicted, atol=1e-4)
    assert dict(zip(shap.feature_names, shap.abs.mean(0).values)) == pytest.approx(dict(species.importance.values))

    figures = species.figures() | species.figures("warmer")
    assert set(figures) == {path.stem for path in folder.glob("*figures/*.png")} | {"suitability"}
    assert all(isinstance(figure, Figure) for figure in figures.values())


def test_a_table_of_background_points(run_workflow, tmp_path):
    rng = np.random.default_rng(0)
    points = pd.DataFrame(rng.uniform(0, 9, (900, 3)), columns=["x", "y", "warmth"])
    points["soil"] = rng.choice(["clay", "sand"], len(points))
    background, records = points[:600], points[600:].assign(species=lambda p: "S" + (p.warmth // 1.8).astype(str))
    records.to_csv(tmp_path / "records.csv", index=False)
    background.to_csv(tmp_path / "background.csv", index=False)
    settings = {"models": ["gp", "trees"], "species": 2, "folds": {"runs": 2}}
    inputs = {"occurrences": {"path": "records.csv"}, "predictors": {"table": "background.csv"}}
    run_workflow(tmp_path, settings | inputs, "results/summary.csv")
    fitted, opened = rangecast.fit(records, background, **settings), rangecast.open(tmp_path)
    assert_same(fitted, opened)
    for name in fitted:
        pd.testing.assert_series_equal(fitted[name].predict(background), opened[name].predict(background))
    with pytest.raises(rangecast.InputError, match="no maps"):
        fitted.maps()
    with pytest.raises(rangecast.InputError, match=r"explanation\.npz: has not been made; `rangecast run"):
        opened[name].figures()


def test_neighbours_and_a_network_that_starts_from_the_community(run_workflow, demo_project, tmp_path):
    folder = demo_project / "resources" / "demo"
    records, layers = str(folder / "occurrences.csv"), str(folder / "current.tif")
    settings = {
        "models": ["maxent", "transfer"],
        "transfer": {"source": "community"},
        "species": [NAME],
        "folds": {"runs": 2},
        "pseudo_absences": {"count": 500},
        "cooccurrence": {"species": 2},
        "scenarios": {"warmer": {"rasters": str(folder / "warmer.tif"), "year": 2030, "neighbours": "recurrent"}},
    }
    inputs = {"occurrences": {"path": records}, "predictors": {"rasters": layers}}
    run_workflow(tmp_path, settings | inputs, "results/summary.csv", "results/range_change.csv")
    assert_same(rangecast.fit(records, layers, **settings), rangecast.open(tmp_path), ("summary", "range_change"))
