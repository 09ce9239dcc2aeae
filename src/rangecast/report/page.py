"""The report as one HTML file. Every text is escaped; figures are linked, not embedded, to keep the page light."""

from collections.abc import Mapping, Sequence
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from rangecast.base.wording import counted
from rangecast.models.registry import MODELS, module_of
from rangecast.ranges.distribution import REDRAWINGS
from rangecast.records.rules import RULES
from rangecast.report.exhibits import Chapter
from rangecast.report.findings import Findings
from rangecast.report.provenance import InputFile, Release, versions
from rangecast.sampling.settings import WITH_TARGET_GROUP


def render(
    config: Mapping[str, Any],
    findings: Findings | None,
    overview: Sequence[Chapter],
    studies: Sequence[Chapter],
    inputs: Sequence[InputFile],
    code: str,
    release: Release,
) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number=number,
        cell=cell,
        rounded=rounded,
        percent=percent,
        yaml=_as_yaml,
        described=_description,
        counted=counted,
    )
    return environment.get_template("report.html").render(
        config=config,
        run=findings,
        overview=overview,
        studies=studies,
        inputs=inputs,
        code=code,
        versions=versions(release),
        rules=RULES,
        models=MODELS,
        redrawings=REDRAWINGS,
        with_target_group=WITH_TARGET_GROUP,
    )


def number(value: float | str | None, decimals: int = 0) -> str:
    return "" if value is None else f"{float(value):z,.{decimals}f}"


def rounded(value: str | None) -> str:
    """A figure that was rounded to what it can claim."""
    return "" if value is None else f"{float(value):z,.15g}"


def percent(share: str | None) -> str:
    return "" if share is None else number(100 * float(share))


def cell(value: str | None, is_number: bool) -> str:
    """A table's cell as read from a CSV file. Numbers keep three significant digits, and all that precede the point."""
    if value is None or not is_number:
        return value or ""
    return number(value) if abs(float(value)) >= 100 else f"{float(value):z.3g}"


def _as_yaml(value: Any, inline: bool = True) -> str:
    text = yaml.safe_dump(value, default_flow_style=inline or None, sort_keys=False, allow_unicode=True)
    return " ".join(text.split())[1:-1] if inline else text


def _description(model: str) -> str:
    """A model describes itself in the first line of its module."""
    return (module_of(model).__doc__ or model).splitlines()[0]
