"""The rules that look at one species' records together."""

import hashlib
from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np

from rangecast.base.pieces import parallel_map, slices
from rangecast.layers.locate import locate
from rangecast.layers.stack import Stack
from rangecast.records.axes import seem_swapped
from rangecast.records.centroids import at_centroid
from rangecast.records.observations import Observations
from rangecast.records.outliers import AT_HOME_PLACES, at_home, far_outliers
from rangecast.records.rules import KEPT, drop
from rangecast.records.thinning import cell_order, thin

LOCATED_AT_ONCE = 2**17


@dataclass
class Judged:
    records: Observations  # sorted by site
    site: np.ndarray
    count: np.ndarray  # of the kept records only


def judge_with_values(records: Observations) -> Judged:
    """Records that bring their predictor values all stay. Their site is a negative number that follows from those."""
    rows = np.column_stack([records.xy, records.values]) + 0.0  # which makes -0 into 0
    digests = b"".join(hashlib.blake2b(row.tobytes(), digest_size=8).digest() for row in rows)
    site = np.frombuffer(digests, "<i8") | np.iinfo(np.int64).min
    order = np.lexsort((records.fingerprint, records.fate, site))
    return Judged(records[order], site[order], np.ones(np.count_nonzero(records.fate == KEPT), int))


def sites_of(records: Observations, stack: Stack) -> np.ndarray:
    """The stack's row of each record that is still kept, or -1. Many species at once cost little more than one."""

    def sites(part: slice) -> np.ndarray:
        site, rows = np.full(part.stop - part.start, -1), np.flatnonzero(records.fate[part] == KEPT)
        site[rows] = locate(stack, records.xy[part].take(rows, axis=0))
        return site

    return np.concatenate([*parallel_map(sites, slices(len(records.fate), LOCATED_AT_ONCE))])


def judge_on_grid(
    records: Observations,
    site: np.ndarray,
    stack: Stack,
    in_range: Callable[[np.ndarray], np.ndarray] | None,
    outlier_km: float,
    unused: Collection[str],
) -> Judged:
    fate = records.fate
    site = np.where(fate == KEPT, site, -1)
    rows = np.flatnonzero(fate == KEPT)
    if len(rows):
        xy = records.xy.take(rows, axis=0)
        off_layers = site[rows] < 0
        drop(fate, rows[off_layers], "off_layers")
        if "centroid" not in unused:
            drop(fate, rows[at_centroid(xy)], "centroid")
        if "swapped_axes" not in unused and off_layers.mean() > 0.5 and seem_swapped(xy, stack):
            drop(fate, rows, "swapped_axes")
        if in_range:  # a range map knows better than the outlier rule
            drop(fate, rows[~in_range(xy)], "outside_range")
        elif "outlier" not in unused:
            left = fate[rows] == KEPT
            drop(fate, rows[left][_outliers(xy.compress(left, axis=0), site[rows[left]], stack, outlier_km)], "outlier")
    order = cell_order(records.xy, site, fate, stack.size, records.fingerprint)
    records, site = records[order], site[order]
    return Judged(records, site, thin(records.xy, site, records.fate, "duplicate" not in unused))


def _outliers(xy: np.ndarray, site: np.ndarray, stack: Stack, gap_km: float) -> np.ndarray:
    far = far_outliers(xy, gap_km)
    if far.sum() >= AT_HOME_PLACES:
        values, usual = stack.take("values", site[far]), stack.take("values", np.unique(site[~far]))
        far[far] = ~at_home(xy[far], values, usual, gap_km)
    return far
