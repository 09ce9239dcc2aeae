"""Records and layers as people hold them give the same result as clean ones, or a message."""

import gc
import pickle

import dask
import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
import rasterio
import rioxarray
import xarray as xr

import rangecast
from rangecast.api import scratch

NAME = "Aus aus"


def through_netcdf(layers, folder):
    layers.rename(x="lon", y="lat").drop_vars("spatial_ref").drop_encoding().to_netcdf(folder / "layers.nc")
    return xr.open_dataset(folder / "layers.nc")


def through_geotiff(layers, folder):
    bands = layers.to_dataarray("band").fillna(-1).assign_attrs(long_name=tuple(layers))
    bands.rio.write_nodata(-1).rio.to_raster(folder / "layers.tif")
    return rioxarray.open_rasterio(folder / "layers.tif")


def reordered(layers, folder):
    return through_geotiff(layers, folder).sel(band=[2, 3, 1])


def split(layers, folder):
    return through_geotiff(layers, folder).to_dataset("band")


FORMS = {
    "bands in another order": reordered,
    "bands as variables": split,
    "south up": lambda layers, _: layers.sortby("y"),
    "transposed": lambda layers, _: layers.transpose("x", "y"),
    "chunked": lambda layers, _: layers.chunk(x=17, y=11),
    "in another order": lambda layers, _: layers[["soil", "rain", "bio1"]],
    "one time": lambda layers, _: layers.expand_dims(time=[2000]),
    "-9999 at sea": lambda layers, _: layers.fillna(-9999),
    "-999 at sea": lambda layers, _: layers.fillna(-999),
    "0 at sea": lambda layers, _: layers.fillna(0),
    "NetCDF": through_netcdf,
    "bands, not masked": through_geotiff,
}


def test_the_range_is_where_the_records_are(study):
    inside, (row,) = study[NAME].range, study.ranges.itertuples()
    truth = (inside.x < 20) & (inside.y > 43) & (inside.y < 50)
    assert inside.where(truth).mean() > 0.85 and inside.where(~truth).mean() < 0.03
    assert row.range_low_km2 < 1_191_000 < row.range_high_km2
    assert inside.rio.crs == "EPSG:4326" and sorted(study[NAME].records.id.astype(int)) == [*range(150)]
    xr.testing.assert_equal(study.richness, inside)


@pytest.mark.parametrize("form", FORMS)
def test_layers_in_any_form(study, quick_fit, records, layers, tmp_path, form):
    given = FORMS[form](layers.copy(deep=True), tmp_path)
    pd.testing.assert_frame_equal(quick_fit(records, given).summary, study.summary)
    predicted = study[NAME].predict(given).squeeze()
    assert predicted.rio.crs == "EPSG:4326"
    np.testing.assert_allclose(predicted.sortby(predicted.dims[0], ascending=False), study[NAME].suitability, atol=1e-6)


def test_records_in_any_form(study, quick_fit, records, layers):
    plain = pd.DataFrame({"Species": records.species, "lon": records.geometry.x, "lat": records.geometry.y})
    misleading = records.to_crs(3035).assign(longitude=0, latitude=0, species=records.species.astype("category"))
    for given in (plain, misleading, records[::-1].rename_geometry("place")):
        before = given.copy()
        pd.testing.assert_frame_equal(quick_fit(given, layers).summary, study.summary)
        pd.testing.assert_frame_equal(given, before)


def test_records_without_a_place_or_a_find_are_counted(quick_fit, records, layers):
    given = records.assign(presence=np.arange(150) >= 4, captive=np.r_[np.full(148, np.nan), 1, 1])
    given.loc[10:12, "geometry"] = None
    counts = quick_fit(given, layers).cleaning.iloc[0]
    assert counts[["read", "absence", "captive", "no_coordinates"]].tolist() == [150, 4, 2, 3]


def test_predictions_follow_their_own_grid(study, layers, tmp_path):
    species, part = study[NAME], layers.isel(x=slice(5, 50, 2), y=slice(3, 40, 3))
    expected = species.suitability.sel(x=part.x, y=part.y)
    np.testing.assert_allclose(species.predict(part.rename(bio1="wc2.1_10m_bio_1")), expected, atol=1e-6)
    part.rio.to_raster(tmp_path / "part.tif")
    from_file = species.predict(tmp_path / "part.tif")
    xr.testing.assert_allclose(from_file.drop_vars("spatial_ref"), expected.drop_vars("spatial_ref"), atol=1e-6)
    series = species.predict(layers.assign(bio1=layers.bio1 + xr.DataArray([0, 2], {"year": [2000, 2050]})))
    np.testing.assert_allclose(series.sel(year=2050), species.predict(layers.assign(bio1=layers.bio1 + 2)), atol=1e-6)


def test_a_cut_and_coarsened_dataset_is_not_placed_by_its_old_transform(quick_fit, records, layers):
    coarse = layers.rio.write_transform().isel(y=slice(4, None, 2), x=slice(None, None, 2))
    mapped = quick_fit(records, coarse)[NAME].suitability
    np.testing.assert_allclose(np.r_[mapped.x, mapped.y], np.r_[coarse.x, coarse.y])


def test_sites_keep_their_index_and_their_gaps(study, records, layers):
    species, sites = study[NAME], records[:5].set_axis(list("edcba")).to_crs(3035)
    at = {axis: xr.DataArray(getattr(records[:5].geometry, axis).to_numpy()) for axis in "xy"}
    values = layers.sel(at, method="nearest").to_pandas()[list(layers)].set_axis(sites.index)
    expected = pd.Series(species.suitability.sel(at, method="nearest"), sites.index, float, NAME)
    pd.testing.assert_series_equal(species.predict(sites), expected, atol=1e-6)
    values.loc["c"], expected["c"] = np.nan, np.nan
    pd.testing.assert_series_equal(species.predict(values), expected, atol=1e-6)


@pytest.mark.parametrize("opened", [{}, {"masked": True}, {"mask_and_scale": True}])
@pytest.mark.parametrize("scales", [(0.1, 0.1), (0.01, 0.1)])
def test_packed_layers_with_an_undeclared_sea_are_read_as_their_file_is(study, layers, tmp_path, scales, opened):
    stored = layers[["bio1", "rain"]].to_dataarray("band") / np.reshape(scales, (2, 1, 1))
    stored.round().fillna(-32768).astype("i2").assign_attrs(long_name=("bio1", "rain")).rio.to_raster(
        tmp_path / "a.tif"
    )
    with rasterio.open(tmp_path / "a.tif", "r+") as raster:
        raster.scales = scales
    layers.soil.rio.to_raster(tmp_path / "soil.tif")
    bands = rioxarray.open_rasterio(tmp_path / "a.tif", **opened)
    predicted = study[NAME].predict(xr.Dataset({"packed": bands, "soil": layers.soil.fillna(0)}))
    np.testing.assert_allclose(predicted, study[NAME].predict(tmp_path / "*.tif"), atol=1e-5)
    np.testing.assert_allclose(predicted, study[NAME].suitability, atol=0.05)


def test_a_stated_value_for_no_data_holds_in_predictions(study, quick_fit, records, layers):
    filled, nodata = layers.assign(rain=layers.rain.fillna(-99.9)).fillna(1), {"Rain": -99.9}
    species = quick_fit(records, filled, predictors={"nodata": nodata, "use": list(layers)})[NAME]
    np.testing.assert_allclose(species.predict(filled), study[NAME].suitability, atol=1e-6)
    assert species.predict(pd.DataFrame({"bio1": [15], "rain": -99.9, "soil": 1})).isna().all()


def test_a_sites_own_values_count_under_any_providers_name(study, records):
    own = pd.DataFrame({"bio1": [22.0], "rain": 800, "soil": 1})
    placed = records[:1].join(own.rename(columns={"bio1": "wc2.1_10m_bio_1"}))
    assert study[NAME].predict(placed).item() == study[NAME].predict(own).item() < 0.1


def test_sites_are_put_into_the_crs_of_the_background_points(quick_fit, records):
    background = records.drop(columns=["species", "id"]).assign(warmth=np.arange(150) % 7 + 0.5).to_crs(3035)
    western = background.to_crs(4326).assign(species=NAME).cx[:8, :]
    species = quick_fit(western, background, models=["gp"])[NAME]
    pd.testing.assert_series_equal(species.predict(background.to_crs(3857)), species.predict(background), atol=1e-4)


def test_what_a_scenario_assumes_is_said(quick_fit, records, layers, caplog):
    quick_fit(records, layers, scenarios={2050: layers[["bio1", "rain"]] + 1})
    assert "scenarios.2050: As today: soil." in caplog.messages


def test_a_study_and_its_maps_can_be_saved(study, tmp_path):
    study[NAME].maps().rio.to_raster(tmp_path / "maps.tif")
    copy = pickle.loads(pickle.dumps(study))
    np.testing.assert_array_equal(rioxarray.open_rasterio(tmp_path / "maps.tif")[2], copy[NAME].distribution)


def test_a_chunked_dataset_is_not_read_until_it_is_computed(study, layers):
    def refuse(*_, **__):
        raise AssertionError("computed")

    with dask.config.set(scheduler=refuse):
        lazy = study[NAME].predict(layers.chunk(y=10))
    assert lazy.chunks == ((10,) * 5, (60,))


def test_large_layers_give_lazy_maps_that_outlive_their_study(study, quick_fit, records, layers, monkeypatch):
    monkeypatch.setattr(scratch, "LARGE", 1000)
    large = quick_fit(records, layers)[NAME]
    distribution, predicted = large.distribution, large.predict(layers)
    del large
    gc.collect()
    assert distribution.chunks and predicted.chunks
    np.testing.assert_array_equal(distribution, study[NAME].distribution)


def test_figures_leave_the_callers_style_alone(study):
    with mpl.rc_context({"font.size": 17}):
        assert "range" in study[NAME].figures()
        assert mpl.rcParams["font.size"] == 17


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r, s: (r.set_geometry(r.to_crs(3035).buffer(9)), s, {}), "records: holds a Polygon"),
        (lambda r, s: (r.drop(columns="species"), s, {}), "records: has no column named species"),
        (lambda r, s: (r[:5], s, {}), r"no species can be modelled: Aus aus \(too few records"),
        (lambda r, s: (r, s.expand_dims(time=[1, 2]), {}), "layers: has the further dimension 'time'"),
        (lambda r, s: (r, s.isel(x=[0, 1, 5, 9]), {}), "layers: its coordinates are not evenly spaced"),
        (lambda r, s: (r, xr.concat([s[n].expand_dims(band=[1]) for n in s], "band"), {}), "has two layers called"),
        (lambda r, s: (r, s.assign(bio1=s.bio1.assign_attrs(scale_factor=0.1)), {}), "may be scaled already"),
        (lambda r, s: (r, s.assign(soil=s.soil.astype(str)), {}), "soil: does not hold numbers"),
        (lambda r, s: (r, s, {"predictors": ["bio1"]}), "`predictors` takes a dictionary"),
        (lambda r, s: (r, s.rename(x="a", y="b"), {}), "layers: needs two dimensions"),
        (lambda r, s: (r, s.bio1.values, {}), "layers: this numpy ndarray cannot be used"),
        (lambda r, s: (r, s, {"model": "maxent"}), "rangecast.fit: unknown key `model`; did you mean `models`"),
        (lambda r, s: (r, s, {"sites": {"a": "a.csv"}}), "`sites` needs a project"),
        (lambda r, s: (r, s, {"occurrences": {"crs": "EPSG:3035"}}), "its points have a CRS"),
        (lambda r, s: (r, s, {"scenarios": {"warm": s[["bio1"]]}}), "scenarios.warm: has no layer for rain"),
    ],
)
def test_bad_input_is_named(quick_fit, records, layers, change, message):
    *inputs, settings = change(records, layers)
    with pytest.raises(rangecast.InputError, match=message):
        quick_fit(*inputs, **settings)


def test_a_prediction_is_refused_rather_than_guessed(study, records, layers, tmp_path):
    species = study[NAME]
    with pytest.raises(rangecast.InputError, match="needs one each for rain"):
        species.predict(layers.rename(rain="rain_in_may"))
    with pytest.raises(rangecast.InputError, match="bio1: runs from 102 to 225, but was fitted from 10"):
        species.predict(layers.assign(bio1=(10 * layers.bio1).round()))
    with pytest.raises(rangecast.InputError, match="the units seem to differ"):
        species.predict(pd.DataFrame({"bio1": [288.2], "rain": 800, "soil": 1}))
    with pytest.raises(rangecast.InputError, match="sites: needs one each for rain, soil"):
        species.predict(records.assign(bio1=20.0))
    with pytest.raises(KeyError, match="these do: Aus aus"):
        study["Bus bus"]
    with pytest.raises(rangecast.InputError, match="has not been made"):
        rangecast.open(tmp_path)
