"""Extremely randomised trees (scikit-learn), each grown on its own balanced draw of presences and background."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import Field

from rangecast.base.section import Section
from rangecast.layers.encoding import Encoding, learn_encoding
from rangecast.layers.stack import Layer
from rangecast.models.contract import Fit
from rangecast.sampling.sample import Sample

TREES_PER_RUN, TREES_ALONE = 32, 200
MAX_PRESENCES, MIN_BACKGROUND = 1500, 60
BACKGROUND_PER_PRESENCE = 3
# With a choice of fewer columns, splits would be all but blind.
MIN_TRIED = 3
# So few are walked in NumPy before Numba would have loaded.
FEW_ROWS = 32
# No vote is quite certain, which keeps its log-odds finite.
DOUBT = 0.01


class Settings(Section):
    trees: int | None = Field(
        default=None,
        ge=1,
        le=10_000,
        description=f"Trees per forest; by default {TREES_PER_RUN} in a run and {TREES_ALONE} in `rangecast.Trees`.",
    )
    min_leaf: int = Field(default=5, ge=1, description="The fewest rows in a leaf; more gives a smoother model.")
    layer_share: float = Field(default=0.33, gt=0, le=1, description="The share of the layers tried at each split.")


@dataclass
class Forest:
    """All trees' nodes, one after the other."""

    encoding: Encoding
    coordinates: list[int]  # two encoded columns, or none
    sizes: np.ndarray
    right: np.ndarray  # -1 at a leaf; the left child is the next node
    column: np.ndarray
    number: np.ndarray  # a split's threshold, or a leaf's vote

    def predict(self, values: np.ndarray) -> np.ndarray:
        x = _inputs(self.encoding, self.coordinates, values)
        if len(x) <= FEW_ROWS:
            return self.number[self._leaves(x)].mean(axis=1, dtype=float)
        from rangecast.models.tree_walk import sum_votes

        roots, right, column = self._nodes
        return sum_votes(x, roots, right, column, self.number) / len(self.sizes)

    def log_intensity(self, values: np.ndarray) -> np.ndarray:
        vote = self.predict(values)
        return np.log((vote + DOUBT) / (1 - vote + DOUBT))

    def _leaves(self, x: np.ndarray) -> np.ndarray:
        roots, rows = np.cumsum(self.sizes) - self.sizes, np.arange(len(x))[:, None]
        nodes = np.tile(roots, (len(x), 1))
        while (split := roots + self.right[nodes] > nodes).any():
            left = x[rows, self.column[nodes] * split] <= self.number[nodes]
            nodes = np.where(split, np.where(left, nodes + 1, roots + self.right[nodes]), nodes)
        return nodes

    @cached_property
    def _nodes(self) -> list[np.ndarray]:
        """The roots, right children and columns as `sum_votes` takes them: checked, and counted through the forest."""
        roots, split = np.cumsum(self.sizes) - self.sizes, self.right >= 0
        right, ends = self.right + roots.repeat(self.sizes), (roots + self.sizes).repeat(self.sizes)
        width = len(self.encoding.source) + len(self.coordinates)
        sound = (np.arange(len(right)) < right) & (right < ends) & (self.column >= 0) & (self.column < width)
        if not (self.sizes.all() and len(self.number) == len(right) and sound[split].all()):
            raise ValueError("the stored trees are damaged")
        return [array.astype(np.uint32) for array in (roots, right * split, self.column * split)]


def fit(sample: Sample, settings: Settings, rng: np.random.Generator) -> Fit:
    sized = settings.model_copy(update={"trees": settings.trees or TREES_PER_RUN})

    def forest(rows: np.ndarray) -> Forest:
        values, weights = sample.places.values[rows], sample.weights(rows)[rows]
        return grow(values, sample.presence[rows], weights, sample.layers, sized, rng.spawn(1)[0])

    return Fit([forest(rows) for rows in sample.training])


def grow(
    values: np.ndarray,
    presence: np.ndarray,
    weights: np.ndarray,
    layers: list[Layer],
    settings: Settings,
    rng: np.random.Generator,
) -> Forest:
    from sklearn import config_context
    from sklearn.tree import ExtraTreeRegressor

    encoding = learn_encoding(values, layers)
    coordinates = [column for column, source in enumerate(encoding.source) if layers[source].role == "coordinate"]
    x, present, absent = _inputs(encoding, coordinates, values), np.flatnonzero(presence), np.flatnonzero(~presence)
    presences, odds = min(len(present), MAX_PRESENCES), weights[present] / weights[present].sum()
    background = max(BACKGROUND_PER_PRESENCE * presences, MIN_BACKGROUND) if len(absent) else 0
    balance = np.repeat([background or 1, presences], [presences, background]).astype(float)
    learner = ExtraTreeRegressor(
        min_samples_leaf=settings.min_leaf,
        max_features=min(x.shape[1], max(MIN_TRIED, int(settings.layer_share * x.shape[1]))),
        random_state=np.random.RandomState(rng.integers(2**32)),
    )
    trees = []
    with config_context(skip_parameter_validation=True):
        for _ in range(settings.trees or TREES_ALONE):
            rows = np.r_[rng.choice(present, presences, p=odds), rng.choice(absent, background)]
            trees.append(learner.fit(x[rows], presence[rows].astype(float), balance, check_input=False).tree_)
    return Forest(
        encoding,
        coordinates,
        np.array([tree.node_count for tree in trees]),
        np.concatenate([tree.children_right for tree in trees]).astype(np.int16),
        np.concatenate([tree.feature for tree in trees]).astype(np.int16),
        np.concatenate([np.where(t.feature < 0, t.value.ravel(), t.threshold) for t in trees]).astype(np.float32),
    )


def _inputs(encoding: Encoding, coordinates: list[int], values: np.ndarray) -> np.ndarray:
    """With the coordinates' diagonals, so that borders need not run north-south or east-west."""
    x = encoding(values)
    if coordinates:
        east, north = x[:, coordinates].T
        x = np.column_stack([x, east + north, east - north])
    return np.ascontiguousarray(x)
