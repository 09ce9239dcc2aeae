"""Evaluated, explained species distribution maps from raw occurrence records."""

from importlib import import_module

__all__ = ["Ensemble", "MaxEnt", "NeuralNetwork", "Trees"]


def __getattr__(name: str) -> type:
    # Estimators load on first use: every job imports this package, and few need scikit-learn.
    if name in __all__:
        return getattr(import_module("rangecast.estimators"), name)
    raise AttributeError(f"module 'rangecast' has no attribute {name!r}")
