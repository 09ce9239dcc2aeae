"""Map where one species lives today, and measure its range."""

from pathlib import Path

from rangecast.base.seeds import generator
from rangecast.base.storage import load, save
from rangecast.layers.stack import Stack
from rangecast.models.contract import Model
from rangecast.ranges.distribution import fit_distribution
from rangecast.ranges.maps import RangeFiles
from rangecast.ranges.novelty import Novelty
from rangecast.ranges.rasters import read_map
from rangecast.ranges.today import RangeMapper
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
    final, rows, layers = load(model, Model), load(sample, Sample), Stack(stack)
    recorded = load(community, Community).recorded_beside(final.species) if community else None
    today, rng = read_map(suitability, layers), generator(seed, final.species, "range")
    fitted, evidence = fit_distribution(final.fit, rows, layers, today, recorded, rule, reach_km, scoring_area, rng)
    mapper = RangeMapper(final, layers, today, fitted, rng)
    RangeFiles(distribution, ranges, extrapolation).write(mapper, Novelty.of(rows), layers)
    save(measured, mapper.result(evidence, rows.places.site[rows.presence]))
