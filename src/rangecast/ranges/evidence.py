"""What each of a species' records says about its range, and which of them may be strays."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from rangecast.base.sphere import to_space
from rangecast.evaluation.evaluate import held_out_predictions
from rangecast.models.contract import Fit
from rangecast.models.ensemble import log_intensity_of
from rangecast.ranges.coverage import measure_coverage
from rangecast.sampling.sample import Sample
from rangecast.sampling.weights import weighted_quantile

# The log-intensity at a typical record. Every model's scale is moved to have it, so the constants suit all of them.
TYPICAL = 0.3
# The log-odds that a record is no stray: a start, less its isolation, plus this slope times its log-intensity.
TRUST, TRUST_SLOPE = 6.5, 3


@dataclass
class Evidence:
    """A value for each cell with a record."""

    xy: np.ndarray
    link: np.ndarray  # the final model's log-intensity,
    held_out_link: np.ndarray  # that of the runs which never saw the record (NaN if all did),
    variant_links: np.ndarray  # and that of each run's members: runs, members, records
    held_out: np.ndarray  # runs by records
    gap_km: np.ndarray  # from the record's site to the nearest other
    isolation: np.ndarray  # 0 where the neighbours are as far as if all records lay at random within reach
    weights: np.ndarray  # low in a crowd, and for a likely stray; they sum to 1
    districts: float  # how many separate neighbourhoods the records of a population fill
    shift: float  # what brings the log-intensity at the median record to `TYPICAL`

    @property
    def typical_gap_km(self) -> float:
        return float(self.weights @ self.gap_km)


def weigh_evidence(fit: Fit, sample: Sample, reach_km2: float) -> Evidence:
    """`reach_km2` is the area over which strays could be scattered."""
    places, held_out = sample.places[sample.presence], sample.held_out[:, sample.presence]
    link, variant_links = map(log_intensity_of, fit.with_variants(places.values))
    unseen = np.where(held_out, log_intensity_of(held_out_predictions(fit, sample)[:, sample.presence]), 0)
    held_out_link = unseen.sum(axis=0) / np.where(held_out.any(axis=0), held_out.sum(axis=0), np.nan)

    points, neighbours = to_space(places.xy), min(2, len(places) - 1)
    spacing_km = KDTree(points).query(points, [1 + neighbours])[0][:, 0]
    isolation = np.log(len(places) * np.pi * spacing_km**2 / neighbours / reach_km2)
    weights = sample.weights(sample.presence)[sample.presence]
    shift = TYPICAL - float(weighted_quantile(link, weights, 0.5))
    weights *= expit(TRUST - isolation + TRUST_SLOPE * (link + shift).clip(-6, 1))
    weights /= weights.sum()
    gap_km, districts = measure_coverage(places.xy, weights)
    return Evidence(
        places.xy,
        link,
        held_out_link,
        variant_links,
        held_out,
        gap_km,
        isolation,
        weights,
        float(weights @ districts),
        shift,
    )
