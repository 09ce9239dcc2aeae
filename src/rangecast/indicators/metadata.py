"""The table of samples, and which of its columns holds an abundance table's ids."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from rangecast.base.errors import InputError
from rangecast.base.names import sample_key
from rangecast.base.tables import read_table, require_column, require_legible
from rangecast.indicators.settings import Study


class Metadata:
    def __init__(self, path: Path, study: Study) -> None:
        named = [name for name in (study.class_column, study.block_column, study.id_column) if name]
        self.path, self.frame = path, read_table(path, named)
        self.columns = {name: require_column(self.frame, path, name) for name in named}
        """The file's own spelling of each column that the config names."""
        for column in self.columns.values():
            require_legible(self.frame[column], path)
        searched = [self.columns[study.id_column]] if study.id_column else self.frame.columns
        self.keys = {name: [sample_key(cell or "") for cell in self.frame[name]] for name in searched}

    def __getitem__(self, name: str) -> pl.Series:
        return self.frame[self.columns[name]]

    def best_columns(self, ids: Sequence[str]) -> tuple[int, list[str]]:
        """The most of these ids that any column holds, and the columns that do."""
        wanted = set(map(sample_key, ids)) - {""}
        held = {name: len(wanted.intersection(keys)) for name, keys in self.keys.items()}
        most = max(held.values())
        return most, [name for name in held if held[name] == most]

    def id_column(self, ids: Sequence[str], table: Path) -> str:
        most, (best, *others) = self.best_columns(ids)
        # Numbered samples always match a few ages or depths by chance.
        if most <= min(len(ids), len(set(self.keys[best]))) / 2:
            raise InputError(
                f"{self.path}: no column holds the sample ids of {table}, such as {', '.join(map(repr, ids[:3]))}"
                + (f"; the best, {best!r}, has only {most} of {len(ids)}" if most else "")
            )
        wanted = set(map(sample_key, ids))
        for other in others:
            if any(a != b and (a in wanted or b in wanted) for a, b in zip(self.keys[best], self.keys[other])):
                raise InputError(
                    f"{self.path}: both {best!r} and {other!r} could hold the sample ids; name one as `id_column`"
                )
        return best
