"""Numbers and angles as people write them."""

import polars as pl

MISSING = ["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n", "-", "\u2013", "\u2014", ".", "?"]
_SIGN = r"^[+-]?"
# One mark before three digits: a decimal mark to some, a thousands mark to others.
_AMBIGUOUS = _SIGN + r"[1-9]\d{0,2}[.,]\d{3}$"
_WRITTEN_WITH = {
    ".": _SIGN + r"(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?([eE][+-]?\d+)?$",
    ",": _SIGN + r"(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?([eE][+-]?\d+)?$",
}
_PART = r"\d+(?:[.,]\d+)?"
_ANGLE = (
    rf"(?i)^(?<before>[-+NSEW])?\s*(?<degrees>{_PART})\s*[°ºo˚d:]?\s*(?:\b(?<minutes>{_PART})\s*['\u2032\u2019:]?\s*)?"
    rf"(?:\b(?<seconds>{_PART})\s*[\"'\u2032\u201d]*\s*)?(?<after>[NSEW])?$"
)


def is_missing(text: pl.Series) -> pl.Series:
    return text.is_null() | text.str.strip_chars().str.to_lowercase().is_in(MISSING)


def decimal_marks(text: pl.Series) -> set[str]:
    """The decimal marks of the values that can be read in only one way."""
    point, comma = (text.str.contains(_WRITTEN_WITH[mark]) for mark in ".,")
    return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}


def ambiguous(text: pl.Series) -> pl.Series:
    return text.filter(text.str.contains(_AMBIGUOUS))


def to_numbers(text: pl.Series, decimal_mark: str | None = None) -> pl.Series:
    """Null where a cell is no finite number. `1,234` is read with this decimal mark, or else with the one it has."""
    values = text.cast(pl.Float64, strict=False)
    if values.null_count() > text.null_count() or decimal_mark == ",":
        plain = text.str.normalize("NFKC").str.strip_chars().str.replace("^[\u2212\u2013]", "-")
        plain = plain.str.replace(r"^\((.+)\)$|^(.+)-$", "-${1}${2}")  # as accountants write it
        plain = plain.str.replace_all(r"[ '\u2019](\d{3})\b", "$1")
        readings = {
            mark: plain.str.replace_all(other, "", literal=True)
            .str.replace(",", ".")
            .cast(pl.Float64, strict=False)
            .set(~plain.str.contains(_WRITTEN_WITH[mark]).fill_null(False), None)
            for mark, other in (".,", ",.")
        }
        is_comma = (
            plain.str.contains(",").fill_null(False) if decimal_mark is None else pl.Series([decimal_mark == ","])
        )
        preferred = pl.when(is_comma).then(readings[","]).otherwise(readings["."])
        values = pl.select(pl.coalesce(preferred, readings["."], readings[","], values).alias(text.name)).to_series()
    return values.set(~values.is_finite().fill_null(True), None)


def to_coordinates(text: pl.Series, decimal_mark: str | None = None) -> pl.Series:
    """As `to_numbers`, and also angles such as `12.5 W` or `12°30'15"S`."""
    values = to_numbers(text, decimal_mark)
    if values.null_count() == text.null_count():
        return values
    parts = text.str.normalize("NFKC").str.strip_chars().str.extract_groups(_ANGLE).struct.unnest()
    degrees, minutes, seconds = (to_numbers(parts[name]) for name in ("degrees", "minutes", "seconds"))
    minutes, seconds = minutes.fill_null(0), seconds.fill_null(0)
    negative = (parts["before"].fill_null("") + parts["after"].fill_null("")).str.contains("(?i)[-SW]")
    angle = (degrees + minutes / 60 + seconds / 3600) * (1 - 2 * negative.cast(pl.Int8))
    return values.fill_null(angle.set((minutes >= 60) | (seconds > 60), None))
