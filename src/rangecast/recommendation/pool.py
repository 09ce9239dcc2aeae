"""A weighted sample of all modelled species' records: the one quadrature that their intercepts share."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rangecast.layers.stack import Places
from rangecast.records.presences import Presences

SIZE = 20_000
# The pool times the species is a table in memory, so the pool must not grow with the species for long.
LEAST_PER_SPECIES = 2


@dataclass
class Pool:
    places: Places
    species: np.ndarray  # by number
    weight: np.ndarray  # how many of its species' places a row stands for


def draw_pool(records: Sequence[Presences]) -> Pool:
    """All records if they are few. Otherwise the common species are thinned evenly, so that rare ones stay in."""
    sizes = np.array([len(presences.places) for presences in records])
    fitting = bisect_right(range(SIZE + 1), SIZE, key=lambda limit: np.minimum(sizes, limit).sum()) - 1
    taken = np.minimum(sizes, max(fitting, LEAST_PER_SPECIES))
    parts = [p.places[((np.arange(m) + 0.5) * n / m).astype(int)] for p, n, m in zip(records, sizes, taken)]
    return Pool(Places.join(parts), np.repeat(np.arange(len(records)), taken), np.repeat(sizes / taken, taken))
