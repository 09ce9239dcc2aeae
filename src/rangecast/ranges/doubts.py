"""What a reader must know before quoting a species' range."""

from collections.abc import Iterator

import numpy as np

from rangecast.evaluation.scores import Evaluation, weakness
from rangecast.ranges.today import Range

FEW_INSIDE = 0.8
MUCH_NOVELTY_PERCENT = 20


def doubts_about(today: Range, evaluation: Evaluation) -> Iterator[str]:
    row, scores = today.row(), evaluation.scores[evaluation.final].metrics
    if np.isnan(row["threshold"]):
        yield "no range, because the held-out places gave no threshold"
        return
    if np.isnan(scores["auc"]):
        yield "the model could not be scored"
    elif weak := weakness(scores):
        yield weak
    if today.missed_records:
        east, north = today.missed_at
        place = f"{abs(north):.1f}°{'NS'[north < 0]} {abs(east):.1f}°{'EW'[east < 0]}"
        yield f"the range misses a population of {today.missed_records:,} records near {place}"
    if today.records_inside < FEW_INSIDE:
        yield f"the range holds only {today.records_inside:.0%} of the records"
    if row["novel_percent"] >= MUCH_NOVELTY_PERCENT:
        yield f"{row['novel_percent']:.0f}% of the range is extrapolated"
