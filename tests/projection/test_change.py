import json

import numpy as np
import pytest
import rasterio
from pyproj import Geod

from rangecast.layers.stack import Layer
from rangecast.projection.change import FUTURE, TODAY, Change, Journeys, classify
from rangecast.projection.doubts import doubts_about
from rangecast.projection.maps import write_agreement, write_richness_change
from rangecast.projection.project import clamped
from rangecast.ranges import mesh
from rangecast.ranges.maps import write_richness
from tests.known_range import LAT, LON, WARMTH, WEST, KnownSpecies, model_of, scattered
from tests.rasters import read


def western(folder, warmth=WARMTH, **settings):
    return KnownSpecies(folder, scattered(WEST), warmth, **{"threshold": 0.5, "dispersal_km": 230} | settings)


def km2(south, north):
    lon = np.linspace(0, 10, 200)
    outline = np.r_[lon, lon[::-1]], np.repeat([south, north], 200)
    return pytest.approx(Geod(ellps="WGS84").polygon_area_perimeter(*outline)[0] / 1e6, rel=1e-4)


def mapped_km2(change, kinds):
    return change.sums[0, kinds, 0].sum()


def test_a_range_moves_as_its_niche_says(tmp_path):
    species = western(tmp_path)
    change = species.project(2)
    assert (mapped_km2(change, TODAY), mapped_km2(change, [Change.LOST])) == (km2(40, 50), km2(40, 44))
    assert [mapped_km2(change, kinds) for kinds in FUTURE.values()] == [km2(44, 54), km2(44, 52), km2(44, 50)]
    assert change.novel_km2[FUTURE["full"]].sum() == km2(44, 46)
    for band, north in zip(read(tmp_path / "ranges.tif"), (54, 52, 50)):
        np.testing.assert_array_equal(band == 1, (LON < 10) & (LAT > 44) & (north > LAT))
    # The eastern land begins 80 km away, across a strait.
    assert set(species.map("change")[:, 22]) == {Change.UNSUITABLE, Change.OUT_OF_REACH}

    row = change.row()
    assert row["shift_km"] == pytest.approx(4 * 111.2, rel=0.02)
    assert np.cos(np.radians(row["shift_bearing"])) == pytest.approx(1)
    assert row["lost_km2"] == pytest.approx(mapped_km2(change, [Change.LOST]), rel=0.02)
    for low in (name for name in row if "_low_" in name):
        assert row[low] <= row[low.replace("_low", "")] <= row[low.replace("_low", "_high")]
        assert row[low] < row[low.replace("_low", "_high")]


@pytest.mark.parametrize("settings", [{}, {"threshold": "auto"}, {"threshold": "p10", "reach_km": None}])
def test_the_present_as_a_scenario_changes_nothing(tmp_path, settings):
    species = western(tmp_path, **settings)
    row, today = species.project(0).row(), species.range.row()
    np.testing.assert_array_equal(species.map("future"), species.map("current"))
    assert not any(value for name, value in row.items() if name.startswith(("lost", "gained", "change", "shift_km")))
    for end in ("km2", "low_km2", "high_km2"):
        assert row[f"future_{end}"] == row[f"current_{end}"] == today[f"range_{end}"]


@pytest.mark.parametrize("squares", [mesh.MAX_SQUARES, 1500])
def test_dispersal_goes_round_a_bay(tmp_path, monkeypatch, squares):
    monkeypatch.setattr(mesh, "MAX_SQUARES", squares)
    bay = (LON < 8) & (LAT > 50) & (LAT < 50.8)
    species = western(tmp_path, np.where(bay, np.nan, WARMTH))
    species.project(2)
    behind = species.map("change")[np.abs(LAT[:, 0] - 51.1).argmin()]
    assert (behind[1], behind[18]) == (Change.GAINED_FAR, Change.GAINED_NEAR)


def test_full_dispersal_ends_at_the_reach_and_without_one_crosses_the_sea(tmp_path):
    near, free = western(tmp_path / "near", reach_km=300), western(tmp_path / "free", reach_km=None)
    assert mapped_km2(near.project(3), FUTURE["full"]) == km2(46, 52.6)
    free.project(3)
    np.testing.assert_array_equal(free.map("ranges") == 1, free.map("future") >= 0.5)


def test_a_cell_is_gained_if_its_density_grows_as_much_as_its_journey_needs():
    today, future = -np.expm1(-np.array([[0.2, 3, 3, 0.2, 3, 3], [0.3, 3.1, 3.1, 0.3, 0.1, 9]]))
    journeys = Journeys(np.arange(6) < 1, np.arange(6) < 5, np.array([1.1, 1.01, 1.1, 1.9, 1, 1]))
    expected = ["GAINED_NEAR", "GAINED_FAR", "STILL_EMPTY", "STILL_EMPTY", "UNSUITABLE", "OUT_OF_REACH"]
    assert [Change(code).name for code in classify(np.zeros(6, bool), today, future, 0.2, journeys)] == expected


def test_a_slight_warming_gains_empty_habitat_near_the_range_and_not_far_from_it(tmp_path):
    species = KnownSpecies(tmp_path, scattered((LON > 11) & (LON < 15) & (np.abs(LAT - 45) < 5), 300), threshold=0.5)
    species.project(0.2)
    row = np.abs(LAT[:, 0] - 49.1).argmin()  # improves by a quarter, which is enough for 250 km
    beyond = species.map("change")[row, np.flatnonzero(species.inside[row]).max() + 1 :]
    runs = beyond[np.r_[True, np.diff(beyond) != 0]].tolist()
    assert runs == [Change.GAINED_NEAR, Change.GAINED_FAR, Change.STILL_EMPTY, Change.OUT_OF_REACH]


def test_cells_without_scenario_data_are_not_lost(tmp_path):
    change = western(tmp_path).project(np.where(LAT < 42, np.nan, 0)[np.isfinite(WARMTH), None])
    assert (mapped_km2(change, TODAY), change.row()["lost_km2"], change.unknown_km2) == (km2(42, 50), 0, km2(40, 42))
    assert list(doubts_about(change.row()))[-1] == "has no data for 21% of today's range"


def test_a_total_loss_in_an_unknown_climate_is_doubted(tmp_path):
    species = western(tmp_path)
    known, unknown = (species.project(20, high=high).row() for high in (60, 25))
    assert known["change_percent"] == unknown["change_percent"] == -100
    assert list(doubts_about(known)) == []
    assert list(doubts_about(unknown)) == ["the loss rests on extrapolation in 100% of the lost range"]


def test_agreement_and_richness_add_up(tmp_path):
    species = {name: western(tmp_path / name) for name in "abc"}
    for one, warming in zip(species.values(), (0, 1, 3)):
        one.project(warming)
    stack, land = species["a"].stack, np.isfinite(WARMTH)
    names = ("future", "distribution", "ranges", "change")
    paths = {name: {one: tmp_path / one / f"{name}.tif" for one in species} for name in names}
    write_agreement(tmp_path / "agreement.tif", [*paths["future"].values()], [*paths["ranges"].values()], stack)
    write_richness(tmp_path / "today.tif", paths["distribution"], {"b"}, stack)
    write_richness_change(tmp_path / "future.tif", paths["change"], {"a"}, stack)

    maps = np.array([one.map("future")[land] for one in species.values()])
    counts = np.sum([read(path)[:, land] for path in paths["ranges"].values()], axis=0, dtype=int)
    expected = [maps.mean(axis=0), maps.std(axis=0, ddof=1), counts[0] / 3]
    np.testing.assert_allclose(read(tmp_path / "agreement.tif")[:, land], expected, atol=1e-6)
    today, chance = WEST[land], species["a"].map("distribution")[land]
    np.testing.assert_allclose(read(tmp_path / "today.tif")[:, land], [3 * today, 3 * chance, today], atol=1e-6)
    later = [counts[0], counts[0] - 3 * today, *counts[1:], today]
    np.testing.assert_array_equal(read(tmp_path / "future.tif")[:, land], later)
    with rasterio.open(tmp_path / "today.tif") as raster:
        assert json.loads(raster.tags()["doubtful_species"]) == ["b"]


def test_clamping_stops_at_the_training_range_or_at_today():
    model = model_of([Layer("warmth"), Layer("soil", True)], [0, 1], [10, 2])
    future, today = np.float32([[12, 7], [-3, 1], [15, 1], [5, 1]]), np.float32([[9, 1], [2, 1], [13, 1], [13, 1]])
    assert clamped(future, today, model).tolist() == [[10, 7], [0, 1], [13, 1], [5, 1]]
