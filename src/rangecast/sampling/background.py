"""The places that a species' presences are compared with."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from rangecast.base.seeds import generator
from rangecast.layers.stack import Stack
from rangecast.records.presences import Presences
from rangecast.sampling.community import Community
from rangecast.sampling.draws import Reach, draw_cells
from rangecast.sampling.effort import Crowding, Mixture, measure_crowding, mix
from rangecast.sampling.quadrature import draw_quadrature
from rangecast.sampling.settings import BackgroundKind, PseudoAbsences
from rangecast.sampling.weights import draw_by_weight

# No more of the recorded places than this are tested for being within reach.
MAX_CANDIDATES = 200_000


class PointKind(IntEnum):
    PRESENCE = 0
    NEARBY = 1  # at random within reach; in a predictor table, all of which counts as within reach, the only draw
    ANYWHERE = 2  # at random from all land
    TARGET_GROUP = 3  # where any species of the group was recorded
    OTHER_GROUPS = 4  # where only species of other groups were


@dataclass
class Background:
    kind: str
    reason: str
    site: np.ndarray  # a recorded place may be listed several times, which is its weight
    source: np.ndarray
    reachable: np.ndarray
    in_training: (
        np.ndarray
    )  # true for the rows of `kind`; the others are there to score models in the same way for any kind


def draw_background(
    presences: Presences,
    stack: Stack,
    community: Community | None,
    kind: BackgroundKind,
    settings: PseudoAbsences,
    seed: int,
) -> Background:
    rng = generator(seed, presences.species, "background")
    own = np.unique(presences.places.site)
    count = max(settings.count, len(own))
    reach = Reach(presences.places.xy, settings.buffer_km) if stack.grid else None

    def within_reach(xy: np.ndarray) -> np.ndarray:
        return reach.covers(xy) if reach else np.ones(len(xy), bool)

    drawn = {PointKind.NEARBY: draw_cells(stack, count, rng, own, reach)}
    if reach and settings.per_square:
        drawn[PointKind.ANYWHERE] = draw_quadrature(stack, settings.per_square, settings.square_km, rng)
    elif reach:
        drawn[PointKind.ANYWHERE] = draw_cells(stack, count, rng, own)
    reachable = [within_reach(stack.take("xy", sites)) for sites in drawn.values()]
    far_land = float(np.mean(~reachable[-1]))

    recorded: dict[PointKind, np.ndarray] = {}
    mixture, evidence = mix(Crowding(1, 1), 0, 0, far_land), "there are no other species"
    if community and kind == "auto":
        candidates = rng.permutation(len(community.places))[:MAX_CANDIDATES]
        near = candidates[within_reach(community.places.xy[candidates])]
        recorded, mixture, evidence = _weigh_evidence(presences, community, near, far_land, rng)
    elif community and kind == "target_group":
        rows = community.places_of(community.members(presences.group))
        most = len(rows) if settings.per_square else count + len(own)
        recorded = {PointKind.TARGET_GROUP: np.sort(rng.permutation(rows)[:most])}

    if community and recorded:
        group = recorded[PointKind.TARGET_GROUP]
        if ((weights := community.weights_of(community.places.xy[group])) != 1).any():
            recorded[PointKind.TARGET_GROUP] = group[draw_by_weight(weights, len(group), rng)]

    total = min(count, len(drawn[PointKind.NEARBY]) / mixture.nearby)
    if kind == "auto" and recorded:
        # Repeats weight a small group, so that the random parts beside it need not be small too.
        group = recorded[PointKind.TARGET_GROUP]
        if 0 < len(group) <= total * mixture.group:
            group = np.tile(group, int(total * mixture.group / len(group)))
            total = len(group) / mixture.group
        borrowed = np.resize(recorded[PointKind.OTHER_GROUPS], round(total * mixture.other_groups))
        recorded = {PointKind.TARGET_GROUP: group[:count], PointKind.OTHER_GROUPS: borrowed}
    if community:
        drawn |= {source: community.places.site[rows] for source, rows in recorded.items()}
        reachable += [within_reach(community.places.xy[rows]) for rows in recorded.values()]

    site = np.concatenate(list(drawn.values()))
    source = np.repeat(list(drawn), [len(sites) for sites in drawn.values()]).astype(np.int8)
    nearby, visited = source == PointKind.NEARBY, source == PointKind.TARGET_GROUP

    def background(name: str, reason: str, in_training: np.ndarray) -> Background:
        return Background(name, reason, site, source, np.concatenate(reachable), in_training)

    if kind not in ("auto", "mixed"):
        random = source == PointKind.ANYWHERE if reach else nearby
        in_training = {"random": random, "buffer": nearby, "target_group": visited}[kind]
        if (in_training & ~np.isin(site, own)).any():
            return background(kind, "set in the config", in_training)
        return background("random", f"the {kind} background has no place without this species", random)

    far, in_training = (source == PointKind.ANYWHERE) & ~np.concatenate(reachable), source == PointKind.OTHER_GROUPS
    for pool, share in ((nearby, mixture.nearby), (far, mixture.far), (visited, mixture.group)):
        in_training[rng.permutation(np.flatnonzero(pool))[: round(total * share)]] = True
    if kind == "mixed":
        return background(kind, "set in the config", in_training)
    corrected = (mixture.group + mixture.other_groups) / (1 - mixture.far)
    outcome = "all of the background is random and corrects no sampling bias"
    if corrected:
        outcome = f"{corrected:.0%} of the background within reach is recorded places"
    reason = f"{evidence}, so {outcome}"
    return background("target_group" if corrected > 0.5 else "random", reason, in_training)


def _weigh_evidence(
    presences: Presences, community: Community, near: np.ndarray, far_land: float, rng: np.random.Generator
) -> tuple[dict[PointKind, np.ndarray], Mixture, str]:
    """The rows `near` of the community's places by kind, the default background's shares, and the grounds for them."""
    members = community.target_group(presences.group)
    others = members[members != community.species.index(presences.species)]
    crowding = measure_crowding(community, others, rng)
    in_group = community.records_at(members)[near] > 0
    thinning = max(1, len(community.places) / MAX_CANDIDATES)
    records = thinning * community.records_at(others)[near].sum()
    evidence = f"the records hold too few other species ({len(others)}) to show where people looked"
    if crowding != Crowding(1, 1):
        evidence = (
            f"{len(others)} other species have {records:,.0f} records within reach, and different species' records lie "
            f"together {crowding.between_species:.1f} times as often as random points ({crowding.overall:.1f} for any "
            "two records)"
        )
    rows = {PointKind.TARGET_GROUP: near[in_group], PointKind.OTHER_GROUPS: near[~in_group]}
    return rows, mix(crowding, records, thinning * (~in_group).sum(), far_land), evidence
