"""The rules that judge a record by its own cells."""

import datetime
import re
from functools import cache

import polars as pl

from rangecast.base.numerals import decimal_marks, is_missing, to_coordinates, to_numbers
from rangecast.records.settings import Filters

_HIGHER_RANK = r"^((super|sub|infra)?(domain|kingdom|phylum|division|class|order|family|tribe|genus|section)|complex)$"
_GEOSPATIAL_ISSUE = (
    "ZERO_COORDINATE|COORDINATE_OUT_OF_RANGE|COORDINATE_INVALID|COUNTRY_COORDINATE_MISMATCH|"
    "PRESUMED_SWAPPED_COORDINATE|PRESUMED_NEGATED_L"
)
_TRUE = r"^(true|t|yes|y|1)$"
_FALSE = r"^(absent|absence|not.?(detected|found|present)|false|f|no|n|a|0([.,]0*)?)$"
_YEAR = re.compile(
    r"^([1-9]\d\d)$|^\d{3,4}((?:1[6-9]|20)\d\d)$"  # three digits, or day and month run together before the year
    r"|(?<![\d+])(?<!^-)(?<!\d{5}[.,])([12]\d{3})(?:\d{4}|\d{8}|\d{10})?(?!\d)"
)
_LENGTH = r"(?i)^\s*(?:±|\+/?-)?\s*(.+?)\s*(k?)(?:m|met(?:er|re)s?)?\s*$"
_DAY_NUMBER = re.compile(r"(\d{5})([.,]\d+)?")
CENTROID_M = 1000


def read_numbers(batch: pl.DataFrame) -> pl.DataFrame:
    """The batch with numbers in its numeric roles. A `year` comes from the date where the file gives none."""
    # Coordinates nearly always have decimals, so they show which mark the file uses.
    mark = "," if decimal_marks(batch["x"].head(100)) == {","} else "."
    marks = {"centroid_distance": mark, "individuals": mark, "score": None}
    numbers = [to_numbers(batch[role], marks[role]) for role in marks if role in batch.columns]
    if "uncertainty" in batch.columns:
        numbers.append(_metres(batch["uncertainty"], mark))
    if dated := [role for role in ("year", "date") if role in batch.columns]:
        years = _years(batch[dated[0]]).alias("year")
        undated = years.is_null().arg_true()
        numbers.append(years.scatter(undated, _years(batch[dated[-1]][undated])))
    return batch.with_columns(numbers)


def read_position(batch: pl.DataFrame) -> pl.DataFrame:
    x, y = to_coordinates(batch["x"]), to_coordinates(batch["y"])
    unread = x.is_null() | y.is_null()
    rows = unread.arg_true()
    return batch.with_columns(
        x, y, blank=unread.scatter(rows, is_missing(batch["x"][rows]) | is_missing(batch["y"][rows]))
    )


def failures(batch: pl.DataFrame, filters: Filters) -> dict[str, pl.Expr]:
    """For each rule that the batch has a column for, which records fail it."""

    @cache
    def distinct(role: str) -> list[str]:
        return batch[role].unique().drop_nulls().to_list() if role in batch.columns else []

    def matches(role: str, pattern: str) -> pl.Expr:
        # These columns hold a few values many times over.
        search = re.compile(pattern, re.I).search
        fitting = [value for value in distinct(role) if search(value.strip())]
        return pl.col(role).is_in(fitting) if fitting else pl.lit(False)

    def coarse(axis: str) -> pl.Expr:
        return (pl.col(axis) - pl.col(axis).round(max(filters.min_decimals - 1, 0))).abs() < 1e-11

    # Museums write a count of 0 for specimens that they have not counted.
    none_seen = (pl.col("individuals") == 0) & ~matches("basis", "specimen") & ~matches("presence", "^present$")
    tests = [
        ("above_species", "rank", matches("rank", _HIGHER_RANK)),
        (
            "above_species",
            "kind",
            pl.col("kind").is_not_null() & pl.all_horizontal(pl.col("^(species|scientific)$").is_null()),
        ),
        ("absence", "presence", matches("presence", _FALSE)),
        ("absence", "presence", matches("presence", "^[-\u2013]$") & ("+" in distinct("presence"))),
        ("absence", "individuals", none_seen),
        ("fossil", "basis", matches("basis", "fossil")),
        ("captive", "basis", matches("basis", "living")),
        ("captive", "establishment", matches("establishment", "managed|captiv|cultivat")),
        ("captive", "degree", matches("degree", "managed|captiv|cultivat")),
        ("captive", "captive", matches("captive", _TRUE)),
        ("unconfirmed", "grade", matches("grade", "casual|needs.?id")),
        ("low_score", "score", pl.col("score") < (filters.min_identification_score or 0)),
        ("undated", "year", pl.col("year").is_null()),
        ("too_old", "year", pl.col("year") < (filters.min_year or 0)),
        ("no_coordinates", "blank", pl.col("blank")),
        ("zero_coordinates", "x", (pl.col("x") == 0) & (pl.col("y") == 0)),
        ("geospatial_issue", "issues", matches("issues", _GEOSPATIAL_ISSUE)),
        ("geospatial_issue", "flagged", matches("flagged", _TRUE)),
        ("obscured", "obscured", matches("obscured", _TRUE)),
        ("uncertain", "uncertainty", pl.col("uncertainty") > (filters.max_uncertainty_m or 0)),
        ("few_decimals", "x", coarse("x") | coarse("y")),
        ("centroid", "centroid_distance", pl.col("centroid_distance") < CENTROID_M),
    ]
    failing: dict[str, pl.Expr] = {}
    for rule, role, test in tests:
        if role in batch.columns:
            failing[rule] = failing.get(rule, pl.lit(False)) | test
    return failing


def _metres(text: pl.Series, mark: str) -> pl.Series:
    """Also from `±30 m` and `2 km`."""
    values = to_numbers(text, mark)
    if values.null_count() == text.null_count():
        return values
    number, kilo = text.str.extract_groups(_LENGTH).struct.unnest()
    return values.fill_null(to_numbers(number, mark) * (1 + 999 * (kilo != "").cast(pl.Int16)))


def _years(text: pl.Series) -> pl.Series:
    distinct = text.unique().drop_nulls()
    return pl.Series([_year(cell.strip()) for cell in distinct], dtype=pl.Int32)[
        text.cast(pl.Enum(distinct)).to_physical()
    ]


def _year(date: str) -> int | None:
    """The year of a date in any order, or of a spreadsheet's day number. Two digits name no century, so no year."""
    if written := _YEAR.search(date):
        return int(written[1] or written[2] or written[3])
    day = _DAY_NUMBER.fullmatch(date)
    return (datetime.date(1899, 12, 30) + datetime.timedelta(int(day[1]))).year if day else None
