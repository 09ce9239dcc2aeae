"""What layers are called, and what their names mean."""

import re
from collections.abc import Sequence
from pathlib import Path

from rangecast.base.errors import InputError
from rangecast.base.wording import listing

# Each finds a bioclimatic variable's number; the first that matches decides.
_BIOCLIM = [
    r"chelsa_bio10_(\d\d?)(?:_land)?$",  # CHELSA 1.2, where `bio10` means tenths
    r"^chelsa_bio_mon_.*\.nc_(\d\d?)_",  # its futures
    r"^[a-z]{2}(?:\d\dbi\d\d|(?:lgm|mid)bi)(\d\d?)$",  # WorldClim 1.4 futures and pasts: bc85bi501, cclgmbi1
    r"(?<![a-z])bio(?:clim|var)?[ _.-]?(\d\d?)(?![\da-z]|\.\d+m)",  # bio1, wc2.1_10m_bio_1, CHELSA_bio01_1981-2010
    r"(?<![a-z])bio(?:c|clim|climatic|vars?)?(?![a-z]).*_(\d\d?)$",  # wc2.0_bio_10m_01, a band of a `bioc` file
]


def bioclim_number(name: str) -> int | None:
    """Which of the 19 bioclimatic variables a provider's name stands for."""
    found = next(filter(None, (re.search(pattern, name.lower()) for pattern in _BIOCLIM)), None)
    return int(found[1]) if found and 1 <= int(found[1]) <= 19 else None


def words(name: str) -> list[str]:
    """A name's words and numbers, whatever their letter case, separators and leading zeros."""
    return [str(int(word)) if word.isdecimal() else word for word in re.findall(r"\d+|[^\W\d_]+", name.casefold())]


def natural_key(name: str) -> tuple[list[tuple[int, int, str]], str]:
    """Sorts bio2 before bio10."""
    return [(0, int(word), "") if word.isdecimal() else (1, 0, word) for word in words(name)], name


def find_layer(wanted: str, names: Sequence[str], key: str) -> str:
    """The one layer that a name in the config stands for: in full, by its file's name, by meaning or by a part."""
    number, asked = bioclim_number(wanted), words(wanted)
    for matches in (
        [name for name in names if name == wanted],
        [name for name in names if words(name) == asked],
        [name for name in names if name == Path(wanted).stem],
        [name for name in names if number and bioclim_number(name) == number],
        [name for name in names if asked and not number and f" {' '.join(asked)} " in f" {' '.join(words(name))} "],
    ):
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InputError(f"{key}: {wanted!r} could be any of {listing(matches)}")
    raise InputError(f"{key}: there is no layer {wanted!r}; the layers are {listing(names)}")


def find_layers(wanted: Sequence[str], names: Sequence[str], key: str) -> set[str]:
    return {find_layer(name, names, key) for name in wanted}
