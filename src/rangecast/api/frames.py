"""Between pandas and the tables that the library reads and makes."""

from io import StringIO
from pathlib import Path
from typing import Any

import geopandas
import pandas as pd
import polars as pl

from rangecast.base.errors import InputError
from rangecast.base.formats import Table, typed_table
from rangecast.base.tables import AXES

# Columns of results that stay text, even where they look like numbers or are empty.
TEXT = """species model status design background background_reason notes folder rule id layer value scenario group
threshold_rule doubts"""


def table_of(frame: pd.DataFrame, name: str, crs: Any = None) -> Table:
    """`name` is what messages call the frame."""
    return typed_table(Path(name), cells_of(frame, name, crs).lazy())


def cells_of(frame: pd.DataFrame, name: str, crs: Any = None) -> pl.DataFrame:
    """The points of a GeoDataFrame become its coordinates, in `crs` if both that and their own are known."""
    if repeated := frame.columns[frame.columns.astype(str).duplicated()].tolist():
        raise InputError(f"{name}: has two columns named {repeated[0]!r}")
    columns = {str(label): column for label, column in frame.items() if column.dtype != "geometry"}
    if (points := points_of(frame)) is not None:
        points = points.where(~points.is_empty)
        if others := set(points.dropna().geom_type) - {"Point"}:
            raise InputError(f"{name}: holds a {min(others)}, where points are needed; `.centroid` gives them")
        points = points.to_crs(crs) if crs and points.crs else points
        columns |= {AXES["x"][0]: points.x, AXES["y"][0]: points.y}
    return pl.DataFrame({label: _cells(column) for label, column in columns.items()})


def points_of(frame: object) -> geopandas.GeoSeries | None:
    return frame.geometry if isinstance(frame, geopandas.GeoDataFrame) and frame.active_geometry_name else None


def to_pandas(table: pl.DataFrame) -> pd.DataFrame:
    """As the table's CSV file would be read, so that a project and a fit in memory give the same types."""
    return pd.read_csv(
        StringIO(table.write_csv()),
        dtype=dict.fromkeys(TEXT.split(), "str"),
        keep_default_na=False,
        na_values=["", "NaN"],
    )


def _cells(column: pd.Series) -> pl.Series:
    if column.isna().all() or pd.api.types.infer_dtype(column) == "bytes":
        return pl.Series([None] * len(column), dtype=pl.String)
    if not pd.api.types.is_numeric_dtype(column):
        return pl.Series(column.astype("string"))
    # One empty cell makes pandas hold whole numbers, such as ids and years, as floating point.
    whole = pd.api.types.is_float_dtype(column) and (column.dropna() % 1 == 0).all() and column.abs().max() < 2**53
    return pl.Series(column.astype("Int64") if whole else column)
