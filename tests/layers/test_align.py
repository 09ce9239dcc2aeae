import numpy as np
import pytest
import rasterio
import xarray
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod, Transformer
from rasterio import Affine

from rangecast.base.errors import InputError
from rangecast.layers import reading
from rangecast.layers.locate import locate
from tests.rasters import layer, read, stack_of, write

RAMP = np.arange(60, dtype="float32").reshape(6, 10)


def test_names_stay_with_their_data_in_natural_order(tmp_path):
    files = [write(tmp_path / f"bio{n}.tif", RAMP * n) for n in (10, 2, 1)]
    files.append(write(tmp_path / "soils.tif", [RAMP + 1, RAMP + 2], names=["sand", "clay"]))
    stack = stack_of(tmp_path, files)
    assert [one.name for one in stack.layers] == ["bio1", "bio2", "bio10", "clay", "sand"]
    assert stack.mapped("values")[7].tolist() == [7, 14, 70, 9, 8]


def test_scale_and_offset_apply_after_the_mask(tmp_path):
    raw = (RAMP * 10 + 2700).astype("uint16")
    raw[0, 0] = 0
    values = layer(stack_of(tmp_path, [write(tmp_path / "t.tif", raw, nodata=0, scale=(0.1, -273.15))]), "t")
    assert np.isnan(values[0, 0])
    np.testing.assert_allclose(values.ravel()[1:], RAMP.ravel()[1:] - 3.15, atol=1e-5)


def test_only_cells_known_in_all_layers_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "STRIP_VALUES", 400)
    one, other = np.where(RAMP < 12, -1, RAMP), np.where(RAMP > 50, np.nan, -RAMP)
    stack = stack_of(tmp_path, [write(tmp_path / "a.tif", one, nodata=-1), write(tmp_path / "b.tif", other)])
    assert stack.mapped("cell").tolist() == list(range(12, 51))
    assert stack.mapped("values").tolist() == [[n, -n] for n in range(12, 51)]


@pytest.mark.parametrize("cell", [1, 0.5])
@pytest.mark.parametrize(
    ("dtype", "fill", "declared"),
    [
        ("uint8", 255, 255),
        ("uint8", 255, None),
        ("float32", 255, None),
        ("int8", -128, None),
        ("int16", -9999, None),
        ("int16", -32768, -9999),
        ("uint16", 65535, None),
        ("float32", -3.4e38, None),
        ("float32", -3.39999e38, -3.4e38),
        ("float32", np.nan, None),
        ("float64", -1.7e308, -1.7e308),
    ],
)
def test_fill_values_are_never_data(tmp_path, dtype, fill, declared, cell):
    values = np.kron(RAMP, np.ones((int(1 / cell),) * 2)).astype(dtype)
    values[:, :3] = fill
    files = [write(tmp_path / "a.tif", values, Affine(cell, 0, 0, 0, -cell, 10), nodata=declared)]
    found = layer(stack_of(tmp_path, [*files, write(tmp_path / "b.tif", RAMP)], grid="b"), "a")
    lost = int(3 * cell)
    assert np.isnan(found[:, :lost]).all()
    np.testing.assert_array_equal(found[:, lost:], RAMP[:, lost:])


def test_one_stray_fill_value_in_a_large_raster_is_found(tmp_path):
    values = np.resize(RAMP, (800, 800))
    values[5, 5] = -9999
    assert stack_of(tmp_path, [write(tmp_path / "a.tif", values, Affine(0.01, 0, 0, 0, -0.01, 10))]).size == 800**2 - 1


def test_255_is_data_where_values_lead_up_to_it(tmp_path):
    assert stack_of(tmp_path, [write(tmp_path / "shade.tif", (RAMP + 196).astype("uint8"))]).size == 60


def test_the_config_can_name_a_fill_value(tmp_path):
    assert stack_of(tmp_path, [write(tmp_path / "a.tif", RAMP // 10)], nodata={"a": 0}).size == 50


def test_finer_layers_are_averaged_and_classes_take_the_commonest(tmp_path):
    fine = np.random.default_rng(0).random((2, 18, 30), dtype="float32")
    fine[0, 0, 0] = -9999
    classes = np.kron(RAMP % 4 * 10, np.ones((3, 3))).astype("uint8")
    classes[1::3, 1::3] = 77
    third = Affine(1 / 3, 0, 0, 0, -1 / 3, 10)
    files = [
        write(tmp_path / "coarse.tif", RAMP),
        write(tmp_path / "fine.tif", fine, third, names=["p", "q"], nodata=-9999),
        write(tmp_path / "land_cover_v2.tif", classes, third),
    ]
    stack = stack_of(tmp_path, files, categorical=["Land cover"], grid="coarse")
    means = np.ma.masked_equal(fine, -9999).reshape(2, 6, 3, 10, 3).mean(axis=(2, 4))
    np.testing.assert_allclose([layer(stack, "p"), layer(stack, "q")], means, atol=1e-6)
    np.testing.assert_array_equal(layer(stack, "land_cover_v2"), RAMP % 4 * 10)


def test_a_layer_in_another_crs_lands_where_it_belongs(tmp_path):
    metres = Affine(20_000, 0, 3.5e6, 0, -20_000, 3.6e6)
    x, y = metres @ np.meshgrid(np.arange(80) + 0.5, np.arange(80) + 0.5)
    _, latitude = Transformer.from_crs(3035, 4326, always_xy=True).transform(x, y)
    files = [
        write(tmp_path / "a.tif", RAMP, Affine(1, 0, 5, 0, -1, 53)),
        write(tmp_path / "b.tif", latitude, metres, 3035),
    ]
    stack = stack_of(tmp_path, files)
    assert stack.size == 60
    np.testing.assert_allclose(stack.mapped("values")[:, 1], stack.mapped("xy")[:, 1], atol=0.03)


@pytest.mark.parametrize(
    ("crs", "transform"),
    [
        (4326, Affine(0.5, 0, 20, 0, -0.2, 70)),
        (3857, Affine(3e4, 0, 1e6, 0, -2e4, 9e6)),
        (3035, Affine(1e4, 2e3, 4e6, 2e3, -1e4, 3e6)),
        (2263, Affine(5e3, 0, 1e6, 0, -5e3, 2e5)),  # in feet
    ],
)
def test_areas_are_true_and_centres_find_their_own_cell(tmp_path, crs, transform):
    stack = stack_of(tmp_path, [write(tmp_path / "a.tif", RAMP, transform, crs)])
    corners = transform @ (np.array([3, 4, 4, 3]), np.array([2, 2, 3, 3]))
    outline = Transformer.from_crs(crs, 4326, always_xy=True).transform(*corners)
    true_km2 = abs(Geod(ellps="WGS84").polygon_area_perimeter(*outline)[0]) / 1e6
    assert stack.mapped("area")[23] == pytest.approx(true_km2, rel=0.006 if crs == 3857 else 1e-4)
    assert locate(stack, stack.mapped("xy")).tolist() == list(range(60))


@pytest.mark.parametrize("first", [0, 5])
def test_a_south_up_netcdf_from_0_to_360_becomes_an_ordinary_world(tmp_path, first):
    lon, lat = np.arange(first, 360, 10.0), np.arange(-85, 90, 10.0)
    grids = {"east": np.tile(lon, (18, 1)), "north": np.tile(lat, (36, 1)).T}
    axes = {"lon": ("lon", lon, {"units": "degrees_east"}), "lat": ("lat", lat, {"units": "degrees_north"})}
    variables = {name: (("lat", "lon"), values) for name, values in grids.items()}
    variables["lat_bnds"] = ("lat", "bnds"), np.column_stack([lat - 5, lat + 5])
    xarray.Dataset(variables, axes).to_netcdf(tmp_path / "a: b.nc")
    stack = stack_of(tmp_path, [tmp_path / "a: b.nc"])
    assert stack.size == 36 * 18 and stack.grid.transform[4] < 0 and abs(stack.grid.transform[2] + 180) <= 5
    lon, lat = stack.mapped("xy").T
    np.testing.assert_allclose(stack.mapped("values").T, [lon % 360, lat])
    assert stack.mapped("area").sum() == pytest.approx(510.07e6, rel=1e-3)


def test_a_region_across_the_antimeridian_takes_values_from_both_ends_of_a_world(tmp_path):
    world = write(tmp_path / "world.tif", np.tile(np.arange(-179.5, 180), (180, 1)), Affine(1, 0, -180, 0, -1, 90))
    stack = stack_of(
        tmp_path, [write(tmp_path / "pacific.tif", RAMP, Affine(1, 0, 175, 0, -1, 10)), world], grid="pacific"
    )
    rows = locate(stack, np.array([[179.7, 9.9], [-179.7, 9.9], [180.3, 9.9], [-170, 9.9]]))
    assert rows.tolist() == [4, 5, 5, -1]
    assert stack.take("values", rows[:2])[:, 1].tolist() == [179.5, -179.5]


def test_edges_and_coasts_belong_to_the_layers(tmp_path):
    stack = stack_of(tmp_path, [write(tmp_path / "a.tif", RAMP, nodata=13)])
    points = [[0, 10], [10, 4], [10, 9.5], [0.5, 4], [3, 8.5], [3.5, 8.5], [10.001, 9], [np.nan, 5], [5, 99]]
    rows = locate(stack, np.array(points))
    assert np.where(rows < 0, -1, stack.mapped("cell")[rows]).tolist() == [0, 59, 9, 50, 12, -1, -1, -1, -1]


@pytest.fixture(scope="module")
def oblong(tmp_path_factory):
    folder = tmp_path_factory.mktemp("oblong")
    return stack_of(folder, [write(folder / "a.tif", RAMP, Affine(0.7, 0, -3, 0, -0.3, 1))])


@given(st.integers(0, 59), st.floats(0.001, 0.999), st.floats(0.001, 0.999))
def test_any_point_inside_a_cell_finds_it(oblong, cell, across, down):
    assert locate(oblong, np.array([[-3 + 0.7 * (cell % 10 + across), 1 - 0.3 * (cell // 10 + down)]])) == cell


def test_constant_and_repeated_layers_are_kept_and_named(tmp_path):
    files = [write(tmp_path / f"{name}.tif", values) for name, values in zip("abc", (RAMP, RAMP, RAMP * 0 + 4))]
    stack = stack_of(tmp_path, files)
    assert len(stack.layers) == 3
    assert [note.split(",")[0] for note in stack.notes] == ["b: equals a", "c: is 4 everywhere"]


def test_bil_files_are_read_beside_their_headers(tmp_path):
    write(tmp_path / "in" / "bio1.bil", (RAMP * 5).astype("int16"), driver="EHdr", nodata=0)
    stack = stack_of(tmp_path, sorted((tmp_path / "in").iterdir()))
    assert (stack.size, [(one.name, one.unit) for one in stack.layers]) == (59, [("bio1", "°C \u00d7 10")])


def _huge(folder):
    profile = {"transform": METRES, "crs": 3035, "dtype": "uint8", "tiled": True, "sparse_ok": True}
    rasterio.open(folder / "a.tif", "w", "GTiff", 90_000, 90_000, 1, **profile).close()
    return [folder / "a.tif"]


def _cut(folder, share):
    path = write(folder / "a.tif", np.arange(90_000.0).reshape(300, 300), Affine(0.1, 0, 0, 0, -0.1, 10))
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    return [path]


METRES = Affine(1000, 0, 4e6, 0, -1000, 3e6)
FAULTS = {
    "a.tif: is empty": lambda at: _cut(at, 0),
    "cut short": lambda at: _cut(at, 0.5),
    "the limits are": _huge,
    "states no CRS": lambda at: [write(at / "a.tif", RAMP, METRES, None)],
    "its CRS is in degrees": lambda at: [write(at / "a.tif", RAMP, METRES)],
    "and so does": lambda at: [write(at / period / "bio1.tif", RAMP) for period in ("now", "then")],
    "b has no value": lambda at: [write(at / "a.tif", RAMP), write(at / "b.tif", RAMP, METRES, 3035)],
    "no layer varies": lambda at: [write(at / "a.tif", RAMP * 0)],
}


@pytest.mark.parametrize("cause", FAULTS)
def test_faults_are_named(tmp_path, cause):
    with pytest.raises(InputError, match=cause):
        stack_of(tmp_path, FAULTS[cause](tmp_path))


def test_a_stated_crs_serves_files_without_one(tmp_path):
    stack = stack_of(tmp_path, [write(tmp_path / "a.tif", RAMP, METRES, None)], crs="EPSG:3035")
    np.testing.assert_allclose(stack.mapped("area"), 1, rtol=1e-5)


def test_real_layers_keep_their_values_and_get_their_units(tmp_path, shared_data):
    files = [shared_data / "worldclim14_10m" / "current" / f"bio{n}.tif" for n in (1, 4, 12)]
    stack = stack_of(tmp_path, files)
    assert [one.unit for one in stack.layers] == ["°C \u00d7 10", "°C \u00d7 1000", "mm"]
    np.testing.assert_array_equal(stack.mapped("values")[:, 2], read(files[2]).ravel()[stack.mapped("cell")])
    other = stack_of(tmp_path / "isimip", list(shared_data.glob("isimip*/*2000.tif")), use=["bio1", "bio4"])
    assert (stack.size, other.size, [one.unit for one in other.layers]) == (584_521, 67_420, ["°C", "°C \u00d7 100"])


def test_a_sea_of_zeros_is_no_data_only_where_land_cannot_be_so(tmp_path):
    sea = RAMP % 10 < 4
    for names, cells in ((["bio1", "bio12"], 36), (["elevation", "rain"], 36), (["forest", "crops"], 60)):
        folder = tmp_path / names[0]
        files = [write(folder / f"{name}.tif", np.where(sea, 0, RAMP + k)) for k, name in enumerate(names)]
        stack = stack_of(folder, files)
        assert stack.size == cells
        assert any("0 in all" in note for note in stack.notes) == (cells < 60)
        assert any("If they are sea" in note for note in stack.notes) == (cells == 60)
    salt = [write(tmp_path / "salt" / f"{k}.tif", np.where(sea, 0, RAMP / 10 + base)) for k, base in enumerate((30, 0))]
    assert stack_of(tmp_path / "salt", salt).size == 36
    whole_degrees = write(tmp_path / "cold" / "bio1.tif", RAMP % 5 - 2)
    assert stack_of(tmp_path / "cold", [whole_degrees]).size == 60


def test_a_sea_of_zeros_is_not_blended_into_the_coast(tmp_path):
    fine = write(
        tmp_path / "height.tif", np.arange(240, dtype="float32").reshape(12, 20), Affine(0.5, 0, 0, 0, -0.5, 10)
    )
    stacks = []
    for sea in (0, np.nan):
        files = [write(tmp_path / str(sea) / f"bio{n}.tif", np.where(RAMP % 10 < 4, sea, RAMP + 20)) for n in (1, 12)]
        stacks.append(stack_of(tmp_path / str(sea), [*files, fine], grid="height"))
    zeroed, declared = (layer(stack, "bio1") for stack in stacks)
    assert np.array_equal(zeroed[:, 8:], declared[:, 8:]) and np.nanmin(zeroed) == 24
    assert sorted(path.name for path in stacks[0].folder.iterdir()) == ["area", "cell", "header.npz", "values", "xy"]


def test_a_text_grid_is_a_layer_and_a_note_is_not(tmp_path):
    write(tmp_path / "bio1.txt", RAMP, driver="AAIGrid")
    write(tmp_path / "bio2.tif", RAMP * 2)
    (tmp_path / "readme.txt").write_text("Made in 2020")
    assert [one.name for one in stack_of(tmp_path, sorted(tmp_path.iterdir())).layers] == ["bio1", "bio2"]


@pytest.mark.parametrize(("top", "sea", "cells"), [(240, 30, 3000), (255, 30, 3000), (256, 0, 6000)])
def test_255_over_a_wide_area_is_no_data_however_near_the_other_values_come(tmp_path, top, sea, cells):
    values = np.random.default_rng(0).integers(top, size=(60, 100), dtype="uint8")
    values[:sea] = 255
    assert stack_of(tmp_path, [write(tmp_path / "greenness.tif", values)]).size == cells


@pytest.mark.parametrize("name", ["treecover", "dem_slope", "elevation"])
def test_zeros_are_values_where_layers_on_another_grid_show_land(tmp_path, name):
    fine = np.arange(240, dtype="float32").reshape(12, 20)
    zeros = write(tmp_path / f"{name}.tif", np.where(fine % 20 < 8, 0, fine + 100), Affine(0.5, 0, 0, 0, -0.5, 10))
    assert stack_of(tmp_path, [write(tmp_path / "bio1.tif", RAMP + 1), zeros]).size == 60
