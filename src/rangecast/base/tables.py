"""Users' tables, read as people save them, and tables written for them."""

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Protocol

import numpy as np
import polars as pl

from rangecast.base.errors import InputError
from rangecast.base.formats import Table, open_table
from rangecast.base.header import UNNAMED
from rangecast.base.names import column_key
from rangecast.base.numerals import ambiguous, decimal_marks, is_missing, to_coordinates, to_numbers
from rangecast.base.wording import listing

MAX_CELLS = 300_000_000
TOTALS = ("total", "totals", "grandtotal", "sum")
AXES = {
    "x": ("decimalLongitude", "longitude", "lon", "long", "lng", "longitude_dd", "lon_dd", "long_dd", "x", "easting"),
    "y": ("decimalLatitude", "latitude", "lat", "latitude_dd", "lat_dd", "y", "northing"),
}
COORDINATE_NAMES = (*AXES["x"], *AXES["y"])
# As in `Longitude (°E)` and `x_coord`. Degrees west or south would change the sign, so they are not among these.
_AXIS_SUFFIX = re.compile(
    r"(?i)\s*[(\[](°\s*[EN]?|deg|(decimal )?degrees|dd|wgs.?84|m)[)\]]$|[\W_]*(coord(inate)?|wgs.?84)$"
)
_DASHES = re.compile(r"[-=_:\s\u2013\u2014]+")


class HasColumns(Protocol):
    @property
    def columns(self) -> list[str]: ...


def read_table(path: Path | Table, expected: Collection[str] = (), part: str | None = None) -> pl.DataFrame:
    """All cells as text, null where empty. `expected` column names help to tell the header from titles above it.

    Empty rows and totals are left out. A nameless column is called `unnamed_1` and so on, or left out if empty.
    """
    table = open_table(path, expected, part)
    empty = pl.DataFrame(schema=dict.fromkeys(table.columns, pl.String))
    batches = [empty, *table.batches(table.columns, MAX_CELLS // len(table.columns))]
    frame = data_rows(stripped(pl.concat(batches, rechunk=True)))
    return frame.drop(name for name in frame.columns if name.startswith(UNNAMED) and not frame[name].count())


def stripped(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.select(pl.all().str.strip_chars()).select(pl.when(pl.all() != "").then(pl.all()))


def data_rows(frame: pl.DataFrame) -> pl.DataFrame:
    """Without empty rows, a line of dashes under the header, and a spreadsheet's row of totals at the end."""
    if all(cells.has_nulls() for cells in frame):
        frame = frame.filter(pl.any_horizontal(pl.all().is_not_null()))
    if len(frame) and _DASHES.fullmatch("".join(filter(None, frame.row(0)))):
        frame = frame[1:]
    label = next(filter(None, frame.row(-1)), "") if len(frame) else ""
    return frame[:-1] if column_key(label) in TOTALS else frame


def find_column(frame: HasColumns, *names: str) -> str | None:
    """The column with the first of these names, whatever its letter case, spaces and punctuation."""
    by_key = {column_key(column): column for column in reversed(frame.columns)}
    found = (name if name in frame.columns else by_key.get(column_key(name) or name) for name in names)
    return next((column for column in found if column is not None), None)


def require_column(frame: HasColumns, path: Path, *names: str, advice: str = "") -> str:
    if (column := find_column(frame, *names)) is None:
        listed = listing(frame.columns)
        raise InputError(f"{path}: has no column named {' or '.join(names[:3])}; it has {listed}. {advice}".strip())
    return column


def require_legible(names: Iterable[str | None], path: Path) -> None:
    """Stray bytes are let pass in remarks, but in names they would make different ones equal."""
    for name in names:
        if name and "\ufffd" in name:
            raise InputError(f"{path}: is not UTF-8 text, as {name!r} shows; save it as 'CSV UTF-8'")


def numbers(frame: pl.DataFrame, column: str, path: Path) -> np.ndarray:
    """A column's numbers, NaN where a cell is empty or says so. Other text is refused, as is a doubtful `1,234`."""
    text = frame[column]
    mark = _decimal_mark(frame, column)
    doubtful = ambiguous(text)
    unsure = doubtful.filter(doubtful.str.contains(",") if mark is None else [False] * len(doubtful))
    # Points that always have three digits after them, beside whole hundreds, look like thousands marks too.
    if len(doubtful) and mark is None and (text.str.contains(r"^\d{3}$") & (text != "100")).any():
        unsure = doubtful
    # Points among decimal commas are thousands marks for sure only if the commas are in the same column.
    if len(doubtful) and mark == "," and "," not in decimal_marks(text):
        unsure = doubtful.filter(~doubtful.str.contains(","))
    if len(unsure):
        raise InputError(
            f"{path}: {unsure[0]!r} in column {column!r} could have a decimal or a thousands mark; "
            "save the file with no thousands marks, and with decimal points and other than three decimals"
        )
    return _complete(to_numbers(text, mark), text, path)


def coordinate_columns(frame: HasColumns, path: Path, columns: Mapping[str, str] = {}) -> list[str]:
    """The names of the x and y columns: as given under `x` and `y`, or else the usual ones."""
    advice = "The coordinates' columns need usual names, or those given under `occurrences.columns`."

    def names(axis: str) -> list[str]:
        keys = set(map(column_key, AXES[axis]))
        suffixed = [name for name in frame.columns if column_key(_AXIS_SUFFIX.sub("", name)) in keys]
        return [*([columns[axis]] if axis in columns else []), *AXES[axis], *suffixed]

    return [require_column(frame, path, *names(axis), advice=advice) for axis in AXES]


def coordinates(frame: pl.DataFrame, path: Path, columns: Mapping[str, str] = {}) -> np.ndarray:
    """A row of x and y (longitude and latitude) for each of the table's, NaN where a cell is empty."""
    names = coordinate_columns(frame, path, columns)
    pair = frame.select(names)
    return np.column_stack([_complete(to_coordinates(pair[n], _decimal_mark(pair, n)), pair[n], path) for n in names])


def write_table(path: Path, table: pl.DataFrame | Iterable[pl.DataFrame]) -> None:
    """A CSV in which no text can be taken for a formula, and NaN is an empty cell. A long one may come in pieces."""
    with Path(path).open("wb") as file:
        for number, frame in enumerate([table] if isinstance(table, pl.DataFrame) else table):
            _harmless(frame).write_csv(file, include_header=not number)


def read_result(path: Path) -> pl.DataFrame:
    """A table of ours, as text, without the apostrophes that keep spreadsheets from taking names for formulas."""
    return pl.read_csv(path, infer_schema=False).with_columns(pl.all().str.replace(r"^'(\s*[=+\-@])", "$1"))


def _harmless(frame: pl.DataFrame) -> pl.DataFrame:
    def as_text(text: pl.Expr) -> pl.Expr:
        # Where commas are decimal marks, a spreadsheet splits the line at semicolons and ignores these quotes.
        text = text.str.replace_all(r"([;\t\r\n])([=+\-@])", "$1'$2")
        number = text.cast(pl.Float64, strict=False).is_finite().fill_null(False)
        risky = text.str.contains(r"^(\s*[=+\-@]|[\t\r])") & ~number
        return pl.when(risky).then("'" + text).otherwise(text).name.keep()

    texts = frame.select(pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String))
    marked = texts[:, [text.name for text in texts if text.str.contains(r"[=+\-@\t\r]").any()]]  # few columns are
    safe = frame.with_columns(*texts, pl.col(pl.Float32, pl.Float64).fill_nan(None))
    safe = safe.with_columns(*marked.select(as_text(pl.all())))
    safe.columns = pl.DataFrame({"name": frame.columns}).select(as_text(pl.col("name")))["name"].to_list()
    return safe.with_columns(pl.col(pl.String).replace("", None))


def _decimal_mark(frame: pl.DataFrame, column: str) -> str | None:
    """The mark to read a column's ambiguous values with: its own other values decide, or else its neighbours'."""
    if ambiguous(frame[column]).is_empty():
        return None
    marks = decimal_marks(frame[column]) or decimal_marks(pl.concat(s.alias("") for s in frame[:1000, :200]))
    return marks.pop() if len(marks) == 1 else None


def _complete(values: pl.Series, text: pl.Series, path: Path) -> np.ndarray:
    if values.null_count() > text.null_count() and len(rows := (values.is_null() & ~is_missing(text)).arg_true()):
        raise InputError(f"{path}: {text[rows[0]]!r} in column {text.name!r}, data row {rows[0] + 1}, is not a number")
    return values.to_numpy(writable=True)
