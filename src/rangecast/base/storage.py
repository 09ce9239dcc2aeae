"""Dataclasses stored as data: one `.npz` of arrays and a JSON outline, never pickle.

Fields may hold arrays, numbers, text, None, lists, dicts with text keys and the dataclasses in `tags.py`.
Changing a stored class's fields needs a new format, and a step in `migrations.py`.
"""

import dataclasses
import json
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile

import numpy as np

from rangecast.base.errors import InputError
from rangecast.base.migrations import migrate
from rangecast.base.tags import TAGS, class_of, tag_of

FORMAT_VERSION = 3
# A member of a zip file costs far more to open than a small array does to read, so small arrays share one.
SMALL_BYTES = 2**18
T = TypeVar("T")


def save(path: Path, stored: object) -> None:
    arrays: dict[str, Any] = {}
    small, offsets = bytearray(), dict[bytes, int]()

    def outline(value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.nbytes < SMALL_BYTES and value.dtype.kind in "biuf":
            content = value.tobytes()
            if content not in offsets:
                offsets[content] = len(small)
                small.extend(content)
            return {"small": [value.shape, value.dtype.str, offsets[content]]}
        if isinstance(value, np.ndarray):
            # An array that two objects share, as an ensemble and its members do, is written once.
            name, _ = arrays.setdefault(str(id(value)), (f"array{len(arrays)}", value))
            return {"array": name}
        if dataclasses.is_dataclass(value):
            return {
                "type": tag_of(type(value)),
                "fields": {f.name: outline(getattr(value, f.name)) for f in dataclasses.fields(value)},
            }
        if isinstance(value, dict):
            return {"mapping": {key: outline(item) for key, item in value.items()}}
        if isinstance(value, list | tuple):
            return [outline(item) for item in value]
        return value.item() if isinstance(value, np.generic) else value

    text = json.dumps({"format": FORMAT_VERSION, "content": outline(stored)})
    arrays["small"] = "small", np.frombuffer(small, np.uint8)
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, outline=np.frombuffer(text.encode(), np.uint8), **dict(arrays.values()))


def load(path: Path, expected: type[T]) -> T:
    try:
        with np.load(path) as file:
            arrays = dict(file)
        header = json.loads(arrays["outline"].tobytes())
    except (OSError, EOFError, BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"{path}: not a whole file written by Rangecast ({error})") from error
    if header["format"] > FORMAT_VERSION:
        raise InputError(f"{path}: written by a newer Rangecast (format {header['format']}); upgrade to open it")

    def rebuild(node: Any) -> Any:
        match node:
            case str() | int() | float():
                return node
            case {"small": [shape, dtype, offset]}:
                return np.ndarray(shape, dtype, arrays["small"], offset).copy()
            case {"array": name}:
                return arrays[name]
            case {"mapping": mapping}:
                return {key: rebuild(item) for key, item in mapping.items()}
            case {"type": kind, "fields": fields}:
                tag, fields = migrate(header["format"], kind, {key: rebuild(item) for key, item in fields.items()})
                if tag not in TAGS:
                    raise InputError(f"{path}: holds an unknown kind of object, {kind}; run its project again")
                try:
                    return class_of(tag)(**fields)
                except TypeError as error:
                    raise InputError(f"{path}: holds an outdated {tag}; run its project again") from error
            case list():
                return [rebuild(item) for item in node]
        return node

    stored = rebuild(header["content"])
    if not isinstance(stored, expected):
        raise InputError(f"{path}: holds a {type(stored).__name__}, not a {expected.__name__}")
    return stored
