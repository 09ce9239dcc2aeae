"""How far other species' records show where people looked, and so what the default background is made of."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from rangecast.base.sphere import to_space
from rangecast.sampling.community import MIN_SPECIES, Community
from rangecast.sampling.draws import Reach

# A small target group is eked out with this many records' worth of other places, at most so many from other groups.
BORROWED, BORROWED_FROM_OTHER_GROUPS = 250, 150
# Land beyond reach: a model that has seen only the species' own region makes absurd world maps.
FAR_SHARE = 0.3
MIN_NEARBY_ON_MAPS = 0.1
PATCHES, POINTS_PER_PATCH, MAX_RECORDS = 300, 20, 20_000


@dataclass
class Crowding:
    """How much likelier two records are to share a patch of land than two random points are."""

    between_species: float  # what species have in common: the unevenness of effort
    overall: float  # that, times the unevenness that the species' own niches add

    @property
    def trust(self) -> float:
        """From 0 to 1: a target group removes the first unevenness from a model, and puts the second into it."""
        if self.between_species <= 1:
            return 0
        effort, niches = np.log(self.between_species), max(np.log(self.overall / self.between_species), 0)
        return float(1 / (1 + ((niches + 0.2) / effort) ** 2))


@dataclass
class Mixture:
    """Shares of a background, which sum to 1."""

    group: float  # places within reach with a record of the target group
    other_groups: float  # those with records of other groups only
    nearby: float  # random places within reach
    far: float  # and beyond


def measure_crowding(community: Community, species: np.ndarray, rng: np.random.Generator) -> Crowding:
    """Count pairs of these species' records in patches of the land within their reach."""
    records = rng.permutation(np.flatnonzero(np.isin(community.record_species, species)))[:MAX_RECORDS]
    found, owner = np.unique(community.record_species[records], return_inverse=True)
    if len(community.species) < MIN_SPECIES or len(found) < 2:
        return Crowding(1, 1)
    xy, land = community.places.xy[community.record_place[records]], community.background.xy
    if community.geographic:
        xy, land = to_space(xy), to_space(land[Reach(xy, community.buffer_km).covers(land)])
    patches = min(PATCHES, len(land) // POINTS_PER_PATCH)
    if patches < 2:
        return Crowding(1, 1)

    centres = KDTree(rng.permutation(land)[:patches])
    area = np.bincount(centres.query(land)[1], minlength=patches).clip(min=1) / len(land)
    counts = np.zeros((patches, len(found)))
    np.add.at(counts, (centres.query(xy)[1], owner), 1)
    pooled, total = counts.sum(axis=1), len(records)
    return Crowding(
        float(((pooled**2 - (counts**2).sum(axis=1)) / area).sum() / (total**2 - (counts.sum(axis=0) ** 2).sum())),
        float((pooled * (pooled - 1) / area).sum() / (total * (total - 1))),
    )


def mix(crowding: Crowding, group_records: float, other_group_places: float, far_land: float) -> Mixture:
    """`group_records` counts the other species of the group within reach, once per species and place.

    `far_land` is the share of all land that lies beyond reach.
    """
    near = 1 - min(FAR_SHARE, far_land)
    trust = crowding.trust * (1 - MIN_NEARBY_ON_MAPS * (far_land > 0))
    recorded = np.array([group_records, min(other_group_places, BORROWED_FROM_OTHER_GROUPS)])
    group, other_groups = trust * recorded / (group_records + BORROWED)
    return Mixture(near * group, near * other_groups, near * (1 - group - other_groups), 1 - near)
