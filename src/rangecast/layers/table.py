"""Predictors that come as columns of a table."""

import re
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from rangecast.base.errors import InputError
from rangecast.base.formats import Table, name_of
from rangecast.base.header import UNNAMED
from rangecast.base.names import column_key, species_key, tidy_name
from rangecast.base.numerals import is_missing, to_numbers
from rangecast.base.tables import (
    COORDINATE_NAMES,
    coordinate_columns,
    coordinates,
    find_column,
    numbers,
    read_table,
    require_legible,
)
from rangecast.base.wording import listing
from rangecast.layers.cache import StackWriter
from rangecast.layers.fills import is_fill
from rangecast.layers.names import bioclim_number, find_layers, natural_key
from rangecast.layers.settings import Predictors
from rangecast.layers.stack import MAX_LAYERS, Header, Layer, Stack
from rangecast.layers.survey import EXACT, MAX_CLASSES, Survey
from rangecast.layers.units import bioclim_units

# Columns that say which point a row is, or what was seen there, and not what the place is like.
NOT_PREDICTORS = {
    *("id", "fid", "objectid", "gbifid", "index", "row", "cell", "point", "pointid", "site", "siteid", "spid"),
    *("species", "scientificname", "taxon", "group", "year", "date", "geometry"),
    *("name", "locality", "note", "notes", "remark", "remarks", "comment", "comments"),
    *map(column_key, COORDINATE_NAMES),
}
# With more than two values these are something else, such as lead in the soil.
_RESPONSES = {"occ", "presence", "pa", "pb"}
_NUMBERING = re.compile(r"(?i)^(unnamed|\.\.\.)|(id|(\b|_)(no|nr|number))$")


def stack_table(
    table: Path | Table, settings: Predictors, named: Mapping[str, str], folder: Path | None = None
) -> Stack:
    """A table of background points as a stack. `named` holds the names of the occurrence file's columns."""
    path = name_of(table)
    frame = read_table(table, [*COORDINATE_NAMES, *named.values(), *settings.use, *settings.categorical])
    if frame.is_empty():
        raise InputError(f"{path}: has a header, but no rows")
    xy = coordinates(frame, path, named)
    layers = _layers_of(frame, path, settings, named)
    axes = [Layer(axis, role="coordinate", given_to=None if settings.coordinates else []) for axis in "xy"]
    values = layer_values(frame, [*layers, *axes], xy, path)
    complete = np.isfinite(values).all(axis=1)
    if not complete.any():
        raise InputError(f"{path}: has no row with coordinates and a value for every predictor")
    survey = Survey(layers, [str(path)] * len(layers))
    survey.add(values[complete, : len(layers)].T)
    notes = survey.notes()
    used = {*(layer.name for layer in layers), *coordinate_columns(frame, path, named)}
    others = [name for name in frame.columns if name not in used and not name.startswith(UNNAMED)]
    if others and not settings.use:
        notes.append(f"{listing(others)}: labels the rows or never varies, so it is not taken as a predictor.")
    if worded := [layer.name for layer in layers if layer.labels and layer.name not in settings.categorical]:
        notes.append(f"{listing(worded)}: holds text, so it is taken as categorical.")
    if not complete.all():
        notes.append(
            f"{np.count_nonzero(~complete):,} of {len(frame):,} background rows lack a value and are left out."
        )
    units = bioclim_units([bioclim_number(layer.name) for layer in layers], survey.low, survey.high, survey.whole)
    for layer, unit in zip(layers, units):
        layer.unit = "" if layer.categorical else unit
    rows, writer = np.arange(survey.size), StackWriter(folder)
    writer.append(values=values[complete], xy=xy[complete], area=np.ones(len(rows)), cell=rows)
    return writer.finish(Header([*layers, *axes], None, survey.size, notes))


def layer_values(frame: pl.DataFrame, layers: Sequence[Layer], xy: np.ndarray, path: Path) -> np.ndarray:
    """A float32 column for each layer, from the table's column of that name; NaN where a cell is empty."""
    columns = {layer.name: find_column(frame, layer.name) for layer in layers if layer.role != "coordinate"}
    if absent := [name for name, column in columns.items() if column is None]:
        raise InputError(
            f"{path}: has no column for the predictor {listing(absent)}. Add it, "
            "or list only the predictors under `predictors.use`"
        )
    values = np.empty((len(frame), len(layers)), np.float32)
    for j, layer in enumerate(layers):
        if layer.role == "coordinate":
            values[:, j] = xy[:, "xy".index(layer.name)]
        elif layer.labels:
            text = frame[str(columns[layer.name])]
            require_legible(text.unique(), path)
            values[:, j] = _codes(text, layer.labels)
        else:
            column = numbers(frame, str(columns[layer.name]), path)
            # Values sampled from a raster often keep its mark for no data.
            values[:, j] = np.where(is_fill(column), np.nan, column)
    return values


def _layers_of(frame: pl.DataFrame, path: Path, settings: Predictors, named: Mapping[str, str]) -> list[Layer]:
    categorical = find_layers(settings.categorical, frame.columns, f"{path}: predictors.categorical")
    others = NOT_PREDICTORS | {column_key(name) for name in (*named.values(), *coordinate_columns(frame, path, named))}
    names = find_layers(settings.use, frame.columns, f"{path}: predictors.use") or categorical | {
        name for name in frame.columns if column_key(name) not in others and _describes_places(frame[name])
    }
    if not names:
        raise InputError(f"{path}: has no predictor columns beside {listing(frame.columns)}")
    if len(names) > MAX_LAYERS:
        raise InputError(f"{path}: has {len(names):,} predictors, and the limit is {MAX_LAYERS:,}")
    layers = []
    for name in sorted(names, key=natural_key):
        text = _distinct(frame[name])
        if text.is_empty():
            raise InputError(f"{path}: the column {name!r} is empty; remove it, or leave it out of `predictors.use`")
        # A stray word among numbers is a fault to report, unless the column is known to hold classes.
        words = (to_numbers(text).is_null() & ~is_missing(text)).sum()
        labelled = to_numbers(text).null_count() == len(text) or (name in categorical and words > 0)
        labels = {species_key(label): tidy_name(label) for label in text.sort(descending=True)} if labelled else {}
        if len(labels) > MAX_CLASSES:
            raise InputError(
                f"{path}: the column {name!r} holds {len(labels):,} different texts, too many to be classes; "
                "list only the predictors under `predictors.use`"
            )
        codes = {labels[key]: float(code) for code, key in enumerate(sorted(labels, key=natural_key))}
        layers.append(Layer(name, name in categorical or labelled, labels=codes))
    return layers


def _describes_places(cells: pl.Series) -> bool:
    """A row number, or a mark that all background bears, would tell records from background whatever their niche."""
    different = len(_distinct(cells))
    numbering = _NUMBERING.search(cells.name) and different == len(cells) and not cells.str.contains("[.,]").any()
    response = column_key(cells.name) in _RESPONSES and different <= 2
    return not (numbering or response or different == 1 or cells.name.startswith(UNNAMED))


def _distinct(text: pl.Series) -> pl.Series:
    """The different texts that are not marks for a missing value. Among classes, `none` is one of them."""
    return text.filter(~is_missing(text) | (text.str.to_lowercase() == "none")).unique()


def _codes(text: pl.Series, labels: Mapping[str, float]) -> np.ndarray:
    known = {species_key(label): code for label, code in labels.items()}

    def code(label: str) -> float:
        # A class that the background lacks gets a code from its text, the same in every file.
        key = species_key(label)
        return known.get(key, float(EXACT // 2 + zlib.crc32(key.encode()) % (EXACT // 2)))

    return text.replace_strict(
        {label: code(label) for label in _distinct(text)}, default=None, return_dtype=pl.Float64
    ).to_numpy()
