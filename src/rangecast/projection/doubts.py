"""What a reader must know before quoting a change of range."""

from collections.abc import Iterator, Mapping
from typing import Any

from rangecast.ranges.doubts import MUCH_NOVELTY_PERCENT

MUCH_UNKNOWN = 0.05
NOTABLE_LOSS = 0.05


def doubts_about(change: Mapping[str, Any]) -> Iterator[str]:
    """From a row of range_change.csv."""
    if change["status"] != "ok":
        yield change["status"]
    lost = change["lost_km2"] > NOTABLE_LOSS * change["current_km2"]
    if lost and change["novel_lost_percent"] >= MUCH_NOVELTY_PERCENT:
        yield f"the loss rests on extrapolation in {change['novel_lost_percent']:.0f}% of the lost range"
    if change["novel_percent"] >= MUCH_NOVELTY_PERCENT:
        yield f"{change['novel_percent']:.0f}% of the future range is extrapolated"
    unknown = change["unknown_km2"]
    if unknown and (share := unknown / (unknown + change["current_km2"])) >= MUCH_UNKNOWN:
        yield f"has no data for {share:.0%} of today's range"
