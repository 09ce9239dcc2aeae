import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod
from scipy import ndimage

from rangecast.ranges import mesh
from rangecast.sampling.draws import Reach
from tests.made import globe
from tests.rasters import stack_of, write


def km_from(stack, row, reach_km=np.inf):
    laid = mesh.lay_mesh(
        stack, Reach(stack.take("xy", np.array([row])), reach_km), lambda rows: stack.read("area", rows)
    )
    position = laid.squares.position_of(np.array(stack.mapped("cell")))
    km = laid.least_cost(position[[row]], np.zeros(1), np.ones(len(laid.area)))
    return np.append(km, np.inf)[position], laid


def test_paths_over_open_land_are_nearly_great_circles_also_across_the_antimeridian(tmp_path):
    stack = globe(tmp_path, cell=1)
    lon, lat = np.array(stack.mapped("xy")).T
    start = np.hypot(lon - 178.5, lat - 10.5).argmin()
    true_km = Geod(a=6371008.8, f=0).inv(np.full_like(lon, 178.5), np.full_like(lon, 10.5), lon, lat)[2] / 1000
    km, near = km_from(stack, start, 2000)[0], (true_km > 0) & (true_km < 1990)
    assert np.isinf(km[true_km > 2010]).all()
    assert 0.999 < (km[near] / true_km[near]).min() < (km[near] / true_km[near]).max() < 1.035


@given(st.integers(0, 999))
def test_a_path_never_leaves_its_island(tmp_path_factory, seed):
    folder, land = tmp_path_factory.mktemp("islands"), np.random.default_rng(seed).random((12, 14)) < 0.4
    stack = stack_of(folder, [write(folder / "a.tif", np.where(land, np.arange(14.0), np.nan))])
    island = ndimage.label(land, np.ones((3, 3)))[0][land]
    np.testing.assert_array_equal(np.isfinite(km_from(stack, stack.size // 2)[0]), island == island[stack.size // 2])


def test_merged_squares_keep_area_and_distance(tmp_path, monkeypatch):
    stack = globe(tmp_path, cell=0.5, land=lambda lon, lat: np.abs(lat) < 30)
    fine = km_from(stack, 40_000)[0]
    monkeypatch.setattr(mesh, "MAX_SQUARES", 8000)
    coarse, laid = km_from(stack, 40_000)
    assert laid.squares.side == 4
    assert laid.area.sum() == pytest.approx(stack.mapped("area").sum(dtype=float))
    np.testing.assert_allclose(coarse, fine, atol=240, rtol=0.01)
