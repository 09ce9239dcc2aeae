"""How well the models name the species of records that they have not seen."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from rangecast.base.sphere import arc_km, to_space
from rangecast.layers.stack import Layer, Places, columns_of
from rangecast.models.contract import Model
from rangecast.recommendation.intercepts import fit_intercepts, log_sum_exp
from rangecast.recommendation.pool import Pool, draw_pool
from rangecast.records.presences import Presences
from rangecast.sampling.folds import Folds

BASELINE = "most frequent"
BANDS = ["nearest quarter", "second quarter", "third quarter", "farthest quarter"]


@dataclass
class Trial:
    """The pool's records as each species' runs see them."""

    pool: Pool
    held_out: np.ndarray  # runs by records by species
    log_intensity: dict[str, np.ndarray]  # likewise, for each model
    training_size: np.ndarray  # runs by species
    distance: np.ndarray  # to the species' nearest training record; NaN for a record that no run holds out

    @property
    def tested(self) -> np.ndarray:
        return np.isfinite(self.distance)

    def unseen(self, by_run: np.ndarray) -> np.ndarray:
        """Records by species: each species answers with the run that holds the place out."""
        run = self.held_out.argmax(axis=0)[None]
        return np.take_along_axis(np.broadcast_to(by_run, self.held_out.shape), run, axis=0)[0]

    def log_chances(self, model: str) -> np.ndarray:
        """Records by species, up to a constant for each record."""
        intercepts = []
        for log_intensity, held_out in zip(self.log_intensity[model], self.held_out):
            seen = ~held_out[np.arange(len(held_out)), self.pool.species]
            allowed = np.where(held_out[seen], -np.inf, log_intensity[seen].astype(float))
            own = fit_intercepts(allowed, self.pool.species[seen], self.pool.weight[seen])
            # A run's intercepts are free to shift together. Runs are mixed here, so all get the same total intensity.
            intercepts.append(own - log_sum_exp(log_intensity + own).mean())
        return self.unseen(self.log_intensity[model]) + self.unseen(np.array(intercepts)[:, None])


def hold_trial(models: Iterable[Model], records: Sequence[Presences], layers: list[Layer]) -> Trial:
    """The models come in the order of `records`, whose columns are `layers`."""
    pool = draw_pool(records)
    held_out, sizes, distances = [], [], []
    answers: dict[str, list[np.ndarray]] = {}
    for number, (model, presences) in enumerate(zip(models, records, strict=True)):
        values = pool.places.values[:, columns_of(model.layers, layers)]
        for name, fit in ({model.name: model.fit} | model.members).items():
            answers.setdefault(name, []).append(np.array([run.log_intensity(values) for run in fit.runs], np.float32))
        held_out.append(model.folds.held_out(pool.places))
        sizes.append((~model.folds.held_out(presences.places)).sum(axis=1))
        distances.append(_distances(pool.places[pool.species == number], presences.places, model.folds))
    stacked = {name: np.stack(answers.pop(name), axis=-1) for name in list(answers)}
    return Trial(pool, np.stack(held_out, axis=-1), stacked, np.column_stack(sizes), np.concatenate(distances))


def score(trial: Trial, top: int) -> pl.DataFrame:
    """A row per model and band of distance from the training records."""
    tested = trial.tested
    species, weight, distance = trial.pool.species[tested], trial.pool.weight[tested], trial.distance[tested]
    edges = np.quantile(distance, [0.25, 0.5, 0.75], weights=weight, method="inverted_cdf")
    band = np.searchsorted(edges, distance)
    bands = {"all": band >= 0} | {BANDS[number]: band == number for number in np.unique(band)}
    rows = []
    for name in [*trial.log_intensity, BASELINE]:
        merit = trial.unseen(trial.training_size[:, None]) if name == BASELINE else trial.log_chances(name)
        in_top, reciprocal = rank_scores(merit[tested], species, top)
        rows += [
            {
                "model": name,
                "distance": label,
                "distance_from": distance[inside].min(),
                "distance_to": distance[inside].max(),
                "records": inside.sum(),
                "top": top,
                "top_accuracy": np.average(in_top[inside], weights=weight[inside]),
                "mean_reciprocal_rank": np.average(reciprocal[inside], weights=weight[inside]),
            }
            for label, inside in bands.items()
        ]
    return pl.DataFrame(rows)


def rank_scores(merit: np.ndarray, truth: np.ndarray, top: int) -> tuple[np.ndarray, np.ndarray]:
    """Whether each row's true column is among its `top` highest, and 1 / its rank, averaged over the order of ties."""
    own = merit[np.arange(len(truth)), truth, None]
    above, tied = (merit > own).sum(axis=1), (merit == own).sum(axis=1)
    harmonic = np.r_[0, np.cumsum(1 / np.arange(1, merit.shape[1] + 1))]
    return ((top - above) / tied).clip(0, 1), (harmonic[above + tied] - harmonic[above]) / tied


def _distances(places: Places, presences: Places, folds: Folds) -> np.ndarray:
    points, known = (to_space(p.xy) if folds.geographic else p.xy for p in (places, presences))
    distance = np.full(len(places), np.nan)
    for asked, hidden in zip(folds.held_out(places), folds.held_out(presences)):
        distance[asked] = KDTree(known[~hidden]).query(points[asked])[0]
    return arc_km(distance) if folds.geographic else distance
