"""MaxEnt as the elapid package fits it."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from pydantic import Field

from rangecast.base.errors import InputError
from rangecast.base.section import Section
from rangecast.layers.stack import Layer
from rangecast.models.contract import Fit
from rangecast.models.maxent import Intensity
from rangecast.pointprocess.effects import Curve, Effect, Term
from rangecast.pointprocess.features import hinges_at_knots
from rangecast.pointprocess.variables import Columns, Lookup, Variables
from rangecast.sampling.sample import Sample
from rangecast.sampling.weights import draw_by_weight


class Settings(Section):
    feature_types: list[Literal["linear", "quadratic", "product", "hinge"]] = Field(
        default=["linear", "hinge", "product"], min_length=1, description="elapid's classes of features."
    )
    beta_multiplier: float = Field(default=1.5, gt=0, description="elapid's strength of regularisation.")


def fit(sample: Sample, settings: Settings, rng: np.random.Generator) -> Fit:
    def fit_to(training: np.ndarray) -> Intensity:
        # elapid takes no weights, so a presence is listed as often as its weight asks.
        present = np.flatnonzero(training & sample.presence)
        drawn = present[np.sort(draw_by_weight(sample.weights(training)[present], len(present), rng))]
        rows = np.r_[drawn, np.flatnonzero(training & ~sample.presence)]
        values = sample.places.values[rows].astype(float)
        return as_data(fit_elapid(values, sample.presence[rows], sample.layers, settings, rng), values, sample.layers)

    return Fit([fit_to(rows) for rows in sample.training], fit_to(sample.in_training))


def fit_elapid(
    values: np.ndarray, presence: np.ndarray, layers: list[Layer], settings: Settings, rng: np.random.Generator
) -> Any:
    from elapid import MaxentModel

    categorical = [column for column, layer in enumerate(layers) if layer.categorical]
    if len(categorical) == len(layers):
        raise InputError("elapid needs a continuous layer; `maxent` does not")
    model = MaxentModel(**settings.model_dump(), n_cpus=1, random_state=int(rng.integers(2**31)))
    return model.fit(values, presence, categorical=categorical or None)


def as_data(model: Any, values: np.ndarray, layers: list[Layer]) -> Intensity:
    """The same function as a fitted elapid model, except that an unseen class has no effect and is no error."""
    variables = Variables([layer.name for layer in layers], {}, {}, [], {})
    columns = variables(values)
    continuous = {layers[column].name: columns[layers[column].name] for column in sorted(model.transformer.continuous_)}
    kinds = np.array(model.transformer.feature_names_)
    coefficients = {kind: model.beta_scores_[kinds == kind] for kind in kinds}
    effects = list(_continuous_effects(coefficients, continuous))
    remaining = coefficients.get("categorical", np.empty(0))
    for name in (layer.name for layer in layers if layer.categorical):
        codes = np.unique(columns[name])
        own, remaining = np.split(remaining, [len(codes)])
        effects.append(Lookup(name, codes, np.append(own, 0)))
    # elapid also shifts each feature to start at 0, which adds one constant to all places.
    link = model.transformer.transform(values[:1]) @ model.beta_scores_ + model.alpha_
    offset = link[0] - sum(effect(columns)[0] for effect in effects)
    return Intensity(variables, effects, offset, model.entropy_, "cloglog")


def _continuous_effects(coefficients: dict[str, np.ndarray], columns: Columns) -> Iterator[Effect]:
    names = list(columns)
    factors = {
        "linear": [[name] for name in names],
        "quadratic": [[name, name] for name in names],
        "product": [[a, b] for after, a in enumerate(names, 1) for b in names[after:]] or [names],
    }
    for kind, products in factors.items():
        for product, coefficient in zip(products, coefficients.get(kind, [])):
            if coefficient and np.ptp(x := np.prod([columns[name] for name in product], axis=0)):
                yield Term(product, coefficient / np.ptp(x), [x.min(), x.max()])
    if "hinge" in coefficients:
        for (name, x), own in zip(columns.items(), coefficients["hinge"].reshape(len(names), -1)):
            if own.any():
                yield Curve(name, x.min(), x.max(), hinges_at_knots(len(own) // 2 + 1) @ own)
