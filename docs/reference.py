"""Write docs/reference.md from the docstrings of the Python interface."""

import inspect
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import rangecast

ESTIMATORS = ("Ensemble", "MaxEnt", "NeuralNetwork", "Trees")
ESTIMATOR_METHODS = ("fit", "predict", "predict_proba", "score")


def reference() -> str:
    return "\n\n".join(_parts()) + "\n"


def _parts() -> Iterator[str]:
    yield "# Python reference"
    yield "`python docs/reference.py` makes this page from the docstrings. [Python](python.md) has examples."
    for name in ("fit", "open"):
        yield _entry("##", f"rangecast.{name}", getattr(rangecast, name))
    for name in ("Study", "Species"):
        yield _entry("##", f"rangecast.{name}", cls := getattr(rangecast, name))
        yield from (_entry("###", f"{name.lower()}.{key}", one) for key, one in vars(cls).items() if key[0] != "_")
    yield from (_entry("##", f"rangecast.{name}", getattr(rangecast, name)) for name in ESTIMATORS)
    yield "## Methods of all estimators"
    yield from (_entry("###", f"estimator.{name}", getattr(rangecast.MaxEnt, name)) for name in ESTIMATOR_METHODS)


def _entry(level: str, name: str, thing: object) -> str:
    text = inspect.getdoc(thing) or ""
    text = re.sub(r"^(\w+)\n-+$", r"\1:\n", text, flags=re.M)
    text = re.sub(
        r"^([*\w]+)(?: : (.*))?\n    ", lambda m: f"- `{m[1]}`{f' ({m[2]})' if m[2] else ''}: ", text, flags=re.M
    )
    return f"{level} `{name}{_arguments(thing) if inspect.isfunction(thing) else ''}`\n\n{text}"


def _arguments(function: Callable[..., object]) -> str:
    given = inspect.signature(function).parameters.values()
    return str(inspect.Signature([one.replace(annotation=one.empty) for one in given if one.name != "self"]))


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(reference(), encoding="utf-8")
