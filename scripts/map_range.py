"""Map where one species lives today, and measure its range."""

from pathlib import Path

from rangecast.base.storage import load, save
from rangecast.layers.cache import CachedStack
from rangecast.models.contract import Model
from rangecast.ranges.maps import RangeFiles, map_range
from rangecast.sampling.community import Community
from rangecast.sampling.sample import Sample


def main(
    model: Path,
    sample: Path,
    stack: Path,
    suitability: Path,
    distribution: Path,
    ranges: Path,
    extrapolation: Path,
    measured: Path,
    rule: float | str,
    reach_km: float | None,
    scoring_area: str,
    seed: int,
    community: Path | None = None,
) -> None:
    final, rows = load(model, Model), load(sample, Sample)
    recorded = load(community, Community).recorded_beside(final.species) if community else None
    files = RangeFiles(suitability, distribution, ranges, extrapolation)
    save(measured, map_range(files, final, rows, CachedStack(stack), recorded, rule, reach_km, scoring_area, seed))
