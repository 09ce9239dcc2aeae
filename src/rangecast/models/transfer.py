"""A neural network per species, fine-tuned from one that was trained on other species."""

import logging
from dataclasses import replace

import numpy as np
from pydantic import Field

from rangecast.base.errors import InputError
from rangecast.base.section import Section
from rangecast.layers.encoding import Encoding
from rangecast.layers.stack import Layer, columns_of
from rangecast.models import community, dnn
from rangecast.models.contract import Fit, Model
from rangecast.models.training import Member, OnColumns
from rangecast.networks import dense
from rangecast.sampling.community import Community
from rangecast.sampling.sample import Sample

logger = logging.getLogger(__name__)

# A layer whose values here lie this many of the donor's standard deviations from its mean is in other units.
IMPLAUSIBLE = 10


class Settings(Section):
    source: str = Field(
        default="community",
        description="`community`, `relative` (the best recorded species of the genus), or a network from another "
        "project: its `results/models/community.npz`, or a species' `model.npz` with `dnn` in it.",
    )
    learning_rate: float = Field(default=1e-3, gt=0, description="The step size of fine-tuning.")
    epochs: int = Field(
        default=20, ge=1, le=10_000, description="Passes over the presences, with as many pseudo-absences."
    )
    min_steps: int = Field(
        default=300, ge=0, le=100_000, description="A rare species gets more epochs, to reach this many steps."
    )
    dropout: float = Field(default=0.5, ge=0, lt=1, description="Dropout after each hidden layer.")


def fit(sample: Sample, settings: Settings, rng: np.random.Generator, donor: object) -> Fit:
    if isinstance(donor, Community):
        starts = _from_relative(donor, sample, rng)
    elif settings.source == "community" and isinstance(donor, Member):
        starts = _networks(donor.fit.for_species(sample.species))  # type: ignore[union-attr]
    else:
        starts = _from_another_project(donor, sample, settings.source, rng)
    tuning = dnn.Settings(
        widths=[bias.shape[-1] for bias in starts[0].parameters[1:-2:2]],
        activation=starts[0].activation,
        dropout=[settings.dropout],
        **settings.model_dump(include={"learning_rate", "epochs", "min_steps"}),
    )
    encodings, parameters = [start.encoding for start in starts], [start.parameters for start in starts]
    return Fit(dnn.train_networks(*dnn.labelled_rows(sample), encodings, tuning, rng, parameters))


def relative_of(species: str, records: Community) -> str:
    """The best recorded other species of the genus; failing that of the group, or of all."""
    group = records.groups[records.species.index(species)]
    counts = np.bincount(records.record_species, minlength=len(records.species))
    ranked = [
        (name != species, name.split()[0] == species.split()[0], own_group == group, count, name)
        for name, own_group, count in zip(records.species, records.groups, counts)
        if name in records.folds
    ]
    return max(ranked)[-1]


def _from_relative(records: Community, sample: Sample, rng: np.random.Generator) -> list[dnn.Network]:
    """Trained afresh for each run: the relative's own model has this species' held-out places in its background."""
    relative = relative_of(sample.species, records)
    logger.info("Starting from %s", relative)
    networks = community.train_for([relative], records.on_layers(sample.layers), community.Settings(), rng)
    for run in networks.runs:  # its output would say that the species lives where the relative does
        run.parameters[-2:] = [np.zeros_like(array) for array in run.parameters[-2:]]
    return [_widen(run, sample, rows) for run, rows in zip(networks.runs, sample.training)]


def _from_another_project(donor: object, sample: Sample, path: str, rng: np.random.Generator) -> list[dnn.Network]:
    if isinstance(donor, Member) and isinstance(donor.fit, community.CommunityNetworks):
        layers, known = donor.layers, donor.fit.species
        networks = [
            replace(run, parameters=[*run.parameters[:-2], *(a.mean(-1, keepdims=True) for a in run.parameters[-2:])])
            for run in donor.fit.runs
        ]
    elif isinstance(donor, Model) and "dnn" in donor.members:
        first, known = donor.members["dnn"].runs[0], [donor.species]
        layers = [donor.layers[column] for column in first.columns] if isinstance(first, OnColumns) else donor.layers
        networks = _networks(donor.members["dnn"])
    else:
        raise InputError(f"{path}: holds neither a community network nor a species' model with `dnn` in it")

    starts = []
    for run, rows in enumerate(sample.training):
        start = _on_layers(networks[run % len(networks)], layers, sample, path)
        if sample.species in known:
            widths = [len(start.parameters[0]), *(bias.shape[-1] for bias in start.parameters[1::2])]
            start = replace(start, parameters=[array[0] for array in dense.initial_parameters(widths, 1, rng)])
        starts.append(_widen(start, sample, rows))
    if sample.species in known:
        logger.warning("%s may have seen the test records of %s, which so starts afresh", path, sample.species)
    return starts


def _networks(fit: Fit) -> list[dnn.Network]:
    runs = [run.inner if isinstance(run, OnColumns) else run for run in fit.runs]
    return [run for run in runs if isinstance(run, dnn.Network)]


def _on_layers(network: dnn.Network, layers: list[Layer], sample: Sample, path: str) -> dnn.Network:
    """The network on this project's columns, without another region's coordinates or neighbours."""
    ours = {(layer.name, layer.categorical) for layer in sample.layers}
    kept = np.array([layers[source].role == "environment" for source in network.encoding.source])
    needed = [layers[source] for source in network.encoding.source[kept]]
    if missing := sorted({layer.name for layer in needed if (layer.name, layer.categorical) not in ours}):
        raise InputError(f"{path}: this network needs layers that the project lacks: {', '.join(missing)}")
    encoding = Encoding(**{name: array[kept] for name, array in vars(network.encoding).items()})
    encoding.source = np.array(columns_of(needed, sample.layers))
    typical = np.median(sample.places.values[~sample.presence][:, encoding.source], axis=0)
    if (odd := (np.abs(typical - encoding.mean) > IMPLAUSIBLE * encoding.scale) & np.isnan(encoding.code)).any():
        raise InputError(
            f"{path}: its layer {needed[odd.argmax()].name} seems to be in other units than this project's"
        )
    return dnn.Network(encoding, [network.parameters[0][kept], *network.parameters[1:]], network.activation)


def _widen(network: dnn.Network, sample: Sample, training: np.ndarray) -> dnn.Network:
    """Clamp to this species' training range instead of the donor's."""
    values = sample.places.values[training][:, network.encoding.source]
    return replace(network, encoding=replace(network.encoding, low=values.min(axis=0), high=values.max(axis=0)))
