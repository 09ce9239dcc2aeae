"""One neural network for all species, with shared hidden layers and an output per species."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from rangecast.base.section import Section
from rangecast.layers.encoding import Encoding, learn_encoding
from rangecast.models.contract import Fit
from rangecast.models.dnn import Network, split_runs, stack_runs
from rangecast.networks import dense
from rangecast.sampling.community import Community
from rangecast.sampling.contrast import Run, draw, runs_of

# Presences per step, each with a background place of the same species.
BATCH = 128
STEPS_PER_SPECIES, STEPS_PER_RECORD, MIN_STEPS, MAX_STEPS = 25, 0.1, 1000, 20_000
# A species' share of the batches is its records to this power, so that the commonest do not drown the others.
WEIGHT_POWER = 0.5
# With fewer records than this, a still stronger penalty would switch the whole network off.
MIN_RECORDS_IN_PENALTY = 3000
SCALING_ROWS = 20_000


class Settings(Section):
    widths: list[Annotated[int, Field(ge=1, le=4096)]] = Field(
        default=[64, 64], min_length=1, description="Units in each shared hidden layer."
    )
    activation: dense.Activation = Field(default="relu", description="The hidden layers' activation.")
    optimiser: dense.Optimiser = Field(default="adam", description="The optimiser.")
    learning_rate: float = Field(default=1e-3, gt=0, description="The optimiser's step size.")
    penalty: float = Field(
        default=4, ge=0, description="Penalty on the sum of squared weights, before it is divided by the records."
    )
    steps: int | None = Field(
        default=None,
        ge=1,
        le=5 * MAX_STEPS,
        description="Training steps; by default more with more species and records.",
    )


@dataclass
class CommunityNetworks:
    species: list[str]
    runs: list[Network]  # with an output per species

    def for_species(self, species: str) -> Fit:
        output = [self.species.index(species)]
        return Fit(
            [
                Network(
                    run.encoding, [*run.parameters[:-2], *(a[:, output] for a in run.parameters[-2:])], run.activation
                )
                for run in self.runs
            ]
        )


@dataclass
class Lessons:
    """One run's batches."""

    encoding: Encoding
    x: np.ndarray  # the encoded places that the batches use
    rows: np.ndarray  # steps by rows of `x`: first the presences, then their background places
    outputs: np.ndarray  # steps by the species of each presence
    penalty: float


def fit_jointly(community: Community, settings: Settings, rng: np.random.Generator) -> CommunityNetworks:
    return train_for([name for name in community.species if name in community.folds], community, settings, rng)


def train_for(
    species: list[str], community: Community, settings: Settings, rng: np.random.Generator
) -> CommunityNetworks:
    from rangecast.networks.shared import train_shared

    numbers = [community.species.index(name) for name in species]
    records = np.isin(community.record_species, numbers).sum()
    usual = np.clip(STEPS_PER_SPECIES * len(species) + STEPS_PER_RECORD * records, MIN_STEPS, MAX_STEPS)
    steps = settings.steps or int(usual)
    lessons, starts = [], []
    for number, own_rng in enumerate(rng.spawn(runs_of(community))):
        lessons.append(_prepare(Run(community, number, own_rng), numbers, steps, settings, own_rng))
        widths = [lessons[-1].x.shape[1], *settings.widths, len(species)]
        starts.append([array[0] for array in dense.initial_parameters(widths, 1, own_rng)])

    encodings, penalties = [run.encoding for run in lessons], np.array([run.penalty for run in lessons], np.float32)
    trained = train_shared(
        stack_runs(starts),
        *_stack(lessons),
        penalties,
        **settings.model_dump(include={"activation", "optimiser", "learning_rate"}),
    )
    return CommunityNetworks(species, split_runs(trained, encodings, settings.activation))


def _stack(lessons: list[Lessons]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """All runs' `x`, `rows` and `outputs`. The list is emptied on the way, since they are most of the job's memory."""
    offsets = np.cumsum([0, *(len(run.x) for run in lessons)], dtype=np.int32)
    x = np.zeros((offsets[-1], max(run.x.shape[1] for run in lessons)), np.float32)
    rows, outputs = (np.empty((len(lessons[0].rows), len(lessons), size), np.int32) for size in (2 * BATCH, BATCH))
    for number, offset in enumerate(offsets[:-1]):
        run = lessons.pop(0)
        x[offset : offset + len(run.x), : run.x.shape[1]] = run.x
        rows[:, number], outputs[:, number] = run.rows + offset, run.outputs
    return x, rows, outputs


def _prepare(run: Run, species: list[int], steps: int, settings: Settings, rng: np.random.Generator) -> Lessons:
    records = np.array([len(run.presences(number)) for number in species])
    counts = rng.multinomial(steps * BATCH, records**WEIGHT_POWER / (records**WEIGHT_POWER).sum())
    pairs = [np.array(draw(run.contrast(s), run, count, rng), np.int32) for s, count in zip(species, counts)]
    order = rng.permutation(steps * BATCH)
    rows = np.concatenate(pairs, axis=1)[:, order]
    encoding = learn_encoding(run.places.values[rows[:, :SCALING_ROWS].ravel()], run.seen.layers)
    used = np.zeros(len(run.places), bool)
    used[rows] = True
    position = np.cumsum(used, dtype=np.int32) - 1
    return Lessons(
        encoding,
        encoding(run.places.values[used]),
        np.hstack([position[half].reshape(steps, BATCH) for half in rows]),
        np.repeat(np.arange(len(counts), dtype=np.int32), counts)[order].reshape(steps, BATCH),
        settings.penalty / max(records.sum(), MIN_RECORDS_IN_PENALTY),
    )
