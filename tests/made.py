"""Small stacks and samples that tests build for themselves."""

import numpy as np

from rangecast.base.storage import save
from rangecast.layers.cache import CachedStack
from rangecast.layers.stack import Grid, Header, Layer
from rangecast.records.presences import Presences
from rangecast.sampling.background import draw_background
from rangecast.sampling.folds import make_folds
from rangecast.sampling.sample import extract
from rangecast.sampling.settings import FoldSettings, PseudoAbsences


def globe(folder, cell=2.0, land=lambda lon, lat: np.ones(lon.shape, bool)):
    """A whole-world stack with a smooth layer, a patchy one and a categorical one."""
    lon, lat = np.meshgrid(np.arange(-180, 180, cell) + cell / 2, np.arange(90, -90, -cell) - cell / 2)
    grid = Grid("EPSG:4326", [cell, 0, -180, 0, -cell, 90], *lon.shape)
    cells = np.flatnonzero(land(lon, lat))
    lon, lat = lon.flat[cells], lat.flat[cells]
    arrays = {
        "values": np.column_stack([30 - 0.5 * np.abs(lat), np.sin(lon / 7) * np.cos(lat / 5), cells % 3]).astype("f4"),
        "xy": np.column_stack([lon, lat]),
        "area": ((111.195 * cell) ** 2 * np.cos(np.radians(lat))).astype("f4"),
        "cell": cells,
    }
    folder.mkdir(exist_ok=True)
    for name, array in arrays.items():
        array.tofile(folder / name)
    save(folder / "header.npz", Header([Layer("warmth"), Layer("patches"), Layer("soil", True)], grid, len(cells)))
    return CachedStack(folder)


def sample_of(stack, sites, species="Fictus primus", kind="auto", count=1500, buffer_km=1500, **folds):
    presences = Presences(species, "", stack.places(np.sort(sites)), np.ones(len(sites), int))
    background = draw_background(presences, stack, None, kind, PseudoAbsences(count=count, buffer_km=buffer_km), 0)
    own_folds = make_folds(species, presences.places, True, FoldSettings(**folds), 0)
    return extract(presences, background, stack, None, own_folds, ["environment"])


def drawn_by(stack, weight, count, seed=0):
    """Distinct cells, drawn by area times `weight(values, xy)`."""
    odds = stack.mapped("area") * weight(stack.mapped("values"), stack.mapped("xy")).astype(float)
    return np.random.default_rng(seed).choice(stack.size, count, replace=False, p=odds / odds.sum())


def temperate(values, xy):
    return np.exp(-(((values[:, 0] - 10) / 3) ** 2))


def anywhere(values, xy):
    return np.ones(len(values))
