"""The ensemble for one species' rows of presence and background, with no project around them."""

from typing import Literal

import numpy as np
from pydantic import Field

from rangecast.layers.stack import Layer, Places
from rangecast.models import ensemble
from rangecast.models.community import Settings as CommunitySettings
from rangecast.models.contract import Model
from rangecast.models.dnn import Settings as DnnSettings
from rangecast.models.gp import Settings as GpSettings
from rangecast.models.maxent import Settings as MaxentSettings
from rangecast.models.registry import DEFAULT_MODELS, MODELS
from rangecast.models.training import assemble, train, train_jointly
from rangecast.models.trees import Settings as TreesSettings
from rangecast.sampling.background import Source
from rangecast.sampling.community import Community
from rangecast.sampling.folds import make_folds
from rangecast.sampling.sample import Sample
from rangecast.sampling.settings import FoldSettings

SPECIES = "species"


class Settings(ensemble.Settings):
    models: list[Literal["community", "dnn", "gp", "maxent", "trees"]] = Field(
        default=DEFAULT_MODELS,  # type: ignore[arg-type]
        min_length=1,
        description="The members, from `community`, `dnn`, `gp`, `maxent` and `trees`.",
    )
    runs: int = Field(
        default=FoldSettings().runs, description="Runs of each member; each leaves out another fold of the rows."
    )
    community: CommunitySettings = Field(default=CommunitySettings(), description="That config section, as a dict.")
    dnn: DnnSettings = Field(default=DnnSettings(), description="That config section, as a dict.")
    gp: GpSettings = Field(default=GpSettings(), description="That config section, as a dict.")
    maxent: MaxentSettings = Field(default=MaxentSettings(), description="That config section, as a dict.")
    trees: TreesSettings = Field(default=TreesSettings(), description="That config section, as a dict.")


def fit_ensemble(values: np.ndarray, presence: np.ndarray, layers: list[Layer], settings: Settings, seed: int) -> Model:
    if presence.sum() < 2:
        raise ValueError("the ensemble needs two presences or more, since each run leaves some out")
    sample = _sample(values, presence, layers, FoldSettings(runs=settings.runs), seed)
    members = [
        train_jointly(name, _community(sample), getattr(settings, name), seed)
        if MODELS[name].joint
        else train(name, sample, getattr(settings, name), seed)
        for name in dict.fromkeys(settings.models)
    ]
    return assemble(members, sample, settings)


def _sample(values: np.ndarray, presence: np.ndarray, layers: list[Layer], folds: FoldSettings, seed: int) -> Sample:
    """Each row is a place of its own. Without coordinates, the folds are dealt by row and no record is weighted."""
    order = np.argsort(~presence, kind="stable")
    places, present = Places(np.arange(len(order)), np.zeros((len(order), 2)), values[order]), presence[order]
    return Sample(
        species=SPECIES,
        layers=layers,
        places=places,
        source=np.where(present, Source.PRESENCE, Source.NEARBY),
        count=present.astype(int),
        reachable=np.ones(len(places), bool),
        fits=np.ones(len(places), bool),
        folds=make_folds(SPECIES, places[present], False, folds, seed),
        background="random",
        background_reason="given by the caller",
        weight_records=False,
    )


def _community(sample: Sample) -> Community:
    """The same rows as joint models take them."""
    records = np.flatnonzero(sample.presence)
    return Community(
        layers=sample.layers,
        geographic=False,
        species=[SPECIES],
        groups=[""],
        modelled=[SPECIES],
        folds={SPECIES: sample.folds},
        places=sample.places[records],
        record_species=np.zeros_like(records),
        record_place=records,
        record_count=sample.count[records],
        background=sample.places[~sample.presence],
        background_kind="random",
        weight_records=False,
    )
