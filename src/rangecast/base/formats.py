"""The kinds of file that hold a table, each opened as column names and a stream of text rows."""

import bz2
import gzip
import lzma
import os
import sqlite3
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

import polars as pl

from rangecast.base.delimited import Layout, Opener, find_layout, read_batches
from rangecast.base.errors import InputError
from rangecast.base.header import HEAD_ROWS, column_names, find_header, matches

BATCH_ROWS = 200_000
# Rows are estimated from this much of a file, and a file well past its limit is refused on that alone.
SAMPLE_BYTES, ESTIMATE_MARGIN = 2**23, 1.05
_COMPRESSED: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh9": bz2.open, b"\xfd7zXZ": lzma.open}
_DAMAGE = (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, sqlite3.Error, NotImplementedError)


@dataclass
class Table:
    path: Path  # what messages call it
    columns: list[str]
    read: Callable[[Sequence[int]], Iterator[pl.DataFrame]]  # the columns at these positions, in this order
    likely_rows: Callable[[], int] = int  # without reading them; 0 where that cannot be told

    def batches(self, columns: Sequence[str], most_rows: int) -> Iterator[pl.DataFrame]:
        """These columns as text, a stretch of rows at a time."""
        position = {name: number for number, name in enumerate(self.columns)}
        wanted = set(columns)
        with blaming(self.path):
            for number, name in enumerate(self.columns):
                if position[name] != number and name in wanted:
                    raise InputError(f"has two columns named {name!r}")
            limit, rows = f"the limit for a table of this kind and width is {most_rows:,}", 0
            if (likely := self.likely_rows()) > ESTIMATE_MARGIN * most_rows:
                raise InputError(f"has about {float(f'{likely:.2g}'):,.0f} rows, and {limit}")
            for batch in self.read([position[name] for name in columns]):
                if (rows := rows + len(batch)) > most_rows:
                    raise InputError(f"has too many rows: {limit}")
                batch.columns = list(columns)
                yield batch


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Name the file in whatever goes wrong with it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (*_DAMAGE, pl.exceptions.ComputeError) as error:
        raise InputError(f"{path}: cannot be read; it may be damaged or cut short ({error})") from None


def name_of(table: Path | Table) -> Path:
    return table.path if isinstance(table, Table) else table


def open_table(
    path: Path | Table, expected: Collection[str] = (), part: str | None = None, query: str | None = None
) -> Table:
    """A file's table, whatever the file is called. Of several sheets, tables or zipped files, `part` names the one."""
    if isinstance(path, Table):
        return path
    with blaming(path):
        with path.open("rb") as file:
            start = file.read(16)
        if start.startswith(b"SQLite format 3"):
            return _database(path, expected, part, query)
        if start.startswith(b"PAR1"):
            return typed_table(path, pl.scan_parquet(path, glob=False))
        if start.startswith(b"\xd0\xcf\x11\xe0"):
            return _workbook(path, expected, part)
        if start.startswith(b"PK\x03\x04"):
            return _zipped(path, expected, part)
        unpack: Any = next((unpack for magic, unpack in _COMPRESSED.items() if start.startswith(magic)), open)
        opener: Opener = partial(unpack, path, "rb")
        return text_table(path, opener, find_layout(opener, expected))


def text_table(path: Path, opener: Opener, layout: Layout) -> Table:
    return Table(path, layout.names, partial(read_batches, opener, layout), partial(_likely_lines, path, opener))


def _likely_lines(path: Path, opener: Opener) -> int:
    with opener() as stream:
        sample = stream.read(SAMPLE_BYTES)
        if isinstance(stream, zipfile.ZipExtFile):
            with zipfile.ZipFile(path) as archive:
                share = len(sample) / archive.getinfo(stream.name).file_size
        else:  # of the file as it is stored, compressed or not
            share = os.lseek(stream.fileno(), 0, os.SEEK_CUR) / path.stat().st_size
    return round(sample.count(b"\n") / share)


def open_member(path: Path, member: str) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        return archive.open(member)  # keeps the file open until it is closed itself


def _choose(parts: Sequence[str], part: str | None, opened: Callable[[str], Table], expected: Collection[str]) -> Table:
    if part is not None and part not in parts:
        raise InputError(f"has no table named {part!r}; it has {', '.join(parts)}")
    tables = {name: opened(name) for name in ([part] if part else parts)}
    if not tables:
        raise InputError("holds no table")
    scores = {name: matches(table.columns, expected) for name, table in tables.items()}
    best = [name for name in tables if scores[name] == max(scores.values())]
    if len(best) > 1 and scores[best[0]]:
        raise InputError(f"has several tables that fit ({', '.join(best)}); keep one, or name it in the config")
    return tables[best[0]]


def _zipped(path: Path, expected: Collection[str], part: str | None) -> Table:
    with zipfile.ZipFile(path) as archive:
        members = [PurePosixPath(name) for name in archive.namelist()]
    if any(str(member).startswith("xl/workbook") or str(member) == "content.xml" for member in members):
        return _workbook(path, expected, part)
    visible = [m for m in members if m.suffix.lower() in (".csv", ".tsv", ".txt") and not m.name.startswith(".")]
    # A Darwin Core Archive without its descriptor, and then tables before notes.
    core = [member for member in visible if member.name == "occurrence.txt"]
    likely = visible if part else core or [member for member in visible if member.suffix.lower() != ".txt"] or visible

    def opened(member: str) -> Table:
        opener = partial(open_member, path, member)
        return text_table(path, opener, find_layout(opener, expected, quoted=not core))

    return _choose([str(member) for member in likely], part, opened, expected)


def _workbook(path: Path, expected: Collection[str], part: str | None) -> Table:
    import fastexcel

    def cells_of(name: str) -> pl.DataFrame:
        text, exact = (book.load_sheet(name, header_row=None, dtypes=kind).to_polars() for kind in ("string", "float"))
        # As text, a number comes with nine decimals, too few for a very small one.
        small = [pl.when(number.abs().is_between(0, 1e-3, "none")).then(number.cast(pl.String)) for number in exact]
        return text.select(pl.coalesce(tiny, cells).alias(cells.name) for tiny, cells in zip(small, text))

    try:
        book = fastexcel.read_excel(path.read_bytes())
        sheets = {name: cells_of(name) for name in book.sheet_names}
    except fastexcel.FastExcelError as error:
        raise InputError(f"cannot be read as a workbook ({error})") from None

    def opened(name: str) -> Table:
        head = sheets[name].head(HEAD_ROWS).fill_null("").rows()
        at = find_header(head, expected)
        return Table(path, column_names(head[at]), lambda wanted: iter([sheets[name][at + 1 :, list(wanted)]]))

    return _choose([name for name, cells in sheets.items() if len(cells)], part, opened, expected)


def typed_table(path: Path, file: pl.LazyFrame) -> Table:
    types = file.collect_schema()
    names = types.names()

    def column(name: str) -> pl.Expr:
        if types[name] == pl.List(pl.String):
            return pl.col(name).list.join(";")
        opaque = types[name].is_nested() or types[name] == pl.Binary
        return pl.repeat(None, pl.len(), dtype=pl.String).alias(name) if opaque else pl.col(name).cast(pl.String)

    def read(wanted: Sequence[int]) -> Iterator[pl.DataFrame]:
        return iter(file.select(column(names[n]) for n in wanted).collect_batches(chunk_size=BATCH_ROWS))

    return Table(path, column_names(names), read, lambda: file.select(pl.len()).collect().item())


def _database(path: Path, expected: Collection[str], part: str | None, query: str | None) -> Table:
    def connect() -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True))

    def selection(statement: str) -> Table:
        def read(wanted: Sequence[int]) -> Iterator[pl.DataFrame]:
            with connect() as connection:
                cursor = connection.execute(statement)
                while rows := cursor.fetchmany(BATCH_ROWS // 10):
                    cells = {str(n): [None if row[n] is None else str(row[n]) for row in rows] for n in wanted}
                    yield pl.DataFrame(cells, schema=dict.fromkeys(cells, pl.String))

        with connect() as connection:
            try:
                return Table(path, column_names([c[0] for c in connection.execute(statement).description or []]), read)
            except sqlite3.OperationalError as error:
                raise InputError(f"the query fails: {error}") from None

    if query:
        return selection(query)
    with connect() as connection:
        listed = connection.execute("SELECT name FROM sqlite_master WHERE type = 'view' OR rootpage AND type = 'table'")
        names = [name for (name,) in listed]
    return _choose(names, part, lambda name: selection('SELECT * FROM "{}"'.format(name.replace('"', '""'))), expected)
