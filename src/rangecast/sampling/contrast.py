"""What one run of a joint model learns from: each species' presences, and its weights on one shared background."""

from dataclasses import dataclass

import numpy as np

from rangecast.layers.stack import Places
from rangecast.sampling.community import Community
from rangecast.sampling.draws import Reach
from rangecast.sampling.effort import Crowding, measure_crowding, mix
from rangecast.sampling.weights import draw_by_weight

# These bound a run's memory and time, however many records there are.
MAX_RECORDED_PLACES, MAX_RANDOM_PLACES = 20_000, 60_000


@dataclass
class Contrast:
    presences: np.ndarray  # rows of the run's `places`
    record_weights: np.ndarray  # how much each of them counts
    weights: np.ndarray  # on its `pool`; they sum to 1


@dataclass
class Group:
    members: np.ndarray
    records: np.ndarray  # at each of the pool's places
    crowding: Crowding


class Run:
    """Nothing here depends on a record that the run holds out."""

    def __init__(self, community: Community, number: int, rng: np.random.Generator) -> None:
        self.number = number
        self.seen = seen = community.seen_in(number)
        self.species = [index for index, name in enumerate(seen.species) if name in seen.folds]  # those to learn from
        self._recorded = np.sort(rng.permutation(len(seen.places))[:MAX_RECORDED_PLACES])
        self.places = Places.join([seen.places, seen.background])
        random = np.sort(rng.permutation(len(seen.background))[:MAX_RANDOM_PLACES])
        self.pool = np.r_[self._recorded, len(seen.places) + random]
        self._pool, self._random = self.places[self.pool], self.pool >= len(seen.places)
        self._groups = {name: self._group(name, rng) for name in sorted({seen.groups[s] for s in self.species})}

    def presences(self, species: int) -> np.ndarray:
        return self.seen.record_place[self.seen.records_of(species)]

    def contrast(self, species: int) -> Contrast:
        """The same background as `draw_background` gives a single species' model, as weights."""
        seen, presences = self.seen, self.presences(species)
        allowed = ~seen.folds[seen.species[species]].held_out(self._pool)[self.number]
        near = np.ones(len(self.pool), bool)
        if seen.geographic and seen.background_kind in ("auto", "mixed", "buffer"):
            near = Reach(self.places.xy[presences], seen.buffer_km).covers(self._pool.xy)
        group, own = self._groups[seen.groups[species]], np.isin(self.pool, presences)
        visited, nearby, far = group.records > 0, self._random & near, self._random & ~near

        if seen.background_kind in ("auto", "mixed"):
            borrowed = near & ~self._random & ~visited
            thinning = len(seen.places) / len(self._recorded)
            records = thinning * (group.records - own)[near].sum()
            shares = mix(group.crowding, records, thinning * borrowed.sum(), far.sum() / self._random.sum())
            parts = [
                (visited & near, shares.group),
                (borrowed, shares.other_groups),
                (nearby, shares.nearby),
                (far, shares.far),
            ]
        else:
            parts = [(visited if seen.background_kind == "target_group" and (visited & ~own).any() else nearby, 1)]
        weights = np.sum([share * (rows & allowed) / max(rows.sum(), 1) for rows, share in parts], axis=0)
        recorded = visited & (weights > 0)
        weights[recorded] *= seen.weights_of(self._pool.xy[recorded])
        if not weights.any():
            weights = np.where(allowed.any(), allowed, own).astype(float)
        return Contrast(
            presences, seen.weights_of(self.places.xy[presences]), (weights / weights.sum()).astype(np.float32)
        )

    def _group(self, name: str, rng: np.random.Generator) -> Group:
        auto = self.seen.background_kind == "auto"
        members = self.seen.target_group(name) if auto else self.seen.members(name)
        records = np.r_[self.seen.records_at(members)[self._recorded], np.zeros(self._random.sum(), int)]
        return Group(members, records, measure_crowding(self.seen, members, rng) if auto else Crowding(1, 1))


def runs_of(community: Community) -> int:
    return next(iter(community.folds.values())).runs


def draw(contrast: Contrast, run: Run, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Rows of the run's places: so many presences, and as many from the background by its weights."""
    odds = contrast.weights.astype(float)
    present = contrast.presences[draw_by_weight(contrast.record_weights, count, rng)]
    return present, rng.choice(run.pool, count, p=odds / odds.sum())
