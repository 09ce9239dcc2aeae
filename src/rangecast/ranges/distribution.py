"""The chance that a cell is in today's range: that it is habitat, times that the species has reached it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from rangecast.layers.stack import Stack
from rangecast.models.contract import Fit
from rangecast.models.ensemble import cloglog, log_intensity_of
from rangecast.ranges.evidence import Evidence, weigh_evidence
from rangecast.ranges.geography import Geography, trace_geography
from rangecast.ranges.mesh import lay_mesh
from rangecast.ranges.rasters import MapValues
from rangecast.ranges.threshold import automatic_threshold, chosen_threshold, poorest_level
from rangecast.sampling.draws import Reach
from rangecast.sampling.sample import Sample
from rangecast.sampling.weights import weighted_quantile

IN_RANGE = 0.5
# Around the automatic threshold, the odds of habitat change by a factor of e over this much log-intensity.
SOFTNESS = 0.25
REDRAWINGS = 200
# Standard deviations for what resampling cannot show: of the threshold's log-intensity, and of the logarithm of the
# distance that records vouch for. They were set on simulated species, whose true areas are known.
THRESHOLD_ERROR, DISTANCE_ERROR = 0.5, 0.5
MOST_OMITTED = 0.25


@dataclass
class Redrawings:
    """Other ranges that the data would allow. Each has one run's records, one of its members, and its own threshold."""

    run: np.ndarray
    member: np.ndarray
    threshold: np.ndarray
    stretch: np.ndarray

    def suitability(self, fit: Fit, values: np.ndarray) -> np.ndarray:
        """Redrawings by places."""
        if not len(values):
            return np.empty((len(self.run), 0))
        return fit.with_variants(values)[1][self.run, self.member]


@dataclass
class Distribution:
    rule: str
    threshold: float  # NaN if the held-out places gave none
    geography: Geography | None  # without it, all habitat is range
    redrawings: Redrawings

    def chance(self, suitability: np.ndarray, cells: np.ndarray, soft: bool = False) -> np.ndarray:
        reached = self.geography.chance(cells) if self.geography else 1
        return (self.habitat(suitability, self.threshold, soft) * reached).astype(np.float32)

    def habitat(self, suitability: np.ndarray, threshold: float | np.ndarray, soft: bool = False) -> np.ndarray:
        """The chance that a cell is habitat. A threshold that the user chose is sharp, unless `soft` is asked for."""
        if self.rule != "auto" and not soft:
            return (suitability >= threshold).astype(float)
        return expit((log_intensity_of(suitability) - log_intensity_of(np.asarray(threshold))) / SOFTNESS)

    def redrawn(self, suitability: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """Whether each cell is in range, from the redrawings' suitability there."""
        drawn = self.redrawings
        reached = self.geography.redrawn(cells, drawn.run, drawn.stretch) if self.geography else 1
        return self.habitat(suitability, drawn.threshold[:, None]) * reached >= IN_RANGE


def fit_distribution(
    fit: Fit,
    sample: Sample,
    stack: Stack,
    suitability: MapValues,
    recorded: np.ndarray | None,
    rule: str | float,
    reach_km: float | None,
    scoring_area: str,
    rng: np.random.Generator,
) -> tuple[Distribution, Evidence]:
    """`recorded` holds the longitudes and latitudes of the target group's other species, if they may be used."""
    places = sample.places[sample.presence]
    mesh = lay_mesh(stack, Reach(places.xy, reach_km or np.inf), suitability)
    evidence = weigh_evidence(fit, sample, mesh.area.sum())
    geography = trace_geography(mesh, evidence, stack.take("cell", places.site), recorded) if reach_km else None
    threshold = automatic_threshold(evidence) if rule == "auto" else chosen_threshold(rule, fit, sample, scoring_area)
    name = rule if isinstance(rule, str) else "fixed"
    return Distribution(name, threshold, geography, _redraw(evidence, threshold, rng)), evidence


def _redraw(evidence: Evidence, threshold: float, rng: np.random.Generator) -> Redrawings:
    """A threshold keeps its distance from the poorest records, as its member rates a resample of them."""
    runs, members, records = evidence.variant_links.shape
    run, member = np.divmod(np.arange(REDRAWINGS) % (runs * members), members)
    links = evidence.variant_links[run, member]
    levels = np.array([poorest_level(link, evidence.weights * rng.standard_exponential(records)) for link in links])
    levels += log_intensity_of(np.asarray(threshold)) - poorest_level(evidence.link, evidence.weights)
    # A model may rate most records nearly alike. The error must not lift the threshold above them all.
    headroom = np.array([weighted_quantile(link, evidence.weights, MOST_OMITTED) for link in links]) - levels
    thresholds = cloglog(levels + np.minimum(rng.normal(0, THRESHOLD_ERROR, REDRAWINGS), headroom.clip(min=0)))
    return Redrawings(run, member, thresholds, rng.lognormal(0, DISTANCE_ERROR, REDRAWINGS))
