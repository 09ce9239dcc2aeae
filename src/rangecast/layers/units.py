"""The units of bioclimatic layers, which files seldom state, told from their values."""

import re
from collections.abc import Sequence

import numpy as np

from rangecast.layers.names import words

TEMPERATURES = {1, 2, 5, 6, 7, 8, 9, 10, 11}
TEMPERATURE_WORD = re.compile(r"temp(erature)?|sst|mat|t(min|max|mean|avg|ann|as|asmin|asmax)")
PRECIPITATION = {12, 13, 14, 16, 17, 18, 19}
DEGREES, TENTHS = "°C", "°C \N{MULTIPLICATION SIGN} 10"
SEASONALITY = {DEGREES: "°C \N{MULTIPLICATION SIGN} 100", TENTHS: "°C \N{MULTIPLICATION SIGN} 1000"}
SPELLINGS = dict.fromkeys(("degc", "deg c", "deg_c", "celsius", "degrees_celsius", "degree_celsius"), DEGREES)
SPELLINGS["percent"] = "%"


def is_temperature(name: str, bioclim: int | None) -> bool:
    return bioclim in TEMPERATURES or any(TEMPERATURE_WORD.fullmatch(word) for word in words(name))


def tidy_unit(stated: str) -> str:
    return SPELLINGS.get(stated.strip().lower(), stated.strip())


def bioclim_units(numbers: Sequence[int | None], low: np.ndarray, high: np.ndarray, whole: np.ndarray) -> list[str]:
    """A unit for each layer from its range and from whether all its values are whole; empty where they cannot tell."""
    warm = {j: _temperature_unit(low[j], high[j], whole[j]) for j, n in enumerate(numbers) if n in TEMPERATURES}
    told = set(warm.values()) - {""}
    family = told.pop() if len(told) == 1 else ""

    def unit(j: int, number: int | None) -> str:
        if number in TEMPERATURES:
            return warm[j] or (family if max(-low[j], high[j]) < 100 or family == TENTHS else "")
        if number in (3, 15):
            return "%" if high[j] > 3 else ""
        return SEASONALITY.get(family, "") if number == 4 else "mm" if number in PRECIPITATION else ""

    return [unit(j, number) for j, number in enumerate(numbers)]


def _temperature_unit(low: float, high: float, whole: bool) -> str:
    if max(-low, high) < 100:  # whole numbers this small may be tenths in a cold place
        return "" if whole else DEGREES
    could_be_kelvin = (low > 180 and high < 340 and not whole) or high > 1000
    return "" if could_be_kelvin else TENTHS
