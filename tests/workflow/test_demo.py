import numpy as np
import polars as pl
import pytest
import rasterio

from rangecast.demo.files import WARMING, demo_world
from rangecast.demo.records import TOO_RARE
from rangecast.demo.world import NICHES


def suitability(project, species, name="current"):
    with rasterio.open(project / "results" / "species" / species.replace(" ", "_") / "maps" / f"{name}.tif") as raster:
        return raster.read(1)


@pytest.mark.parametrize("species", NICHES)
def test_maps_recover_the_true_niches(demo_project, species):
    world, mapped = demo_world(), suitability(demo_project, species)
    assert np.array_equal(np.isfinite(mapped), world.land)
    assert 0 <= np.nanmin(mapped) <= np.nanmax(mapped) <= 1
    assert np.corrcoef(mapped[world.land], NICHES[species].suitability(world)[world.land])[0, 1] > 0.75


@pytest.mark.parametrize("species", NICHES)
def test_maps_move_with_the_true_niches(demo_project, species):
    world, mapped = demo_world(), suitability(demo_project, species, "warmer")
    assert np.array_equal(np.isfinite(mapped), world.land)
    assert 0 <= np.nanmin(mapped) <= np.nanmax(mapped) <= 1
    today, warmer = (suitability(demo_project, species, name)[world.land] for name in ("current", "warmer"))
    true_today, true_warmer = (NICHES[species].suitability(w)[world.land] for w in (world, world.warmed(WARMING)))
    # A warmer world holds climates that no record has seen, so less is asked of it than of today's map.
    assert np.corrcoef(warmer, true_warmer)[0, 1] > 0.7
    assert np.corrcoef(warmer - today, true_warmer - true_today)[0, 1] > 0.5


def test_every_species_has_a_status_and_every_record_is_counted(demo_project):
    summary = pl.read_csv(demo_project / "results" / "summary.csv")
    assert set(summary.filter(status="ok")["species"]) == set(NICHES)
    assert summary.filter(species=TOO_RARE)["status"].unique().item() != "ok"
    assert summary.filter(status="ok").select((pl.col("auc_low") < pl.col("auc")).all()).item()
    cleaning = pl.read_csv(demo_project / "results" / "cleaning.csv")
    assert cleaning["read"].sum() == len((demo_project / "resources/demo/occurrences.csv").read_text().splitlines()) - 1
    assert cleaning["read"].equals(cleaning.drop("species", "read").sum_horizontal())


def test_site_predictions_are_the_maps_values(demo_project):
    sites = pl.read_csv(demo_project / "resources" / "demo" / "sites.csv")
    predicted = pl.read_csv(demo_project / "results" / "predictions" / "survey.csv")
    assert predicted["site"].equals(sites["site"])
    rows, columns = (
        np.floor(80 - sites["latitude"].to_numpy()).astype(int),
        np.floor(sites["longitude"].to_numpy() + 180).astype(int),
    )
    for species in NICHES:
        np.testing.assert_allclose(predicted[species], suitability(demo_project, species)[rows, columns], atol=1e-5)


def test_shap_credits_the_layers_that_matter(demo_project):
    importance = pl.read_csv(demo_project / "results" / "species" / "Simulia_tropica" / "importance.csv")
    assert set(importance["layer"][:2]) == {"bio1", "bio12"}


def test_a_second_run_has_nothing_to_do(demo_project, run_workflow):
    done = run_workflow(demo_project, None, "--dry-run")
    assert "Nothing to be done" in done.stdout + done.stderr


def test_the_tables_give_the_maps_areas(demo_project):
    results, world = demo_project / "results", demo_world()
    cell_km2 = 111.2**2 * np.cos(np.radians(world.lat))
    ranges, changes = (pl.read_csv(results / f"{name}.csv") for name in ("ranges", "range_change"))
    assert ranges["range_km2"].equals(changes["current_km2"])
    chances = np.array([suitability(demo_project, species, "distribution") for species in ranges["species"]])
    np.testing.assert_allclose(ranges["range_km2"], ((chances >= 0.5) * cell_km2).sum(axis=(1, 2)), rtol=0.04)
    with rasterio.open(results / "richness" / "current.tif") as raster:
        count, expected = raster.read([1, 2])[:, world.land]
    np.testing.assert_array_equal(count, (chances >= 0.5).sum(axis=0)[world.land])
    np.testing.assert_allclose(expected, chances.sum(axis=0)[world.land], atol=1e-5)


def test_response_curves_cover_every_layer_where_the_species_could_be(demo_project):
    curves = pl.read_csv(demo_project / "results" / "species" / "Simulia_tropica" / "response_curves.csv")
    assert set(curves["layer"]) == {"bio1", "bio4", "bio12", "elevation", "soil"}
    for column in ("suitability", "community", "gp", "maxent", "trees"):
        assert curves[column].is_between(curves["low"], curves["high"]).all()
    warmth = curves.filter(layer="bio1")
    assert warmth["value"].min() > 5 > demo_world().layers["bio1"].min()
    assert warmth["value"][warmth["suitability"].arg_max()] == pytest.approx(25, abs=3)
