"""A project's config: every stage's settings, laid over a preset and checked before any job starts."""

import re
from collections.abc import Mapping
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, get_args

import yaml
from pydantic import AfterValidator, Field, StringConstraints, ValidationError, create_model, field_validator

from rangecast.base.errors import InputError
from rangecast.base.home import WORKFLOW
from rangecast.base.section import Names, Section
from rangecast.evaluation.settings import EvaluationSettings
from rangecast.indicators.settings import Study
from rangecast.layers.settings import Predictors
from rangecast.models import ensemble
from rangecast.models.registry import DEFAULT_MODELS, DEFAULT_WITH_NEIGHBOURS, MODELS, known, module_of
from rangecast.projection.settings import Cooccurrence, ProjectionSettings, Scenario
from rangecast.recommendation.settings import RecommendationSettings
from rangecast.records.settings import Filters, Occurrences
from rangecast.retrieve.settings import Retrieval
from rangecast.sampling.settings import BackgroundKind, FoldSettings, PseudoAbsences
from rangecast.tuning.settings import Tuning

PRESETS = {path.stem: path for path in sorted((WORKFLOW / "config" / "presets").glob("*.yaml"))}
EnsembleSettings = ensemble.Settings


def _fit_for_a_file_name(name: str) -> str:
    if not name.replace("_", "").replace("-", "").replace(".", "").isalnum() or name.startswith((".", "-")):
        raise ValueError("this name becomes a file name, so it may hold only letters, digits, '_', '-' and '.'")
    return name


Label = Annotated[str, StringConstraints(max_length=100), AfterValidator(_fit_for_a_file_name)]


class Stages(Section):
    preset: str | None = Field(default=None, description="Settings to start from; any other key overrides them.")
    seed: int = Field(default=0, ge=0, description="All randomness follows from it.")
    occurrences: Occurrences | None = Field(default=None, description="The records.")
    species: Names | Annotated[int, Field(ge=1)] = Field(
        default=[], description="Names to model, or a number N for the N most recorded. By default, all in the file."
    )
    min_records: int = Field(default=10, ge=2, description="A species needs this many records after cleaning.")
    filters: Filters = Field(default=Filters(), description="Which records are dropped.")
    predictors: Predictors | None = Field(default=None, description="The environment.")
    background: BackgroundKind = Field(default="auto", description="What the presences are contrasted with.")
    pseudo_absences: PseudoAbsences = Field(default=PseudoAbsences(), description="How the background is drawn.")
    weight_records: bool = Field(
        default=True, description="Give less weight to records where a species is recorded far more densely than usual."
    )
    folds: FoldSettings = Field(default=FoldSettings(), description="How places are held out.")
    models: Names = Field(
        default=DEFAULT_MODELS,
        min_length=1,
        description="The final model is their ensemble. With `cooccurrence`, the default is `dnn`, `maxent`, `trees`.",
    )
    ensemble: EnsembleSettings = Field(default=EnsembleSettings(), description="How several models are combined.")
    evaluation: EvaluationSettings = Field(default=EvaluationSettings(), description="How models are scored.")
    sites: dict[Label, str] = Field(default={}, description="Tables of places to predict at, by name.")
    recommendation: RecommendationSettings = Field(
        default=RecommendationSettings(), description="Which species to expect at a place."
    )
    scenarios: dict[Label, Scenario] = Field(default={}, description="Layers of other climates, by name.")
    projection: ProjectionSettings = Field(default=ProjectionSettings(), description="How ranges are cut, and change.")
    cooccurrence: Cooccurrence | None = Field(default=None, description="Other species as predictors; off by default.")
    tuning: Tuning = Field(default=Tuning(), description="What the `tuning` target tries.")
    indicators: dict[Label, Study] = Field(default={}, description="Indicator studies, by name.")
    retrieve: Retrieval | None = Field(default=None, description="Records and layers to fetch into `resources/`.")

    @field_validator("models")
    @classmethod
    def _known_models(cls, names: list[str]) -> list[str]:
        return sorted({known(name.strip().lower()) for listed in names for name in listed.split(",")})


def _model_section(name: str) -> Any:
    settings = module_of(name).Settings
    return settings, Field(default=settings(), description=f"Settings of the `{name}` model.")


# Each model brings its own section, so adding one does not touch this file.
Config = create_model("Config", __base__=Stages, **{name: _model_section(name) for name in MODELS})


def load_config(given: Mapping[str, Any], source: str = "config.yaml") -> Stages:
    given = {
        key: value for key, value in given.items() if value is not None and (key, value) != ("cooccurrence", False)
    }
    preset = given.get("preset")
    if preset is not None and str(preset) not in PRESETS:
        raise InputError(f"{source}: there is no preset {preset!r}; choose from {', '.join(PRESETS)}")
    defaults = yaml.safe_load(PRESETS[preset].read_text(encoding="utf-8")) if preset else {}
    # A preset cannot know the names of a project's studies, so what it says of `indicators` goes for each of them.
    for_studies = defaults.pop("indicators", {})
    if isinstance(given.get("indicators"), Mapping):
        defaults["indicators"] = dict.fromkeys(given["indicators"], for_studies)
    try:
        config = Config.model_validate(_overlay(defaults, given))
    except ValidationError as error:
        raise InputError("\n".join(f"{source}: {_describe(fault)}" for fault in error.errors())) from None
    if (config.occurrences is None) != (config.predictors is None):
        raise InputError(f"{source}: distribution models need both `occurrences` and `predictors`")
    return _with_neighbour_models(config, source) if config.cooccurrence else config


def _with_neighbour_models(config: Stages, source: str) -> Stages:
    """Half of the usual ensemble takes no other species' layers, and would dilute what they show."""
    if "models" not in config.model_fields_set:
        return config.model_copy(update={"models": DEFAULT_WITH_NEIGHBOURS})
    if not any("neighbour" in MODELS[name].roles for name in config.models):
        raise InputError(f"{source}: none of `models` takes `cooccurrence`; {', '.join(DEFAULT_WITH_NEIGHBOURS)} do")
    return config


class _UniqueKeys(yaml.SafeLoader):
    """YAML lets the last of two equal keys win, which would drop a setting without a word."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        for key in keys:
            if keys.count(key) > 1:
                raise yaml.YAMLError(f"`{key}` is given twice")
        return super().construct_mapping(node, deep)

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        """YAML also reads `010` as 8 and `12:30` as 750."""
        value = super().construct_object(node, deep)
        if type(value) is int and re.fullmatch(r"0\d{2,}|.*:.*", node.value) and value > 7:
            raise yaml.YAMLError(f"`{node.value}` would be read as {value}; put it in quotation marks")
        return value


def read_yaml(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            return yaml.load(file, _UniqueKeys)
    except yaml.reader.ReaderError as error:
        raise InputError(f"{path}: is not plain UTF-8 text at position {error.position}; save it as that") from None
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise InputError(f"{path}: cannot be read: {error}") from None


def read_config(project: Path) -> Stages:
    path = project / "config.yaml"
    given = read_yaml(path)
    if not isinstance(given, dict):
        raise InputError(f"{path}: holds no settings; `rangecast init` writes an example")
    config = load_config(given, str(path))
    if not (config.occurrences or config.indicators):
        raise InputError(f"{path}: asks for nothing; give `occurrences` and `predictors`, or `indicators`")
    return config


def _overlay(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in over.items():
        nested = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = _overlay(merged[key], value) if nested else value
    return merged


def _describe(fault: Mapping[str, Any]) -> str:
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "model_type":
        return f"`{key}` takes keys under it, such as `{next(iter(section_at(fault['loc']).model_fields))}`"
    if fault["type"] == "string_type" and isinstance(fault["input"], bool | date):
        return f"`{key}`: YAML reads yes, no, on, off and dates as other things than text; put it in quotation marks"
    if fault["type"].endswith("_type") and fault["input"] is None:
        return f"`{key}` has no value; give one, or remove the key"
    if fault["type"] != "extra_forbidden":
        return f"`{key}`: {fault['msg'].removeprefix('Value error, ')}"
    keys = list(section_at(fault["loc"][:-1]).model_fields)
    close = get_close_matches(str(fault["loc"][-1]).lower(), keys, n=1)
    return f"unknown key `{key}`; " + (f"did you mean `{close[0]}`?" if close else f"known here: {', '.join(keys)}")


def section_in(annotation: Any) -> type[Section] | None:
    """The section inside a field's type, such as `Occurrences | None` or `dict[str, Study]`."""
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return annotation
    return next(filter(None, map(section_in, get_args(annotation))), None)


def section_at(keys: tuple[Any, ...]) -> type[Section]:
    section: type[Section] = Config
    for key in keys:
        if key in section.model_fields:
            section = section_in(section.model_fields[key].annotation) or section
    return section
