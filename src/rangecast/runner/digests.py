"""Digests of what a job is made from: the content of its inputs, and the code that its script can reach."""

import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from rangecast.base.files import sha256_of, with_sources
from rangecast.base.home import PACKAGE
from rangecast.models.registry import MODELS
from rangecast.runner.locks import STATE

# A smaller file is read as soon as its remembered digest is.
REMEMBERED_BYTES = 2**15
# Parsing the whole library instead would slow every start by a third of a second.
IMPORT = re.compile(r"^ *(?:from|import) rangecast\.?([\w.]*)(?: import (\([^)]*\)|.*))?", re.M)


def content_digest(path: Path) -> str | None:
    """Of a file or folder, with whatever a VRT points to. None if it is absent."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("[!.]*") if file.is_file())
        return _digest(f"{file.relative_to(path)} {_file_digest(file)}" for file in files)
    if not path.exists():
        return None
    sources = with_sources(path)[1:]
    return _digest([_file_digest(path), *map(_file_digest, sources)]) if sources else _file_digest(path)


@cache
def code_digest(script: Path, model: str | None = None) -> str:
    return _digest(sorted(map(_source_digest, code_of(script, model))))


def library_digest() -> str:
    return _digest(sorted({_source_digest(file) for path in PACKAGE.glob("*/*.py") for file in _used_by(path)}))


def code_of(script: Path, model: str | None = None) -> set[Path]:
    """The script and the library's files that it imports, however deep.

    Models are loaded by name, so a script that handles them depends on `model`, or on all if it is for none.
    """
    files = _reached([script])
    if any(file.parent == PACKAGE / "models" for file in files):
        names = [model] if model else [*MODELS, "ensemble"]
        files |= _reached([PACKAGE / "models" / f"{name}.py" for name in names])
    return files


def _reached(waiting: list[Path]) -> set[Path]:
    found: set[Path] = set()
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            waiting += _used_by(file)
    return found


@cache
def _used_by(file: Path) -> list[Path]:
    """The file, the modules that it imports, and the templates beside it if it loads them."""
    text = file.read_text(encoding="utf-8") if file.suffix == ".py" else ""
    used = [file, *(file.parent.glob("templates/*") if "PackageLoader(" in text else [])]
    for module, names in IMPORT.findall(text):
        place = PACKAGE.joinpath(*module.split("."))
        modules = [place / name for name in ("__init__", *re.findall(r"\w+", names))] if place.is_dir() else [place]
        used += [path.with_suffix(".py") for path in modules]
    return [path for path in used if path.is_file()]


@cache
def _source_digest(file: Path) -> str:
    return sha256_of(file)


def _file_digest(file: Path) -> str:
    """A large file is read again only when its size or dates differ. No program can set the date of its last change."""
    status = file.stat()
    if status.st_size < REMEMBERED_BYTES:
        return sha256_of(file)
    note, state = (
        STATE / "digests" / _digest([str(file)]),
        f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}",
    )
    with suppress(OSError):
        digest, _, noted_state = note.read_text().partition(" ")
        if noted_state == state:
            return digest
    digest = sha256_of(file)
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(f"{digest} {state}")
    return digest


def _digest(lines: Iterable[str]) -> str:
    return hashlib.sha256(os.fsencode("\n".join(lines))).hexdigest()[:16]
