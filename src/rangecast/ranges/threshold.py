"""The suitability from which a cell counts as habitat."""

import numpy as np

from rangecast.evaluation import metrics
from rangecast.evaluation.evaluate import contests, held_out_predictions, pooled, scoring_background
from rangecast.models.contract import Fit
from rangecast.models.ensemble import cloglog
from rangecast.ranges.evidence import Evidence
from rangecast.sampling.sample import Sample
from rangecast.sampling.weights import weighted_quantile

# A mean over this share of the records is steadier than any one percentile.
POOREST = np.linspace(0, 0.15, 61)[1::2]
# Records that fill few districts show only a part of the niche. Those of an evenly recorded range fill about 28.
UNSEEN_NICHE, EVEN_DISTRICTS = 13, 28
MOST_UNSEEN = 2
# With few records, the overfitting that is measured depends on the folds. The usual amount counts as so many records.
USUAL_OVERFITTING, USUAL_RECORDS = 0.4, 20


def automatic_threshold(evidence: Evidence) -> float:
    """The level of the poorest records, lowered by as much as they are likely to overstate the species' needs."""
    tested = np.isfinite(evidence.held_out_link)
    flattery = (evidence.link - evidence.held_out_link)[tested].clip(-3, 3)
    measured = np.average(flattery, weights=evidence.weights[tested])
    overfitting = np.average([measured, USUAL_OVERFITTING], weights=[len(flattery), USUAL_RECORDS])
    unseen = min(UNSEEN_NICHE * (1 / evidence.districts - 1 / EVEN_DISTRICTS), MOST_UNSEEN)
    return float(cloglog(poorest_level(evidence.link, evidence.weights) - overfitting - unseen))


def poorest_level(link: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weighted_quantile(link, weights, POOREST).mean()


def chosen_threshold(rule: str | float, fit: Fit, sample: Sample, scoring_area: str) -> float:
    """A number as it is, or `max_sss` or a percentile such as `p10` from held-out places; NaN if those give none."""
    if not isinstance(rule, str):
        return rule
    tests = contests(held_out_predictions(fit, sample), sample, scoring_background(sample, scoring_area))
    if not tests:
        return np.nan
    present, absent = pooled(list(tests.values()))
    if rule == "max_sss":
        return metrics.max_sss_threshold(present, absent)
    return metrics.percentile(present, float(rule.removeprefix("p")))
