"""When two spellings are one name."""

import re
import unicodedata
from functools import lru_cache

_GAPS = re.compile(r"[\s_\x00-\x1f\x7f]+")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
_WHOLE_NUMBER = re.compile(r"^0*(\d+)(\.0)?$")
_R_PREFIX = re.compile(r"^[Xx](?=\d)")


def tidy_name(name: str) -> str:
    """A name with single spaces for its underscores and white space, and its accents stored in one way."""
    return _GAPS.sub(" ", _INVISIBLE.sub("", unicodedata.normalize("NFC", name))).strip()


def species_key(name: str) -> str:
    """Equal for names that differ only in letter case, underscores or stray spaces."""
    return tidy_name(name).casefold()


def label_key(name: str) -> str:
    """As `species_key`, and equal for `7`, `007` and `7.0`, since spreadsheets rewrite what looks like a number."""
    key = species_key(name)
    return number[1] if (number := _WHOLE_NUMBER.match(key)) else key


def sample_key(name: str) -> str:
    """As `label_key`, and equal for an id and the column name that R makes of it: `1-a` and `X1.a`."""
    return label_key(_R_PREFIX.sub("", name)).replace("-", " ").replace(".", " ")


@lru_cache(maxsize=2**16)
def column_key(name: str) -> str:
    """Equal for `decimalLatitude`, `Decimal latitude` and `dwc:decimal_latitude`."""
    return re.sub(r"^dwc:|[\W_]+", "", species_key(name))
