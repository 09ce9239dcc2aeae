"""The table of samples, and which of its columns holds an abundance table's ids."""

from collections.abc import Callable, Sequence
from pathlib import Path

import polars as pl

from rangecast.base.errors import InputError
from rangecast.base.names import sample_key, species_key
from rangecast.base.tables import read_table, require_column, require_legible
from rangecast.indicators.settings import Study

Key = Callable[[str], str]


class Metadata:
    def __init__(self, path: Path, study: Study) -> None:
        named = [name for name in (study.class_column, study.block_column, study.id_column) if name]
        self.path, self.frame = path, read_table(path, named)
        self.columns = {name: require_column(self.frame, path, name) for name in named}
        """The file's own spelling of each column that the config names."""
        for column in self.columns.values():
            require_legible(self.frame[column], path)
        searched = [self.columns[study.id_column]] if study.id_column else self.frame.columns
        self._keys: dict[Key, dict[str, list[str]]] = {
            key: {name: [key(cell or "") for cell in self.frame[name]] for name in searched}
            for key in (species_key, sample_key)
        }

    def __getitem__(self, name: str) -> pl.Series:
        return self.frame[self.columns[name]]

    def most_held(self, ids: Sequence[str], key: Key = sample_key) -> int:
        """The most of these ids that any column holds."""
        return max(self._held(ids, key).values())

    def id_column(self, ids: Sequence[str], table: Path) -> tuple[str, Key]:
        """The column that holds these ids, and what makes two spellings one id."""
        exact, loose = self._held(ids, species_key), self._held(ids, sample_key)
        scores = {name: (max(exact[name], loose[name]), exact[name]) for name in exact}
        best, *others = (name for name in scores if scores[name] == max(scores.values()))
        # Rewritten ids are allowed for only where that finds more, and merges no two of either file.
        listed = self._keys[species_key][best]
        merges = any(len(set(map(sample_key, own))) < len(set(map(species_key, own))) for own in (ids, listed))
        key, most = (
            (sample_key, loose[best]) if loose[best] > exact[best] and not merges else (species_key, exact[best])
        )
        keys, wanted = self._keys[key], set(map(key, ids))
        # Numbered samples always match a few ages or depths by chance.
        if most <= min(len(ids), len(set(keys[best]))) / 2:
            raise InputError(
                f"{self.path}: no column holds the sample ids of {table}, such as {', '.join(map(repr, ids[:3]))}"
                + (f"; the best, {best!r}, has only {most} of {len(ids)}" if most else "")
            )
        for other in others:
            if any(a != b and (a in wanted or b in wanted) for a, b in zip(keys[best], keys[other])):
                raise InputError(
                    f"{self.path}: both {best!r} and {other!r} could hold the sample ids; name one as `id_column`"
                )
        return best, key

    def _held(self, ids: Sequence[str], key: Key) -> dict[str, int]:
        wanted = set(map(key, ids)) - {""}
        return {name: len(wanted.intersection(keys)) for name, keys in self._keys[key].items()}
