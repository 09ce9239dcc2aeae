"""Other species as predictors: a 0/1 layer for each neighbour.

A neighbour's range comes from a small model of its own records against random places. No other species' records
take part, but those of the species that it `needs`. So a species' layers know nothing of the records that score it.
"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path

import numpy as np

from rangecast.base.errors import InputError
from rangecast.base.names import species_key
from rangecast.base.seeds import generator
from rangecast.evaluation.metrics import max_sss_threshold
from rangecast.layers.cache import StackWriter
from rangecast.layers.encoding import Encoding, learn_encoding
from rangecast.layers.stack import Header, Layer, Stack
from rangecast.projection.settings import NeighbourLayers
from rangecast.records.presences import Presences
from rangecast.sampling.draws import Reach, draw_cells

MIN_CELLS = 5
BACKGROUND = 5000
MAX_VALUES = 500_000_000  # neighbours times cells
NICHES = "niches.npz"  # in the folder of the stack with neighbours


@dataclass
class Niches:
    """A logistic regression for each neighbour, on the layers, their squares and the neighbours that it needs."""

    encoding: Encoding
    weights: np.ndarray  # neighbours by features
    needs: np.ndarray  # neighbours by neighbours: more weights
    threshold: np.ndarray

    def features(self, values: np.ndarray) -> np.ndarray:
        encoded = self.encoding(values)
        return np.hstack([encoded, encoded**2], dtype=float)

    def suitable(self, values: np.ndarray, present: np.ndarray) -> np.ndarray:
        """Neighbours by places, from the environment there and from which neighbours are present."""
        needed = self.needs.any(axis=0)
        score = self.weights @ self.features(values).T + self.needs[:, needed] @ present[needed]
        return score >= self.threshold[:, None]


def add_neighbours(
    records: Sequence[Presences], stack: Stack, settings: NeighbourLayers, seed: int, folder: Path | None = None
) -> tuple[Stack, Niches | None]:
    """The stack with the neighbours' layers after its own, and the niches that drew them unless they are records."""
    if len(records) == 1:
        logging.getLogger("rangecast").warning("`cooccurrence` adds nothing: the records hold no other species.")
    chosen, needs = _choose(records, settings)
    names = [neighbour.species for neighbour in chosen]
    if len(chosen) * stack.size > MAX_VALUES:
        raise InputError(
            f"cooccurrence.species: {len(chosen)} neighbours are too many for {stack.size:,} cells; "
            f"the limit here is {MAX_VALUES // stack.size}"
        )
    present, niches, writer = np.zeros((len(chosen), stack.size), bool), None, StackWriter(folder)
    if settings.layers == "records":
        for row, neighbour in zip(present, chosen):
            row[neighbour.places.site] = True
    else:
        niches = _map_ranges(chosen, needs, stack, settings.reach_km, seed, present)
    for rows in stack.chunks():
        copied = {name: stack.read(name, rows) for name in ("xy", "area", "cell")}
        writer.append(values=np.hstack([stack.read("values", rows), present[:, rows].T]), **copied)
    layers = [
        Layer(name, role="neighbour", given_to=[one for one in needs if name in needs[one]] if needs else None)
        for name in names
    ]
    return writer.finish(Header([*stack.layers, *layers], stack.grid, stack.size, stack.notes)), niches


def _choose(records: Sequence[Presences], settings: NeighbourLayers) -> tuple[list[Presences], dict[str, list[str]]]:
    """The neighbours in order of name, and `needs` in the records' own spelling."""
    by_key = {species_key(one.species): one for one in records}

    def named(name: str, least: int = MIN_CELLS) -> str:
        found = by_key.get(species_key(name))
        if found is None or len(found.places) < least:
            raise InputError(f"cooccurrence: {name!r} has records in fewer than {least} cells after cleaning")
        return found.species

    needs = {named(name, 1): sorted(set(map(named, needed))) for name, needed in settings.needs.items()}
    if needs:
        names = {name for needed in needs.values() for name in needed}
    elif isinstance(settings.species, list):
        names = set(map(named, settings.species))
    else:
        ranked = sorted(records, key=lambda one: (-len(one.places), one.species))[: settings.species]
        names = {one.species for one in ranked if len(one.places) >= MIN_CELLS}
    if not names:
        raise InputError(f"cooccurrence: no species has records in {MIN_CELLS} cells, so none can be a neighbour")
    return [by_key[species_key(name)] for name in sorted(names)], needs


def _map_ranges(
    chosen: Sequence[Presences],
    needs: Mapping[str, list[str]],
    stack: Stack,
    reach_km: float,
    seed: int,
    present: np.ndarray,
) -> Niches:
    """Fit the niches and fill in `present`, each neighbour after those that it needs."""
    anywhere = stack.take("values", draw_cells(stack, 4 * BACKGROUND, generator(seed, "neighbours' scale")))
    encoding, count = learn_encoding(anywhere, stack.layers), len(chosen)
    niches = Niches(encoding, np.zeros((count, 2 * len(encoding.source))), np.zeros((count, count)), np.zeros(count))
    number = {neighbour.species: k for k, neighbour in enumerate(chosen)}
    needed = {k: [number[other] for other in needs.get(name, [])] for name, k in number.items()}
    order = TopologicalSorter(needed)
    order.prepare()
    while ready := order.get_ready():
        for k in ready:
            own = chosen[k].places
            rng = generator(seed, chosen[k].species, "neighbour")
            sites = np.r_[own.site, draw_cells(stack, BACKGROUND, rng, reach=Reach(own.xy, 2 * reach_km))]
            features = np.hstack([niches.features(stack.take("values", sites)), present[np.ix_(needed[k], sites)].T])
            weights, niches.threshold[k] = _regress(features, len(own))
            niches.weights[k], niches.needs[k, needed[k]] = np.split(weights, [niches.weights.shape[1]])
        reaches = {k: Reach(chosen[k].places.xy, reach_km) for k in ready}
        for rows in stack.chunks():
            suitable, xy = niches.suitable(stack.read("values", rows), present[:, rows]), stack.read("xy", rows)
            for k, reach in reaches.items():
                present[k, rows][suitable[k]] = reach.covers(xy[suitable[k]])
        order.done(*ready)
    return niches


def _regress(features: np.ndarray, presences: int) -> tuple[np.ndarray, float]:
    """Weights, and the score that best parts the first `presences` rows from the background below them."""
    from sklearn.linear_model import LogisticRegression

    presence = np.arange(len(features)) < presences
    balance = np.where(presence, 1, presences / (len(features) - presences))
    weights = LogisticRegression(C=10, solver="newton-cholesky").fit(features, presence, balance).coef_[0]
    score = features @ weights
    # Just below the record that sets it, so that rounding cannot decide whether that record's cell is in range.
    return weights, max_sss_threshold(score[presence], score[~presence]) - 1e-6
