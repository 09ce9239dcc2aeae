"""A deep network per species, after Rademaker, Hogeweg and Vos (2019)."""

from dataclasses import dataclass
from math import ceil
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from rangecast.base.section import Section
from rangecast.layers.encoding import Encoding, learn_encoding
from rangecast.models.contract import Fit, Predictor
from rangecast.networks import dense
from rangecast.networks.deep_shap import deep_shap
from rangecast.sampling.sample import Sample
from rangecast.sampling.weights import draw_by_weight


class Settings(Section):
    widths: list[Annotated[int, Field(ge=1, le=4096)]] = Field(
        default=[50, 25, 25, 25], min_length=1, description="Units in each hidden layer."
    )
    dropout: list[Annotated[float, Field(ge=0, lt=1)]] = Field(
        default=[0.3, 0.5], min_length=1, description="Dropout after each hidden layer; a shorter list repeats."
    )
    activation: dense.Activation = Field(default="relu", description="The hidden layers' activation.")
    optimiser: dense.Optimiser = Field(default="adam", description="The optimiser.")
    learning_rate: float = Field(default=1e-3, gt=0, description="The optimiser's step size.")
    l1: float = Field(default=0, ge=0, description="Penalty on the sum of absolute weights.")
    l2: float = Field(default=0, ge=0, description="Penalty on the sum of squared weights.")
    epochs: int = Field(
        default=125, ge=1, le=10_000, description="Passes over the smaller class, with as many of the other."
    )
    batch_size: int = Field(default=75, ge=2, description="Rows per step, half of each class.")
    min_steps: int = Field(
        default=500, ge=0, le=100_000, description="A rare species gets more epochs, to reach this many steps."
    )
    balancing: Literal["random", "nearmiss"] = Field(
        default="random",
        description="`random` draws fresh pseudo-absences each epoch; `nearmiss` keeps those most like the presences.",
    )
    map_from: Literal["mean", "first_run"] = Field(
        default="mean", description="Map the runs' mean, with their spread, or only the first run."
    )


@dataclass
class Network:
    encoding: Encoding
    parameters: list[np.ndarray]  # one output: the log-odds of presence
    activation: dense.Activation

    def log_intensity(self, values: np.ndarray) -> np.ndarray:
        return dense.output(self.parameters, self.encoding(values), self.activation)[:, 0]

    def predict(self, values: np.ndarray) -> np.ndarray:
        return dense.sigmoid(self.log_intensity(values).astype(float))

    def shap(self, values: np.ndarray, reference: np.ndarray) -> np.ndarray:
        by_column = deep_shap(self.parameters, self.activation, self.encoding(values), self.encoding(reference))
        return by_column @ np.eye(values.shape[1])[self.encoding.source]


def fit(sample: Sample, settings: Settings, rng: np.random.Generator) -> Fit:
    values, presence, weights = labelled_rows(sample)
    encodings = [learn_encoding(values[own > 0], sample.layers) for own in weights]
    runs = train_networks(values, presence, weights, encodings, settings, rng)
    return Fit(runs, runs[0], has_spread=False) if settings.map_from == "first_run" else Fit(runs)


def labelled_rows(sample: Sample) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The first three arguments of `train_networks`."""
    usable = sample.labelled
    weights = np.array([(rows * sample.weights(rows))[usable] for rows in sample.training])
    return sample.places.values[usable], sample.presence[usable], weights


def train_networks(
    values: np.ndarray,
    presence: np.ndarray,
    weights: np.ndarray,
    encodings: list[Encoding],
    settings: Settings,
    rng: np.random.Generator,
    starts: list[list[np.ndarray]] | None = None,
) -> list[Predictor]:
    """A network per row of `weights`, which is 0 at places not to learn from. `starts` are those of `Network`s."""
    from rangecast.networks.classifier import train_classifiers

    width = max(len(encoding.source) for encoding in encodings)
    x = np.stack([np.pad(e(values), ((0, 0), (0, width - len(e.source)))) for e in encodings])
    classes = [_balance(x[run], presence, own > 0, settings) for run, own in enumerate(weights)]
    smaller = np.mean([min(map(len, pair)) for pair in classes])
    steps = max(settings.min_steps, settings.epochs * ceil(2 * smaller / settings.batch_size))
    batches = np.stack([_balanced_batches(*run, steps, settings.batch_size, rng) for run in zip(classes, weights)], 1)
    if starts:
        start = stack_runs(starts)
        start[-2:] = [np.concatenate([-array / 2, array / 2], axis=-1) for array in start[-2:]]
    else:
        start = dense.initial_parameters([width, *settings.widths, 2], len(weights), rng)
    trained = train_classifiers(
        start,
        x,
        presence,
        batches,
        dropout=np.resize(settings.dropout, len(settings.widths)),
        rng=rng,
        **settings.model_dump(include={"activation", "optimiser", "learning_rate", "l1", "l2"}),
    )
    # A softmax over two units is the sigmoid of their difference.
    trained[-2:] = [np.diff(array) for array in trained[-2:]]
    return [*split_runs(trained, encodings, settings.activation)]


def stack_runs(runs: list[list[np.ndarray]]) -> list[np.ndarray]:
    """Runs may have seen different classes; zeros fill their inputs out to one width, which `split_runs` undoes."""
    width = max(len(first) for first, *_ in runs)
    padded = [[np.pad(first, ((0, width - len(first)), (0, 0))), *rest] for first, *rest in runs]
    return [np.stack(arrays) for arrays in zip(*padded)]


def split_runs(stacked: list[np.ndarray], encodings: list[Encoding], activation: dense.Activation) -> list[Network]:
    return [
        Network(e, [stacked[0][run, : len(e.source)], *(array[run] for array in stacked[1:])], activation)
        for run, e in enumerate(encodings)
    ]


def _balance(x: np.ndarray, presence: np.ndarray, rows: np.ndarray, settings: Settings) -> list[np.ndarray]:
    """The training rows of each class."""
    kept = np.flatnonzero(rows)
    if settings.balancing == "nearmiss":
        from imblearn.under_sampling import NearMiss

        sampler = NearMiss(n_neighbors=min(3, *np.bincount(presence[kept])))
        sampler.fit_resample(x[kept], presence[kept])
        kept = kept[sampler.sample_indices_]
    return [kept[presence[kept]], kept[~presence[kept]]]


def _balanced_batches(
    classes: list[np.ndarray], weights: np.ndarray, steps: int, size: int, rng: np.random.Generator
) -> np.ndarray:
    """Row numbers by step: the classes take turns, and each is drawn anew by its weights whenever it runs out."""
    each = ceil(steps * size / 2)
    streams = []
    for rows in classes:
        passes = [draw_by_weight(weights[rows], len(rows), rng) for _ in range(ceil(each / len(rows)))]
        streams.append(rows.astype(np.int32)[np.concatenate(passes)[:each]])
    return np.column_stack(streams).ravel()[: steps * size].reshape(steps, size)
