"""Where a study gets its results from, and those of a finished project."""

from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import polars as pl

from rangecast.base.errors import InputError
from rangecast.base.storage import load
from rangecast.base.tables import read_result
from rangecast.config import Stages, load_config, read_config
from rangecast.evaluation.scores import Evaluation
from rangecast.explanation.explain import Explanation
from rangecast.layers.cache import CachedStack
from rangecast.layers.stack import Stack
from rangecast.models.contract import Model
from rangecast.projection.maps import ScenarioFiles
from rangecast.ranges.maps import RangeFiles
from rangecast.records.roster import OK, Entry, read_roster


class Results(Protocol):
    settings: Stages
    roster: list[Entry]
    modelled: list[str]
    crs: Any  # of the coordinates of a table of background points, if it is known

    @property
    def stack(self) -> Stack: ...
    def table(self, name: str) -> pl.DataFrame: ...
    def richness(self, period: str) -> Path: ...
    def records(self, species: str) -> pl.DataFrame: ...
    def model(self, species: str) -> Model: ...
    def evaluation(self, species: str) -> Evaluation: ...
    def explanation(self, species: str) -> Explanation: ...
    def suitability(self, species: str) -> Path: ...
    def today(self, species: str) -> RangeFiles: ...
    def scenario(self, species: str, name: str) -> ScenarioFiles: ...


class ProjectResults:
    """Read from a project's `results/` when they are asked for."""

    def __init__(self, project: Path) -> None:
        if not project.is_dir():
            raise InputError(f"{project}: there is no such folder")
        self._project, self.crs = project.absolute(), None
        self.roster = read_roster(self._file("records/species.json"))
        self.settings = read_config(project) if (project / "config.yaml").exists() else load_config({})
        folders = {entry.species: f"species/{entry.folder}" for entry in self.roster if entry.status == OK}
        self._folders = {name: at for name, at in folders.items() if (project / "results" / at / "model.npz").exists()}
        self.modelled = list(self._folders)

    @cached_property
    def stack(self) -> Stack:
        return CachedStack(
            self._file("layers/with_neighbours/current" if self.settings.cooccurrence else "layers/current")
        )

    def table(self, name: str) -> pl.DataFrame:
        return read_result(self._file(f"{name}.csv"))

    def richness(self, period: str) -> Path:
        return self._file(f"richness/{period}.tif")

    def records(self, species: str) -> pl.DataFrame:
        return read_result(self._of(species, "records.csv"))

    def model(self, species: str) -> Model:
        return load(self._of(species, "model.npz"), Model)

    def evaluation(self, species: str) -> Evaluation:
        return load(self._of(species, "data/evaluation.npz"), Evaluation)

    def explanation(self, species: str) -> Explanation:
        return load(self._of(species, "data/explanation.npz"), Explanation)

    def suitability(self, species: str) -> Path:
        return self._of(species, "maps/current.tif")

    def today(self, species: str) -> RangeFiles:
        names = ("current", "distribution", "ranges/current", "extrapolation/current")
        return RangeFiles(*(self._of(species, f"maps/{name}.tif") for name in names))

    def scenario(self, species: str, name: str) -> ScenarioFiles:
        kinds = ("", "extrapolation/", "change/", "ranges/")
        return ScenarioFiles(*(self._of(species, f"maps/{kind}{name}.tif") for kind in kinds))

    def _of(self, species: str, name: str) -> Path:
        return self._file(f"{self._folders[species]}/{name}")

    def _file(self, name: str) -> Path:
        if not (path := self._project / "results" / name).exists():
            raise InputError(f"{path}: has not been made; `rangecast run {self._project}` makes the results")
        return path
