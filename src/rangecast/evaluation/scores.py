"""What is known of how well a species' models predict."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

METRICS = (
    "auc",
    "auc_low",
    "auc_high",
    "tss",
    "boyce",
    "omission",
    "sensitivity",
    "specificity",
    "accuracy",
    "loss",
    "auc_within_reach",
    "auc_all_land",
    "auc_target_group",
)
WEAK_AUC = 0.7


def weakness(metrics: Mapping[str, float]) -> str | None:
    """What to say of a model that hardly tells held-out presences from their surroundings."""
    if metrics["auc"] and (metrics["auc"] < WEAK_AUC or metrics["auc_low"] <= 0.5):
        return f"a weak model (AUC {metrics['auc']:.2f})"
    return None


@dataclass
class Scores:
    """One model on held-out places. A score that the data cannot give is NaN."""

    metrics: dict[str, float]  # all of `METRICS`
    thresholds: dict[str, float]  # `max_sss` and `p10`, on the scale of the map
    roc: np.ndarray  # two columns: false and true positive rate


@dataclass
class Evaluation:
    species: str
    final: str  # the key of the final model in `scores`
    scores: dict[str, Scores]
    presences: int
    test_presences: int
    design: str
    block_size: float
    background: str
    background_reason: str
    background_recorded: float  # the share of it that is places with records, and not random ones
    notes: list[str]  # what a reader must know before trusting the scores
