"""The two ways to a study: fit one, or open a finished project."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from rangecast.api.frames import points_of, table_of
from rangecast.api.in_memory import MemoryResults, as_in_a_job, load_libraries
from rangecast.api.inputs import Layers, Paths, Rasters, patterns_of
from rangecast.api.results import ProjectResults
from rangecast.api.scratch import Scratch, is_large
from rangecast.api.study import Study
from rangecast.base.errors import InputError
from rangecast.base.files import find_files, find_maps
from rangecast.base.formats import Table
from rangecast.base.wording import listing
from rangecast.config import Stages, load_config
from rangecast.layers.align import align, common_grid
from rangecast.layers.grids import WGS84
from rangecast.layers.settings import Predictors
from rangecast.layers.sources import choose_sources
from rangecast.layers.stack import Stack
from rangecast.layers.table import stack_table
from rangecast.projection.scenario import align_scenario, check_scenario
from rangecast.projection.settings import check_projection
from rangecast.records.cleaning import Cleaned, clean
from rangecast.records.roster import NOT_SELECTED, OK

PROJECT_ONLY = ("sites", "recommendation", "tuning", "indicators", "retrieve")
TABLE_ENDINGS = (".csv", ".csv.gz", ".tsv", ".parquet", ".xlsx")
logger = logging.getLogger("rangecast")


def fit(records: pd.DataFrame | Paths, layers: Layers | pd.DataFrame, **settings: Any) -> Study:
    """Clean the records, then fit and score a model of each species, as `rangecast run` would.

    Maps, ranges and explanations are made when you first ask for them.

    Parameters
    ----------
    records : GeoDataFrame, DataFrame or paths
        A row per record, with the columns that an occurrence file has. Points may be in any CRS.
    layers : xarray Dataset, DataFrame or paths
        A variable per layer, or raster files. A data frame or CSV file is a table of background points.
    **settings
        Keys of the config, such as `models=["maxent"]` or `predictors={"categorical": ["soil"]}`. Each of the
        `scenarios` may be a Dataset.
    """
    is_table = isinstance(layers, pd.DataFrame) or (
        isinstance(layers, str | os.PathLike) and os.fspath(layers).lower().endswith(TABLE_ENDINGS)
    )
    config, futures = _configure(settings, is_table)
    assert config.occurrences and config.predictors
    load_libraries(config.models)
    with as_in_a_job():
        if is_table:
            crs, scratch, climates = getattr(points_of(layers), "crs", None), Scratch(large=False), dict[str, Stack]()
            stack = stack_table(_tables(layers, "layers")[0], config.predictors, config.occurrences.columns)
        else:
            crs, (stack, climates, scratch) = WGS84, _align(layers, futures, config, config.predictors)
        cleaned = _clean(records, crs, stack, config)
        for note in (*stack.notes, *cleaned.provenance.notes):
            logger.warning(note)
        return Study(MemoryResults(cleaned, stack, climates, config, scratch, crs))


def open(project: str | os.PathLike[str]) -> Study:
    """The results of a project that `rangecast run` has finished. Nothing is fitted or written.

    Parameters
    ----------
    project : path
        The folder that holds `config.yaml` and `results/`.
    """
    return Study(ProjectResults(Path(project).expanduser()))


def _configure(settings: Mapping[str, Any], is_table: bool) -> tuple[Stages, dict[str, Layers]]:
    """The checked settings, in which the inputs' names stand for the inputs, and the layers of each scenario."""
    if others := [key for key in PROJECT_ONLY if key in settings]:
        raise InputError(f"rangecast.fit: `{others[0]}` needs a project; for sites, use a species' `predict`")
    sections = {key: settings.get(key, {}) for key in ("occurrences", "predictors", "scenarios")}
    if wrong := [key for key, section in sections.items() if not isinstance(section, dict)]:
        raise InputError(f"rangecast.fit: `{wrong[0]}` takes a dictionary, with the keys that it has in a config")
    given = {key: {str(name): value for name, value in section.items()} for key, section in sections.items()}
    if twice := {"path", "rasters", "table"} & {*given["predictors"], *given["occurrences"].keys() & {"path"}}:
        raise InputError(f"rangecast.fit: takes no `{min(twice)}`, since its first two arguments are the inputs")
    scenarios = {name: one if type(one) is dict else {"rasters": one} for name, one in given["scenarios"].items()}
    given["occurrences"]["path"], given["predictors"]["table" if is_table else "rasters"] = "records", "layers"
    given["scenarios"] = {
        name: one | ({"rasters": name} if "rasters" in one else {}) for name, one in scenarios.items()
    }
    config = load_config({**settings, **given}, "rangecast.fit")
    check_projection(config.scenarios, config.cooccurrence, not is_table)
    return config, {name: one["rasters"] for name, one in scenarios.items()}


def _align(
    layers: Layers, futures: Mapping[str, Layers], config: Stages, predictors: Predictors
) -> tuple[Stack, dict[str, Stack], Scratch]:
    today = Rasters(layers, "layers", predictors)
    chosen = choose_sources(today.sources, predictors)
    grid = common_grid(chosen, predictors.grid)
    scratch = Scratch(is_large(grid.height * grid.width, len(chosen) * (1 + len(futures))))
    stack, climates = align(today.sources, predictors, scratch.folder()), {}
    for name, scenario in config.scenarios.items():
        future = Rasters(futures[name], f"scenarios.{name}", predictors, today=False)
        matched = check_scenario(name, scenario, future.sources, predictors, today.sources)
        climates[name] = align_scenario(matched, stack, scratch.folder())
        as_named = all(layer == band.name for layer, band in matched.items())
        for note in climates[name].notes[as_named:]:  # the first says which layer stands for which
            logger.warning("scenarios.%s: %s", name, note)
    return stack, climates, scratch


def _clean(records: pd.DataFrame | Paths, crs: Any, stack: Stack, config: Stages) -> Cleaned:
    occurrences, filters = config.occurrences, config.filters
    assert occurrences
    if getattr(points_of(records), "crs", None) and (occurrences.crs or occurrences.columns.keys() & {"x", "y"}):
        raise InputError("records: its points have a CRS, so `occurrences` takes no `crs` and no columns `x` and `y`")
    synonyms = [*map(Path, find_files([occurrences.synonyms] if occurrences.synonyms else [], "occurrences.synonyms"))]
    maps = [*map(Path, find_maps(filters.range_maps, "filters.range_maps"))]
    tables = _tables(records, "records", crs)
    cleaned = clean(tables, stack, occurrences, filters, config.species, config.min_records, synonyms, maps)
    skipped = [f"{one.species} ({one.status})" for one in cleaned.roster if one.status not in (OK, NOT_SELECTED)]
    if not any(entry.status == OK for entry in cleaned.roster):
        raise InputError(f"records: no species can be modelled: {listing(skipped, 5) or 'none is named'}")
    if skipped:
        logger.warning("Not modelled: %s.", listing(skipped, 5))
    return cleaned


def _tables(given: pd.DataFrame | Paths, name: str, crs: Any = None) -> list[Path | Table]:
    if isinstance(given, pd.DataFrame):
        return [table_of(given, name, crs)]
    return [*map(Path, find_files(patterns_of(given, name), name))]
