"""The one table that every model of a species is fitted to and scored on."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rangecast.layers.stack import Layer, Places, Role, Stack
from rangecast.records.presences import Presences
from rangecast.sampling.background import Background, PointKind
from rangecast.sampling.community import Community
from rangecast.sampling.folds import Folds
from rangecast.sampling.weights import record_weights


@dataclass
class Sample:
    species: str
    layers: list[Layer]
    places: Places  # presences first
    source: np.ndarray  # a `PointKind` per row
    count: np.ndarray  # records behind a presence row; 0 elsewhere
    reachable: np.ndarray
    in_training: np.ndarray  # the presences, and the background of the chosen kind
    folds: Folds
    background: str
    background_reason: str
    weight_records: bool = True

    @cached_property
    def presence(self) -> np.ndarray:
        return self.source == PointKind.PRESENCE

    @cached_property
    def absence(self) -> np.ndarray:
        """Background rows away from the species' own places: the pseudo-absences."""
        return ~np.isin(self.places.site, self.places.site[self.presence])

    @cached_property
    def labelled(self) -> np.ndarray:
        """The rows that a classifier can learn from: the presences, and the chosen background's pseudo-absences."""
        return self.in_training & (self.presence | self.absence)

    @cached_property
    def accessible(self) -> np.ndarray:
        """The presences, and the random draw from the accessible area."""
        return self.presence | (self.source == PointKind.NEARBY)

    @cached_property
    def held_out(self) -> np.ndarray:
        """Runs by rows."""
        return self.folds.held_out(self.places)

    @cached_property
    def training(self) -> np.ndarray:
        """Runs by rows: the presences and background that each run learns from."""
        return self.in_training & ~self.held_out

    def weights(self, rows: np.ndarray) -> np.ndarray:
        """How much each row counts in a fit to these rows: 1 for background, and least for crowded presences."""
        weights, present = np.ones(len(rows)), rows & self.presence
        if self.weight_records:
            weights[present] = record_weights(self.places.xy[present], self.folds.geographic)
        return weights


def extract(
    presences: Presences,
    background: Background,
    stack: Stack,
    community: Community | None,
    folds: Folds,
    roles: Collection[Role],
    weight_records: bool = True,
) -> Sample:
    site = np.r_[presences.places.site, background.site]
    places = replace(stack.places(site.clip(min=0)), site=site)
    if (brought := site < 0).any():  # records that came with their own values
        records = community.places if community else presences.places
        rows = np.searchsorted(records.site, site[brought])
        places.xy[brought], places.values[brought] = records.xy[rows], records.values[rows]
    columns = [
        column for column, layer in enumerate(stack.layers) if layer.role in roles and layer.serves(presences.species)
    ]
    everywhere = np.ones(len(presences.places), bool)
    return Sample(
        species=presences.species,
        layers=[stack.layers[column] for column in columns],
        places=Places(places.site, places.xy, places.values[:, columns]),
        source=np.r_[np.full(len(everywhere), PointKind.PRESENCE, np.int8), background.source],
        count=np.r_[presences.count, np.zeros(len(background.site), int)],
        reachable=np.r_[everywhere, background.reachable],
        in_training=np.r_[everywhere, background.in_training],
        folds=folds,
        background=background.kind,
        background_reason=background.reason,
        weight_records=weight_records,
    )
