"""All species' records together: the target group, and what joint models are fitted to."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np

from rangecast.base.seeds import generator
from rangecast.layers.stack import Layer, Places, Stack, columns_of
from rangecast.records.presences import Presences
from rangecast.sampling.draws import draw_cells
from rangecast.sampling.folds import Folds, make_folds
from rangecast.sampling.quadrature import draw_quadrature
from rangecast.sampling.settings import BackgroundKind, FoldSettings, PseudoAbsences
from rangecast.sampling.weights import record_weights

# On a map, a species has only a small part of the shared random background within its reach.
DRAWS_ON_MAPS = 3
# The records of fewer species show their niches, whatever the effort.
MIN_SPECIES = 5
# Joint models learn from this many of the best recorded species whether they are asked for or not, so that a
# species' results do not depend on the config's list.
ALWAYS_LEARNT = 200


@dataclass
class Community:
    layers: list[Layer]
    geographic: bool
    species: list[str]  # every species with a kept record, modelled or not
    groups: list[str]  # one per species
    modelled: list[str]
    folds: dict[str, Folds]  # of the species that joint models learn from, which include the modelled
    places: Places  # the distinct places with a record, sorted by site
    record_species: np.ndarray  # these three are a sparse table of counts, sorted by species
    record_place: np.ndarray
    record_count: np.ndarray
    background: Places  # drawn at random, by area, from the whole stack
    background_kind: BackgroundKind = "auto"
    buffer_km: float = PseudoAbsences().buffer_km
    weight_records: bool = True

    def members(self, group: str) -> np.ndarray:
        return np.flatnonzero([own == group for own in self.groups])

    def target_group(self, group: str) -> np.ndarray:
        """The species of a group, or all of them if the group is too small to stand alone."""
        members = self.members(group)
        return members if len(members) >= MIN_SPECIES else np.arange(len(self.species))

    def places_of(self, species: np.ndarray) -> np.ndarray:
        """The rows of `places` at which any of these species (by number) was recorded."""
        return np.unique(self.record_place[np.isin(self.record_species, species)])

    def records_at(self, species: np.ndarray) -> np.ndarray:
        """How many of these species were recorded at each of the `places`."""
        return np.bincount(self.record_place[np.isin(self.record_species, species)], minlength=len(self.places))

    def weights_of(self, xy: np.ndarray) -> np.ndarray:
        """For a species' records, or for the recorded places that they are compared with.

        Both are evened out alike. Otherwise a crowded district would be corrected twice, and come out as unsuitable.
        """
        return record_weights(xy, self.geographic) if self.weight_records else np.ones(len(xy))

    def recorded_beside(self, species: str) -> np.ndarray:
        """The coordinates at which the other species of this one's target group were recorded."""
        if len(self.species) < MIN_SPECIES:
            return np.empty((0, 2))
        number = self.species.index(species)
        members = self.target_group(self.groups[number])
        return self.places.xy[self.places_of(members[members != number])]

    def records_of(self, species: int) -> slice:
        return slice(*np.searchsorted(self.record_species, [species, species + 1]))

    def on_layers(self, layers: list[Layer]) -> "Community":
        columns = columns_of(layers, self.layers)
        places, background = (replace(p, values=p.values[:, columns]) for p in (self.places, self.background))
        return replace(self, layers=layers, places=places, background=background)

    def seen_in(self, run: int) -> "Community":
        """Without the records that this run holds out, and without the places known only from them."""
        kept = np.ones(len(self.record_place), bool)
        for number, species in enumerate(self.species):
            if species in self.folds:
                records = self.records_of(number)
                kept[records] = ~self.folds[species].held_out(self.places[self.record_place[records]])[run]
        return self.with_records(kept)

    def with_records(self, kept: np.ndarray) -> "Community":
        """Only these records, and only their places."""
        rows, place = np.unique(self.record_place[kept], return_inverse=True)
        return replace(
            self,
            places=self.places[rows],
            record_species=self.record_species[kept],
            record_place=place,
            record_count=self.record_count[kept],
        )


def gather(
    records: Iterable[Presences],
    modelled: Collection[str],
    stack: Stack,
    settings: PseudoAbsences,
    folds: FoldSettings,
    seed: int,
    kind: BackgroundKind = "auto",
    weight_records: bool = True,
    min_records: int = 10,
) -> Community:
    ordered = sorted(records, key=lambda presences: presences.species)
    geographic = stack.grid is not None
    places = Places.join([presences.places for presences in ordered])
    _, first, place = np.unique(places.site, return_index=True, return_inverse=True)
    species = np.repeat(np.arange(len(ordered)), [len(presences.places) for presences in ordered])
    pairs, pair = np.unique(species * len(first) + place, return_inverse=True)
    rng = generator(seed, "community background")
    if geographic and settings.per_square:
        background = draw_quadrature(stack, settings.per_square, settings.square_km, rng)
    else:
        background = draw_cells(stack, settings.count * (DRAWS_ON_MAPS if geographic else 1), rng)
    enough = [p for p in ordered if len(p.places) >= min_records and np.ptp(p.places.site)]
    learnt = {*modelled, *(p.species for p in sorted(enough, key=lambda p: -len(p.places))[:ALWAYS_LEARNT])}
    return Community(
        layers=stack.layers,
        geographic=geographic,
        species=[presences.species for presences in ordered],
        groups=[presences.group for presences in ordered],
        modelled=[p.species for p in ordered if p.species in modelled],
        folds={
            p.species: make_folds(p.species, p.places, geographic, folds, seed) for p in ordered if p.species in learnt
        },
        places=places[first],
        record_species=(pairs // len(first)).astype(np.int32),
        record_place=(pairs % len(first)).astype(np.int32),
        record_count=np.bincount(pair, np.concatenate([presences.count for presences in ordered])).astype(np.int32),
        background=stack.places(background),
        background_kind=kind,
        buffer_km=settings.buffer_km,
        weight_records=weight_records,
    )
