import ast
import os

import pytest

from rangecast.base.home import PACKAGE, WORKFLOW
from rangecast.models.registry import MODELS
from rangecast.runner.digests import code_of, content_digest

SCRIPTS = WORKFLOW / "scripts"
DRAWING = {"summarise", "write_report", "find_indicators"} | {path.stem for path in SCRIPTS.glob("plot_*.py")}


def library_files(script, model=None):
    files = code_of(SCRIPTS / f"{script}.py", model)
    return {path.relative_to(PACKAGE).as_posix() for path in files if path.is_relative_to(PACKAGE)}


def test_a_large_file_is_known_by_its_content_whatever_its_date(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "layer.tif").write_bytes(b"a" * 100_000)
    os.utime(path, (1e9, 1e9))
    first, changed = content_digest(path), path.stat().st_ctime_ns
    while path.stat().st_ctime_ns == changed:
        path.write_bytes(b"b" * 100_000)
        os.utime(path, (1e9, 1e9))
    assert content_digest(path) != first
    path.write_bytes(b"a" * 100_000)
    assert content_digest(path) == first


@pytest.mark.parametrize("script", sorted({path.stem for path in SCRIPTS.glob("*.py")} - DRAWING - {"checksum"}))
def test_no_step_of_the_science_depends_on_the_report(script):
    assert not [name for name in library_files(script) if name.startswith("report/")]


def test_only_the_page_depends_on_its_style_sheet():
    assert [script for script in DRAWING if "report/templates/report.css" in library_files(script)] == ["write_report"]


def test_training_depends_on_its_own_model_and_mapping_on_all():
    assert "pointprocess/lasso.py" in library_files("train", "maxent")
    assert not {"models/trees.py", "networks/engine.py"} & library_files("train", "maxent")
    assert "networks/engine.py" in library_files("train", "dnn")
    assert {f"models/{name}.py" for name in [*MODELS, "ensemble"]} <= library_files("map_current")


def test_every_import_of_the_library_is_followed():
    """Imports are found by a pattern, which Python's own parser must agree with."""
    for path in [*SCRIPTS.glob("*.py"), *PACKAGE.glob("*/*.py")]:
        found = code_of(path)
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                assert not node.level, path
                for name in (node.module, *(f"{node.module}.{alias.name}" for alias in node.names)):
                    module = PACKAGE.parent / f"{name.replace('.', '/')}.py"
                    assert module in found or not module.exists(), (path, name)
