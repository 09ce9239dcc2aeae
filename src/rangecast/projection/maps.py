"""A scenario as files: one species' maps, and those across climate models and across species."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import rasterio

from rangecast.base.pieces import parallel_map
from rangecast.base.seeds import generator
from rangecast.layers.grids import cell_size_km
from rangecast.layers.stack import Stack
from rangecast.models.contract import Model
from rangecast.prediction.maps import write_raster
from rangecast.projection.change import FUTURE, LEGEND, TODAY, RangeChange, is_among
from rangecast.projection.project import Projection
from rangecast.projection.settings import ProjectionSettings
from rangecast.ranges.maps import DOUBTFUL_BAND, doubtful_tags
from rangecast.ranges.novelty import Novelty
from rangecast.ranges.rasters import NO_DATA, at_rows, empty_strip, read_map, read_strip
from rangecast.ranges.today import Range

NO_COUNT = -32768


@dataclass
class ScenarioFiles:
    suitability: Path
    extrapolation: Path
    change: Path
    ranges: Path


def project(
    files: ScenarioFiles,
    scenario: str,
    model: Model,
    novelty: Novelty,
    today: Range,
    suitability_today: Path,
    stacks: tuple[Stack, Stack],
    settings: ProjectionSettings,
    seed: int,
) -> RangeChange:
    """Write one species' maps of a scenario. `stacks` are today's and the scenario's."""
    stack, rng = stacks[0], generator(seed, model.species, "change")
    if 0 < settings.dispersal_km < (cell_km := cell_size_km(stack.require_grid())):
        logging.getLogger("rangecast").warning(
            "`projection.dispersal_km` is less than a cell (%.0f km), so limited dispersal gains little or nothing.",
            cell_km,
        )
    projection = Projection(model, today, read_map(suitability_today, stack), stacks, settings, rng)
    extrapolation = partial(projection.extrapolation, novelty)
    write_raster(files.extrapolation, stack, novelty.bands, extrapolation, apply=parallel_map, tags=novelty.layer_tags)
    write_raster(files.suitability, stack, projection.suitability_bands, projection.suitability, apply=parallel_map)
    change = partial(projection.change, read_map(files.suitability, stack))
    labels = {f"class_{code}": label for code, (label, _) in LEGEND.items()}
    write_raster(files.change, stack, ["range change"], change, "uint8", NO_DATA, tags=labels)
    with rasterio.open(files.change, "r+") as raster:
        raster.write_colormap(1, {int(code): (*bytes.fromhex(rgb[1:]), 255) for code, (_, rgb) in LEGEND.items()})
    kinds = [f"range (dispersal: {kind})" for kind in FUTURE]
    write_raster(files.ranges, stack, kinds, projection.ranges, "uint8", NO_DATA)
    return projection.result(scenario)


def write_agreement(path: Path, suitability: Sequence[Path], ranges: Sequence[Path], stack: Stack) -> None:
    """One species under several climate models, at the cells that all of them cover."""

    def strip(top: int) -> np.ndarray:
        total, squares, votes = empty_strip(stack, top, 3, np.float64)
        for one_map, one_range in zip(suitability, ranges):
            values = read_strip(one_map, top).astype(float)
            total += values
            squares += values**2
            votes += read_strip(one_range, top) == 1
        count = len(suitability)
        spread = np.sqrt(np.maximum(squares - total**2 / count, 0) / (count - 1))
        return np.array([total / count, spread, np.where(np.isnan(total), np.nan, votes / count)], np.float32)

    bands = ["mean suitability", "standard deviation across climate models", "share of climate models in range"]
    values = at_rows(stack, strip)
    write_raster(path, stack, bands, lambda rows: [*values(rows)])


def write_richness_change(path: Path, changes: Mapping[str, Path], doubtful: Collection[str], stack: Stack) -> None:
    """From each species' map of change, by its name."""

    def strip(top: int) -> np.ndarray:
        counts = empty_strip(stack, top, 5, np.int16)
        unknown = np.zeros(counts.shape[1:], bool)
        for species, one_change in changes.items():
            codes = read_strip(one_change, top)
            unknown |= codes == NO_DATA
            for count, among in zip(counts, [FUTURE["full"], TODAY, FUTURE["limited"], FUTURE["none"]]):
                count += is_among(codes, among)
            if species in doubtful:
                counts[4] += is_among(codes, TODAY + FUTURE["full"])
        counts[1] = counts[0] - counts[1]
        counts[:, unknown] = NO_COUNT
        return counts

    bands = ["species richness", "change in richness", "richness (limited dispersal)", "richness (no dispersal)"]
    values, tags = at_rows(stack, strip), doubtful_tags(doubtful)
    write_raster(path, stack, [*bands, DOUBTFUL_BAND], lambda rows: [*values(rows)], "int16", NO_COUNT, tags=tags)
