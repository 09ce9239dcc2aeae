"""Compute SHAP values and response curves of one species' final model."""

from pathlib import Path

from rangecast.base.storage import load, save
from rangecast.base.tables import write_table
from rangecast.explanation.explain import explain
from rangecast.explanation.responses import tabulate_responses
from rangecast.models.contract import Model
from rangecast.sampling.sample import Sample


def main(model: Path, sample: Path, explanation: Path, importance: Path, curves: Path, seed: int) -> None:
    explained = explain(load(model, Model), load(sample, Sample), seed)
    save(explanation, explained)
    write_table(curves, tabulate_responses(explained.layers, explained.responses))
    write_table(importance, explained.tabulate_importance())
