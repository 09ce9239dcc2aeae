"""The workflow's steps without Snakemake. Models are fitted and scored at once, and all else when it is asked for."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, cast

import polars as pl
from threadpoolctl import threadpool_limits

from rangecast.api.scratch import Scratch
from rangecast.base.errors import InputError
from rangecast.base.pieces import use_threads
from rangecast.base.storage import load
from rangecast.config import Stages
from rangecast.evaluation.evaluate import evaluate
from rangecast.evaluation.scores import Evaluation
from rangecast.explanation.explain import Explanation, explain
from rangecast.layers.stack import Stack
from rangecast.models.contract import Model
from rangecast.models.registry import MODELS, roles_of
from rangecast.models.training import Member, assemble, train, train_jointly
from rangecast.prediction.maps import write_map
from rangecast.projection.change import RangeChange
from rangecast.projection.following import move_neighbours
from rangecast.projection.maps import ScenarioFiles, project, write_richness_change
from rangecast.projection.neighbours import add_neighbours
from rangecast.projection.table import tabulate_change
from rangecast.ranges.maps import RangeFiles, map_range, write_richness
from rangecast.ranges.novelty import Novelty
from rangecast.ranges.table import doubtful_in, tabulate_ranges
from rangecast.ranges.today import Range
from rangecast.records.cleaning import Cleaned
from rangecast.records.fates import tabulate_fates
from rangecast.records.kept import presences_in
from rangecast.records.presences import Presences
from rangecast.records.roster import OK
from rangecast.report.summary import rounded, summarise
from rangecast.sampling.background import draw_background
from rangecast.sampling.community import gather
from rangecast.sampling.sample import Sample, extract
from rangecast.sampling.settings import WITH_TARGET_GROUP

Result = TypeVar("Result")
Method = TypeVar("Method", bound=Callable[..., Any])
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
logger = logging.getLogger("rangecast")


@contextmanager
def as_in_a_job() -> Iterator[None]:
    """Libraries keep to one thread, since their sums may depend on the number. Our own pieces use all cores."""
    use_threads(CORES)
    with threadpool_limits(1):
        yield


def for_each(work: Callable[[Any], Result], items: Iterable[Any]) -> list[Result]:
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, items))


def made_once(method: Method) -> Method:
    @wraps(method)
    def remembered(self: "MemoryResults", *arguments: str) -> Any:
        if (key := (method.__name__, *arguments)) not in self.made:
            self.made[key] = method(self, *arguments)
        return self.made[key]

    return cast(Method, remembered)


class MemoryResults:
    def __init__(
        self,
        cleaned: Cleaned,
        environment: Stack,
        climates: Mapping[str, Stack],
        settings: Stages,
        scratch: Scratch,
        crs: Any,
    ) -> None:
        self.settings, self.roster, self.made = settings, cleaned.roster, dict[tuple[str, ...], Any]()
        self.crs = crs
        self._cleaned, self._environment, self._climates, self._scratch = cleaned, environment, climates, scratch
        records = list(presences_in(cleaned.kept, environment))
        chosen = {entry.species: entry.folder for entry in cleaned.roster if entry.status == OK}
        self._community = gather(
            records,
            chosen,
            environment,
            settings.pseudo_absences,
            settings.folds,
            settings.seed,
            settings.background,
            settings.weight_records,
            settings.min_records,
        )
        self._target_group = self._community if settings.background in WITH_TARGET_GROUP else None
        self.stack, self._niches = environment, None
        if settings.cooccurrence:
            self.stack, self._niches = add_neighbours(
                records, environment, settings.cooccurrence, settings.seed, scratch.folder()
            )
        self._samples: dict[str, Sample] = {}
        self._models: dict[str, Model] = {}
        self._failed: dict[str, str] = {}
        self._fit([presences for presences in records if presences.species in chosen])
        self.modelled = [name for name in chosen if name in self._models]
        scores = for_each(self.evaluation, self.modelled)
        failed = {chosen[species]: cause for species, cause in self._failed.items()}
        self._summary = rounded(summarise(self.roster, scores, settings.models, failed))

    def __getstate__(self) -> dict[str, Any]:
        """Maps cannot be pickled, so a copy makes them again."""
        return vars(self) | {"made": {}}

    def _fit(self, records: Sequence[Presences]) -> None:
        settings, community, target_group = self.settings, self._community, self._target_group
        names = sorted(settings.models, key=lambda name: MODELS[name].joint)  # the order of the workflow's members
        alone, jointly = ([name for name in names if MODELS[name].joint == joint] for joint in (False, True))

        def fit_jointly(name: str) -> Member:
            return train_jointly(name, community, getattr(settings, name), settings.seed)

        def donors(name: str) -> list[object]:
            if not MODELS[name].pretrained:
                return []
            source = getattr(settings, name).source
            if source == "community":
                return [joint[source].result()]
            return [community if source == "relative" else load(Path(source), object)]

        def fit_alone(presences: Presences) -> list[Member]:
            drawn = draw_background(
                presences, self._environment, target_group, settings.background, settings.pseudo_absences, settings.seed
            )
            folds, roles = community.folds[presences.species], roles_of(names)
            sample = extract(presences, drawn, self.stack, target_group, folds, roles, settings.weight_records)
            self._samples[presences.species] = sample
            return [train(name, sample, getattr(settings, name), settings.seed, *donors(name)) for name in alone]

        pretrained = {"community" for name in alone if getattr(getattr(settings, name), "source", "") == "community"}
        pool = ThreadPoolExecutor(CORES)
        try:
            joint = {name: pool.submit(fit_jointly, name) for name in sorted({*jointly, *pretrained})}
            own = {presences.species: pool.submit(fit_alone, presences) for presences in records}
            shared = [joint[name].result() for name in jointly]
            for species, members in own.items():
                try:
                    self._models[species] = assemble(
                        members.result() + shared, self._samples[species], settings.ensemble
                    )
                except InputError as error:
                    self._failed[species] = str(error)
                    logger.warning("%s failed: %s", species, error)
        finally:
            pool.shutdown(cancel_futures=True)

    @made_once
    def table(self, name: str) -> pl.DataFrame:
        if name == "ranges":
            ranges = [measured for _, measured in for_each(self._range, self.modelled)]
            return tabulate_ranges(ranges, map(self.evaluation, self.modelled))
        if name == "range_change":
            scenarios = self.settings.scenarios
            list(map(self._future, scenarios))  # once, before the species ask for them side by side
            changes = for_each(lambda one: [self._projection(one, name)[1] for name in scenarios], self.modelled)
            about = {name: scenario.model_dump(include={"year", "group"}) for name, scenario in scenarios.items()}
            return tabulate_change((change for own in changes for change in own), about)
        return {"summary": self._summary, "cleaning": self._cleaned.counts}[name]

    @made_once
    def richness(self, period: str) -> Path:
        path, doubtful = self._scratch.raster(), doubtful_in(self.table("ranges"))
        if period == "current":
            write_richness(path, {one: self.today(one).distribution for one in self.modelled}, doubtful, self.stack)
        else:
            doubtful |= doubtful_in(self.table("range_change").filter(scenario=period))
            changes = {species: self.scenario(species, period).change for species in self.modelled}
            write_richness_change(path, changes, doubtful, self.stack)
        return path

    def records(self, species: str) -> pl.DataFrame:
        return tabulate_fates(self._cleaned.fates[species])

    def model(self, species: str) -> Model:
        return self._models[species]

    @made_once
    def evaluation(self, species: str) -> Evaluation:
        return evaluate(self._models[species], self._samples[species], self.settings.evaluation, self.settings.seed)

    @made_once
    def explanation(self, species: str) -> Explanation:
        return explain(self._models[species], self._samples[species], self.settings.seed)

    @made_once
    def suitability(self, species: str) -> Path:
        write_map(path := self._scratch.raster(), self._models[species], self.stack)
        return path

    def today(self, species: str) -> RangeFiles:
        return self._range(species)[0]

    def scenario(self, species: str, name: str) -> ScenarioFiles:
        return self._projection(species, name)[0]

    @made_once
    def _range(self, species: str) -> tuple[RangeFiles, Range]:
        settings, files = self.settings, RangeFiles(self.suitability(species), *self._rasters(3))
        recorded = self._target_group.recorded_beside(species) if self._target_group else None
        rules = settings.projection.threshold, settings.projection.reach_km, settings.evaluation.area
        model, sample = self._models[species], self._samples[species]
        return files, map_range(files, model, sample, self.stack, recorded, *rules, settings.seed)

    @made_once
    def _future(self, name: str) -> Stack:
        if not (neighbours := self.settings.cooccurrence):
            return self._climates[name]
        steps, folder = neighbours.steps_to(self.settings.scenarios[name]), self._scratch.folder()
        return move_neighbours(self.stack, self._niches, self._climates[name], steps, neighbours.dispersal_km, folder)

    @made_once
    def _projection(self, species: str, name: str) -> tuple[ScenarioFiles, RangeChange]:
        settings, files, (today, measured) = self.settings, ScenarioFiles(*self._rasters(4)), self._range(species)
        model, novelty = self._models[species], Novelty.of(self._samples[species])
        stacks = self.stack, self._future(name)
        return files, project(
            files, name, model, novelty, measured, today.suitability, stacks, settings.projection, settings.seed
        )

    def _rasters(self, count: int) -> list[Path]:
        return [self._scratch.raster() for _ in range(count)]


def load_libraries(models: Iterable[str]) -> None:
    """Ahead of the threads, which must not import side by side, and of `as_in_a_job`, which limits what is loaded."""
    for name in models:
        if MODELS[name].network:
            os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")
            import_module("rangecast.networks.engine")
        list(map(import_module, MODELS[name].libraries))
