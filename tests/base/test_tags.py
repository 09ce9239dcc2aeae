import ast
import dataclasses
import pkgutil
import sys
from importlib import import_module
from types import SimpleNamespace
from typing import get_args, get_type_hints

import pytest

from rangecast.base.home import PACKAGE, WORKFLOW
from rangecast.base.storage import load, save
from rangecast.base.tags import TAGS, class_of, tag_of
from rangecast.layers.stack import Grid


def dataclasses_in(hint):
    own = {hint} if dataclasses.is_dataclass(hint) else set()
    return own.union(*map(dataclasses_in, get_args(hint)))


def test_each_tag_leads_to_a_dataclass_of_its_own():
    assert all(dataclasses.is_dataclass(class_of(tag)) for tag in TAGS)
    assert [tag_of(class_of(tag)) for tag in TAGS] == list(TAGS)


def test_every_stored_dataclass_has_a_tag():
    """Those that some code loads, those that keep the models' contract, and all that a tagged one holds."""
    tagged = set(map(class_of, TAGS))
    loaded = {
        ast.unparse(node.args[1]).rpartition(".")[2]
        for path in [*PACKAGE.rglob("*.py"), *(WORKFLOW / "scripts").glob("*.py")]
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("load", "storage.load")
    }
    assert "Model" in loaded
    assert loaded - {"object", "list", "dict"} <= {cls.__name__ for cls in tagged}

    modules = [import_module(m.name) for m in pkgutil.iter_modules([str(PACKAGE / "models")], "rangecast.models.")]
    defined = {value for module in modules for value in vars(module).values() if dataclasses.is_dataclass(value)}
    assert {cls for cls in defined if hasattr(cls, "log_intensity") or hasattr(cls, "for_species")} <= tagged
    assert {held for cls in tagged for hint in get_type_hints(cls).values() for held in dataclasses_in(hint)} <= tagged


def test_a_class_without_a_tag_is_not_stored(tmp_path):
    with pytest.raises(TypeError, match="Stray cannot be stored until it has a tag"):
        save(tmp_path / "s", dataclasses.make_dataclass("Stray", [])())
    assert not (tmp_path / "s").exists()


def test_a_file_opens_after_its_class_has_moved(tmp_path, monkeypatch):
    save(tmp_path / "g", Grid("x", [1.5], 2, 3))
    moved = dataclasses.make_dataclass("Lattice", ["crs", "transform", "height", "width"])
    monkeypatch.setitem(sys.modules, "rangecast.elsewhere", SimpleNamespace(Lattice=moved))
    monkeypatch.setitem(TAGS, "Grid", "elsewhere.Lattice")
    monkeypatch.setattr("rangecast.base.storage.class_of", class_of.__wrapped__)
    assert load(tmp_path / "g", moved) == moved("x", [1.5], 2, 3)
