import geopandas
import numpy as np
import pandas as pd
import pytest
import rioxarray
import xarray as xr

import rangecast


@pytest.fixture(scope="session")
def layers():
    """Two lands that are warmer to the south, as a file of this field would be opened."""
    y, x = 59.75 - np.arange(50) / 2, 0.25 + np.arange(60) / 2
    lon, lat = np.meshgrid(x, y)
    values = {"bio1": 40.1 - lat / 2, "rain": 800 + 300 * np.sin(lon / 2) * np.cos(lat), "soil": lon // 2 % 3}
    land = (lon < 20) | (lon > 23)
    variables = {name: (("y", "x"), np.where(land, one, np.nan).astype("f4")) for name, one in values.items()}
    return xr.Dataset(variables, {"y": y, "x": x}).rio.write_crs(4326)


@pytest.fixture(scope="session")
def records():
    """One species from 43 to 50 degrees north in the western land."""
    rng = np.random.default_rng(0)
    points = geopandas.points_from_xy(rng.uniform(0, 20, 150), rng.uniform(43, 50, 150))
    return geopandas.GeoDataFrame({"species": "Aus aus", "id": np.arange(150)}, geometry=points, crs=4326)


@pytest.fixture(scope="session")
def quick_fit():
    def fit(records, layers, **settings):
        quick = {"models": ["maxent"], "pseudo_absences": {"count": 1000}, "evaluation": {"bootstraps": 100}}
        return rangecast.fit(records, layers, **quick | settings)

    return fit


@pytest.fixture(scope="session")
def study(quick_fit, records, layers):
    return quick_fit(records, layers)


@pytest.fixture(scope="session")
def demo_inputs(demo_project):
    folder = demo_project / "resources" / "demo"

    def opened(name):
        bands = rioxarray.open_rasterio(folder / f"{name}.tif", masked=True).load()
        return bands.assign_coords(band=list(bands.long_name)).to_dataset("band")

    table = pd.read_csv(folder / "occurrences.csv", sep="\t")
    return table, xr.merge([opened("current"), opened("terrain")], compat="equals"), opened("warmer")
