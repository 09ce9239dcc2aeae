"""The chance that a species has reached a place, from the least-cost path to it from the records.

Each record vouches for the land around it. The log-odds fall with distance, slowly through good habitat, and fast
through poor habitat and where other species are recorded but this one is not.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from rangecast.base.sphere import to_space
from rangecast.models.ensemble import cloglog, log_intensity_of
from rangecast.ranges.evidence import Evidence
from rangecast.ranges.mesh import Mesh, Squares

LOG_ODDS_AT_A_RECORD = 3
# A record this isolated starts with half of those odds.
LONELY = 3
# The log-odds fall by 1 over so many of the records' typical gaps, divided by the resistance.
GAPS = 7
# Resistance is 1 / (suitability + this), so the worst land resists about ten times as much as the best.
PERMEABILITY = 0.1
# Resistance also grows by this power of the number of other species' places that are nearer than the nearest record.
EFFORT_POWER, EFFORT_NEIGHBOURS, MAX_LOG_EFFORT = 0.4, 8, 6


@dataclass
class Geography:
    squares: Squares
    # The log-odds lost on the way to each square, and to any other: from all records, then from those of each run.
    costs: np.ndarray

    def chance(self, cells: np.ndarray) -> np.ndarray:
        return expit(LOG_ODDS_AT_A_RECORD - self.costs[0, self.squares.position_of(cells)])

    def redrawn(self, cells: np.ndarray, runs: np.ndarray, stretches: np.ndarray) -> np.ndarray:
        """A row for each run, with the distances that its records vouch for stretched by a factor."""
        costs = self.costs[1:, self.squares.position_of(cells)][runs]
        return expit(LOG_ODDS_AT_A_RECORD - costs / stretches[:, None])


def trace_geography(mesh: Mesh, evidence: Evidence, cells: np.ndarray, recorded: np.ndarray | None) -> Geography:
    """`mesh` lies over suitability, `cells` hold the records, and `recorded` are the places of other species."""
    resistance = 1 / (cloglog(log_intensity_of(mesh.mean) + evidence.shift) + PERMEABILITY)
    if recorded is not None and len(recorded) >= EFFORT_NEIGHBOURS:
        resistance *= np.exp(EFFORT_POWER * _log_excess_effort(mesh.points, evidence, to_space(recorded)))
    resistance /= GAPS * evidence.typical_gap_km
    starts, doubt = mesh.squares.position_of(cells), np.logaddexp(0, evidence.isolation - LONELY)
    subsets = [np.ones(len(cells), bool), *~evidence.held_out]
    costs = [np.append(mesh.least_cost(starts[seen], doubt[seen], resistance), np.inf) for seen in subsets]
    return Geography(mesh.squares, np.array(costs, np.float32))


def _log_excess_effort(points: np.ndarray, evidence: Evidence, recorded: np.ndarray) -> np.ndarray:
    """How many more recorded places lie between a point and the nearest record than usually between two records."""
    others, own = KDTree(recorded), to_space(evidence.xy)

    def log_places_within(km: np.ndarray, of: np.ndarray) -> np.ndarray:
        return np.log1p(EFFORT_NEIGHBOURS * (km / others.query(of, [EFFORT_NEIGHBOURS])[0][:, 0]) ** 2)

    usual = evidence.weights @ log_places_within(evidence.gap_km, own)
    return (log_places_within(KDTree(own).query(points)[0], points) - usual).clip(0, MAX_LOG_EFFORT)
