"""From a sample to a species' final model: each member sees the layers that it takes, and all end on the same ones."""

from dataclasses import dataclass, replace

import numpy as np

from rangecast.base.section import Section
from rangecast.base.seeds import generator
from rangecast.layers.stack import Layer, columns_of
from rangecast.models import ensemble
from rangecast.models.contract import Fit, JointFit, Model, Predictor
from rangecast.models.registry import MODELS, module_of
from rangecast.sampling.community import Community
from rangecast.sampling.sample import Sample


@dataclass
class Member:
    """One named model as trained, for one species or for all."""

    name: str
    layers: list[Layer]
    fit: Fit | JointFit


@dataclass
class OnColumns:
    """A predictor that takes only some of the columns."""

    inner: Predictor
    columns: list[int]

    def predict(self, values: np.ndarray) -> np.ndarray:
        return self.inner.predict(values[:, self.columns])

    def log_intensity(self, values: np.ndarray) -> np.ndarray:
        return self.inner.log_intensity(values[:, self.columns])


def train(name: str, sample: Sample, settings: Section, seed: int, *donor: object) -> Member:
    layers = _taken_by(name, sample.layers)
    places = replace(sample.places, values=sample.places.values[:, columns_of(layers, sample.layers)])
    narrowed = replace(sample, layers=layers, places=places)
    return Member(name, layers, module_of(name).fit(narrowed, settings, generator(seed, sample.species, name), *donor))


def train_jointly(name: str, community: Community, settings: Section, seed: int) -> Member:
    layers = _taken_by(name, community.layers)
    narrowed = community.on_layers(layers)
    return Member(name, layers, module_of(name).fit_jointly(narrowed, settings, generator(seed, name)))


def assemble(members: list[Member], sample: Sample, settings: ensemble.Settings) -> Model:
    fits = {member.name: _fit_for(member, sample) for member in members}
    name, fit = next(iter(fits.items())) if len(fits) == 1 else ("ensemble", ensemble.combine(fits, sample, settings))
    seen = sample.places.values[sample.in_training]
    classes = {layer.name: np.unique(seen[:, j]) for j, layer in enumerate(sample.layers) if layer.categorical}
    return Model(sample.species, name, sample.layers, fit, fits, sample.folds, seen.min(0), seen.max(0), classes)


def _taken_by(name: str, layers: list[Layer]) -> list[Layer]:
    return [layer for layer in layers if layer.role in MODELS[name].roles and layer.is_used]


def _fit_for(member: Member, sample: Sample) -> Fit:
    fit = member.fit if isinstance(member.fit, Fit) else member.fit.for_species(sample.species)
    if member.layers == sample.layers:
        return fit
    columns = columns_of(member.layers, sample.layers)
    final = fit.final and OnColumns(fit.final, columns)
    return replace(fit, runs=[OnColumns(run, columns) for run in fit.runs], final=final)
