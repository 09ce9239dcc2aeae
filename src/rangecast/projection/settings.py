"""The `scenarios`, `projection` and `cooccurrence` sections of the config."""

import re
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from math import ceil
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from rangecast.base.errors import InputError
from rangecast.base.names import species_key
from rangecast.base.section import Names, Section

MAX_STEPS = 200


class Scenario(Section):
    rasters: Names = Field(min_length=1, description="Files or glob patterns. A scenario may be just this list.")
    layers: dict[str, str] = Field(
        default={}, description="For a predictor, the scenario's layer or file, where the names do not tell."
    )
    static: Names = Field(default=[], description="Layers that stay as today, although they look like climate.")
    unchecked: Names = Field(default=[], description="Layers that truly differ from today's as much as a wrong unit.")
    year: int | None = Field(default=None, description="The year that the scenario stands for.")
    group: str | None = Field(
        default=None,
        pattern=r"^\w[\w.-]{0,99}$",
        description="Scenarios of one group are climate models of one future; their agreement is mapped.",
    )
    neighbours: Literal["today", "two_step", "recurrent"] | None = Field(
        default=None, description="With `cooccurrence`, how other species' ranges follow; by default `two_step`."
    )

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, given: Any) -> Any:
        return {"rasters": given} if isinstance(given, str | list) else given


class ProjectionSettings(Section):
    threshold: Annotated[float, Field(gt=0, lt=1)] | str = Field(
        default="auto",
        union_mode="left_to_right",
        description="What makes a cell suitable: `auto`, `max_sss`, a percentile such as `p10`, or a suitability.",
    )
    reach_km: Annotated[float, Field(gt=0)] | None = Field(
        default=1000,
        description="How far a range can lie from the records, and spread under full dispersal; `null` for no limit.",
    )
    dispersal_km: float = Field(default=100, ge=0, description="How far a range can spread under limited dispersal.")
    clamp: bool = Field(default=True, description="Hold every layer within the range that the model was trained on.")
    uncertainty: bool = Field(default=False, description="Add the band of uncertainty to the scenarios' maps.")

    @field_validator("threshold")
    @classmethod
    def _known_rule(cls, rule: float | str) -> float | str:
        if isinstance(rule, str) and not re.fullmatch(r"auto|max_sss|p\d\d?(\.\d+)?", rule):
            raise ValueError("must be `auto`, `max_sss`, a percentile such as `p10`, or a number between 0 and 1")
        return rule


class NeighbourLayers(Section):
    layers: Literal["ranges", "records"] = Field(
        default="ranges", description="A neighbour's layer is its modelled range, or the cells with its records."
    )
    species: Names | Annotated[int, Field(ge=1)] = Field(
        default=150, description="The neighbours by name, or a number N for the N most recorded."
    )
    needs: dict[str, Names] = Field(
        default={}, description="Who depends on whom. If given, a species takes only the layers of those it needs."
    )
    reach_km: float = Field(default=500, gt=0, description="A neighbour's range lies this near its records.")

    @model_validator(mode="after")
    def _no_circle(self) -> Self:
        needs = {species_key(name): list(map(species_key, needed)) for name, needed in self.needs.items()}
        try:
            TopologicalSorter(needs).prepare()
        except CycleError as error:
            circle = " -> ".join(error.args[1])
            raise ValueError(f"`needs` goes in a circle ({circle}), so a species would predict itself") from None
        return self


class Cooccurrence(NeighbourLayers):
    dispersal_km: float = Field(default=500, ge=0, description="How far neighbours can spread by a scenario's time.")
    baseline_year: int = Field(default=2000, description="The year of today's layers, where recurrent steps start.")
    step_years: int = Field(default=10, ge=1, description="The length of a recurrent step.")

    @model_validator(mode="before")
    @classmethod
    def _switched_on(cls, given: Any) -> Any:
        return {} if given is True else given

    def steps_to(self, scenario: Scenario) -> int:
        """How often the neighbours move on the way to a scenario."""
        if scenario.neighbours == "recurrent" and scenario.year is not None:
            return max(1, ceil(abs(scenario.year - self.baseline_year) / self.step_years))
        return int(scenario.neighbours != "today" and self.layers == "ranges")


def groups_of(scenarios: Mapping[str, Scenario]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name, scenario in scenarios.items():
        if scenario.group:
            groups.setdefault(scenario.group, []).append(name)
    return groups


def check_projection(scenarios: Mapping[str, Scenario], cooccurrence: Cooccurrence | None, has_grid: bool) -> None:
    """Refuse what the sections allow one by one, but not together."""
    if (scenarios or cooccurrence) and not has_grid:
        key = "scenarios" if scenarios else "cooccurrence"
        advice = "with a table, set `predictors.coordinates: false` and give other conditions as `sites`"
        raise InputError(f"`{key}` needs `predictors.rasters`; {advice}")
    for names in (list(scenarios), list(groups_of(scenarios))):
        if len({name.casefold() for name in names}) < len(names):
            raise InputError("`scenarios`: two names differ only in letter case, so their files could be one")
    for group, members in groups_of(scenarios).items():
        if len(members) < 2:
            raise InputError(f"`scenarios.{members[0]}`: no other scenario is in the group {group!r}")
    for name, scenario in scenarios.items():
        if fault := _fault_in(name, scenario, cooccurrence):
            raise InputError(f"`scenarios.{name}`: {fault}")


def _fault_in(name: str, scenario: Scenario, cooccurrence: Cooccurrence | None) -> str | None:
    if re.fullmatch(r"(?i)(current|distribution)(\..*)?", name):
        return "today's maps bear this name; choose another"
    if cooccurrence is None:
        return "`neighbours` needs `cooccurrence`" if scenario.neighbours else None
    if cooccurrence.layers == "records" and scenario.neighbours in ("two_step", "recurrent"):
        return "predicted ranges cannot stand in for layers of records; set `cooccurrence.layers: ranges`"
    if scenario.neighbours == "recurrent" and scenario.year is None:
        return "a recurrent projection needs the scenario's `year`"
    if cooccurrence.steps_to(scenario) > MAX_STEPS:
        return f"would take more than {MAX_STEPS} steps; raise `cooccurrence.step_years`"
    return None
