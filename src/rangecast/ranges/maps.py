"""Today's range as files: one species' maps, and the richness of all."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from rangecast.base.seeds import generator
from rangecast.layers.stack import Stack
from rangecast.models.contract import Model
from rangecast.prediction.maps import write_raster
from rangecast.ranges.distribution import IN_RANGE, fit_distribution
from rangecast.ranges.novelty import Novelty
from rangecast.ranges.rasters import NO_DATA, at_rows, empty_strip, read_map, read_strip
from rangecast.ranges.today import Range, RangeMapper
from rangecast.sampling.sample import Sample

DOUBTFUL_BAND = "doubtful species"


@dataclass
class RangeFiles:
    suitability: Path
    distribution: Path
    ranges: Path
    extrapolation: Path


def map_range(
    files: RangeFiles,
    model: Model,
    sample: Sample,
    stack: Stack,
    recorded: np.ndarray | None,
    rule: str | float,
    reach_km: float | None,
    scoring_area: str,
    seed: int,
) -> Range:
    """Write the other files from the finished map of suitability. The arguments are those of `fit_distribution`."""
    today, rng = read_map(files.suitability, stack), generator(seed, model.species, "range")
    fitted, evidence = fit_distribution(model.fit, sample, stack, today, recorded, rule, reach_km, scoring_area, rng)
    mapper, novelty = RangeMapper(model, stack, today, fitted, rng), Novelty.of(sample)
    write_raster(files.distribution, stack, ["chance of being in today's range"], mapper.chance)
    write_raster(files.ranges, stack, ["range", "suitable"], mapper.ranges, "uint8", NO_DATA)
    extrapolation = partial(mapper.extrapolation, novelty)
    write_raster(files.extrapolation, stack, novelty.bands, extrapolation, tags=novelty.layer_tags)
    return mapper.result(evidence, sample.places.site[sample.presence])


def write_richness(path: Path, distributions: Mapping[str, Path], doubtful: Collection[str], stack: Stack) -> None:
    """From each species' distribution map, by its name."""

    def strip(top: int) -> np.ndarray:
        sums = empty_strip(stack, top, 3, np.float32)
        for species, one_map in distributions.items():
            chance = read_strip(one_map, top)
            sums[0] += chance >= IN_RANGE
            sums[1] += chance
            if species in doubtful:
                sums[2] += chance >= IN_RANGE
        return sums

    values, bands = at_rows(stack, strip), ["species richness", "sum of the species' chances", DOUBTFUL_BAND]
    write_raster(path, stack, bands, lambda rows: [*values(rows)], tags=doubtful_tags(doubtful))


def doubtful_tags(species: Collection[str]) -> dict[str, str]:
    return {"doubtful_species": json.dumps(sorted(species))}
