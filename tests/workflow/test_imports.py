"""Imports run one way, along the data flow."""

import ast

import pytest

from rangecast.base.home import PACKAGE

FLOW = [
    *("base", "retrieve", "demo", "layers", "records", "sampling", "networks", "kernels", "pointprocess", "models"),
    *("evaluation", "explanation", "prediction", "tuning", "recommendation", "ranges", "projection", "indicators"),
    *("report", "estimators", "config", "api", "runner", "cli"),
]


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_every_part_has_its_place():
    parts = {path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")}
    assert parts - {"__init__", "__main__"} == set(FLOW)


@pytest.mark.parametrize("part", FLOW)
def test_a_part_imports_only_those_before_it(part):
    files = [*PACKAGE.glob(f"{part}/*.py"), *PACKAGE.glob(f"{part}.py")]
    names = [name.split(".") for path in files for name in imported_by(path)]
    assert {name[1] for name in names if name[0] == "rangecast"} <= set(FLOW[: FLOW.index(part) + 1])
    assert part == "runner" or not [name for name in names if name[0].startswith("snakemake")]
