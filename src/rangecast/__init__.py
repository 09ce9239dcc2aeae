"""Evaluated, explained species distribution maps from raw occurrence records."""

from importlib import import_module
from typing import Any

_HOMES = {
    "api.start": ("fit", "open"),
    "api.study": ("Study",),
    "api.species": ("Species",),
    "base.errors": ("InputError",),
    "estimators": ("Ensemble", "MaxEnt", "NeuralNetwork", "Trees"),
}
# `open` is left out, or `from rangecast import *` would hide Python's own.
__all__ = ["Ensemble", "InputError", "MaxEnt", "NeuralNetwork", "Species", "Study", "Trees", "fit"]


def __getattr__(name: str) -> Any:
    # Names load on first use: every job imports this package, and few need scikit-learn or xarray.
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"rangecast.{module}"), name)
    raise AttributeError(f"module 'rangecast' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "open"]
