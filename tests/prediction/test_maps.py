from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest
import rasterio

from rangecast.base.errors import InputError
from rangecast.layers.stack import Layer
from rangecast.models.contract import Fit, Model
from rangecast.prediction.maps import write_map
from rangecast.prediction.sites import read_sites, tabulate
from tests.made import globe


@dataclass
class Scaled:
    factor: float

    def predict(self, values):
        return values[:, 1] * self.factor


MODEL = Model("a", "m", [Layer("soil"), Layer("warmth")], Fit([Scaled(0.01), Scaled(0.03)]), {}, None, None, None, {})


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    return globe(tmp_path_factory.mktemp("globe"), cell=0.5, land=lambda lon, lat: lon > 95)


def test_a_map_holds_mean_and_spread_in_the_right_cells(stack, tmp_path):
    write_map(tmp_path / "map.tif", MODEL, stack)
    with rasterio.open(tmp_path / "map.tif") as raster:
        assert (raster.profile["tiled"], raster.profile["compress"], raster.crs.to_epsg()) == (True, "deflate", 4326)
        north, south, sea = raster.sample([(100.25, 40.25), (170.25, -50.25), (0, 0)])
        assert np.isfinite(raster.read(1)).sum() == stack.size
    assert north == pytest.approx([0.02 * 9.875, 0.01 * np.sqrt(2) * 9.875])
    assert south[0] == pytest.approx(0.02 * 4.875)
    assert np.isnan(sea).all()


@pytest.mark.parametrize(
    "text",
    [
        "site,longitude,latitude\n007,100.25,40.25\nat sea,0.5,0.5\n",
        "Plots of 2020\r\n\r\nLat;Lon;Site\r\n40,25;100,25;007\r\n;;\r\n0,5;0,5;at sea\r\n",
    ],
)
def test_sites_keep_their_names_and_get_nothing_off_the_layers(stack, tmp_path, text):
    (tmp_path / "sites.csv").write_text(text)
    sites = read_sites(tmp_path / "sites.csv", stack, {})
    assert sites.names == ["007", "at sea"]
    np.testing.assert_allclose(sites.predict(MODEL), [0.02 * 9.875, np.nan], rtol=1e-6)


@pytest.mark.parametrize(("row", "cause"), [("40,100", "swapped"), ("500000,4100000", "projected")])
def test_misplaced_sites_are_refused_with_the_likely_cause(stack, tmp_path, row, cause):
    (tmp_path / "sites.csv").write_text(f"longitude,latitude\n{row}\n")
    with pytest.raises(InputError, match=cause):
        read_sites(tmp_path / "sites.csv", stack, {})


def test_a_map_is_the_same_on_several_threads(stack, tmp_path, request):
    write_map(tmp_path / "one.tif", MODEL, stack)
    request.getfixturevalue("three_threads")
    write_map(tmp_path / "three.tif", MODEL, stack)
    assert (tmp_path / "one.tif").read_bytes() == (tmp_path / "three.tif").read_bytes()


def test_a_place_that_lacks_any_value_gets_no_suitability():
    values = np.tile([[1, 10], [np.nan, 10], [1, 20]], (20_000, 1))
    np.testing.assert_allclose(MODEL.fit.predict(values), np.tile([0.2, np.nan, 0.4], 20_000))


def test_the_table_of_sites_is_whole_when_it_comes_in_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr("rangecast.prediction.sites.CELLS_AT_ONCE", 6)
    for name, first in (("a", 0), ("b", 10)):
        np.save(tmp_path / f"{name}.npy", np.arange(first, first + 7.0))
    pieces = list(tabulate(list("stuvwxy"), {name: tmp_path / f"{name}.npy" for name in "ab"}))
    assert len(pieces) == 3
    assert pl.concat(pieces).rows() == [(site, row, row + 10) for row, site in enumerate("stuvwxy")]
