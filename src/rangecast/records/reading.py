"""Tables of occurrences, each read in one pass that judges every record by its own cells."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from rangecast.base.errors import InputError
from rangecast.base.formats import Table, blaming, name_of, open_table
from rangecast.base.numerals import is_missing
from rangecast.base.pieces import parallel_map
from rangecast.base.tables import coordinates, data_rows, find_column, stripped
from rangecast.layers.stack import Stack
from rangecast.layers.table import layer_values
from rangecast.records import axes
from rangecast.records.archive import open_archive, read_credit
from rangecast.records.columns import EXPECTED, find_roles
from rangecast.records.observations import Observations
from rangecast.records.provenance import Provenance, RecordFile
from rangecast.records.rules import FATE, KEPT, RULES, drop
from rangecast.records.screening import failures, read_numbers, read_position
from rangecast.records.settings import Filters, Occurrences
from rangecast.records.taxa import Taxa

MAX_RECORDS = 200_000_000
BATCH_ROWS = 200_000
NEED_A_COLUMN = [
    rule for rule in RULES if FATE["absence"] <= FATE[rule] <= FATE["uncertain"] and "coordinates" not in rule
]


@dataclass
class Screened:
    """A batch of records, each judged by its own cells."""

    cells: pl.DataFrame  # by role
    xy: np.ndarray
    fate: np.ndarray
    values: np.ndarray
    rules: Collection[str]  # those that it has a column for
    unread: dict[str, str]


def read_records(
    source: Path | Table, occurrences: Occurrences, filters: Filters, stack: Stack, taxa: Taxa, provenance: Provenance
) -> Observations:
    archive, credit = (open_archive(source), read_credit(source)) if isinstance(source, Path) else (None, ("", []))
    path, expected = name_of(source), (*EXPECTED, *occurrences.columns.values())
    table = archive or open_table(source, expected, occurrences.table, occurrences.query)
    layers = [] if stack.grid else [layer.name for layer in stack.layers if layer.role == "environment"]
    predictors = [column for name in layers if (column := find_column(table, name))]
    roles = find_roles(table, occurrences.columns, predictors)
    unused = filters.unused(stack.grid is not None)

    parts: list[Observations] = []
    unread: dict[str, str] = {}
    countries: list[str | None] = []
    # Whether a predictor's `1,234` has a decimal mark may show only in the whole column.
    batches = _batches(table, [*roles.values(), *predictors], BATCH_ROWS if stack.grid else MAX_RECORDS)
    for batch in parallel_map(partial(_screen, path=path, roles=roles, filters=filters, stack=stack), batches):
        with blaming(path):
            cells = batch.cells.with_columns(file=len(provenance.sources) + 1)
            parts.append(Observations.of(taxa.number(batch.cells), batch.xy, batch.fate, batch.values, cells))
        unread = batch.unread | unread
        if "country" in roles and not countries:
            countries = batch.cells["country"].to_list()
    if not parts:
        raise InputError(f"{path}: holds no records, only a header")

    records = Observations.join(parts)
    parts.clear()
    if stack.grid:
        axes.to_degrees(records.xy, occurrences.crs, path)
        if "swapped_axes" not in unused:
            axes.refuse_swapped(records.xy, countries, stack, path, roles)
        drop(records.fate, ~axes.on_earth(records.xy), "invalid_coordinates")
    else:
        axes.require_background_system(records.xy, stack, path)
        drop(records.fate, ~np.isfinite(records.values).all(axis=1), "missing_predictors")

    provenance.notes += [f"{path.name}: {note}" for note in unread.values()]
    for rule in NEED_A_COLUMN:
        if rule not in batch.rules and rule not in unused:
            earlier = provenance.skipped.get(rule)
            provenance.skipped[rule] = f"{earlier}, {path.name}" if earlier else f"no column for it in {path.name}"
    kind = _kind(table, archive is not None)
    provenance.sources.append(RecordFile(str(path), kind, len(records.fate), *credit, roles))
    return records


def _screen(cells: pl.DataFrame, path: Path, roles: Mapping[str, str], filters: Filters, stack: Stack) -> Screened:
    batch = read_numbers(pl.DataFrame({role: cells[column] for role, column in roles.items()}))
    if stack.grid:
        batch = read_position(batch)
        xy, values = batch.select("x", "y").to_numpy(order="c", writable=True), np.empty((len(batch), 0))
    else:
        cells = stripped(cells)
        xy = coordinates(cells, path, roles)
        values = layer_values(cells, stack.layers, xy, path)
    failing, unused = failures(batch, filters), filters.unused(stack.grid is not None)
    codes = [pl.when(test).then(FATE[rule]) for rule, test in failing.items() if rule not in unused]
    fate = batch.with_columns(fate=pl.min_horizontal(*codes, KEPT).cast(pl.UInt8))["fate"].to_numpy(writable=True)
    return Screened(batch, xy, fate, values, failing.keys(), _unread_cells(cells, batch, roles))


def _batches(table: Table, columns: list[str], size: int) -> Iterator[pl.DataFrame]:
    """Batches of about this size, which is large enough to be worth their fixed costs."""
    waiting, rows = [], 0
    # The first column is often a record's number, which tells a record that lacks all else from an empty row.
    for batch in table.batches(list(dict.fromkeys([table.columns[0], *columns])), MAX_RECORDS):
        waiting.append(batch := data_rows(batch))
        if (rows := rows + len(batch)) >= size:
            yield pl.concat(waiting)
            waiting, rows = [], 0
    if rows:
        yield pl.concat(waiting)


def _unread_cells(cells: pl.DataFrame, batch: pl.DataFrame, roles: Mapping[str, str]) -> dict[str, str]:
    """For each column in which something was written that gave no number or year, a note with an example."""
    notes = {}
    for role, read in {"x": "x", "y": "y", "uncertainty": "uncertainty", "score": "score", "date": "year"}.items():
        if role in roles and batch[read].null_count() > cells[roles[role]].null_count():
            text = cells[roles[role]].filter(batch[read].is_null())
            for example in text.filter(~is_missing(text)).head(1):
                wanted = "date with a four-digit year" if role == "date" else "number"
                notes[role] = f"some cells of {roles[role]!r}, such as {example[:40]!r}, hold no {wanted}."
    return notes


def _kind(table: Table, is_archive: bool) -> str:
    if is_archive:
        return "Darwin Core Archive"
    if find_column(table, "gbifID"):
        return "GBIF download"
    return "iNaturalist export" if find_column(table, "quality_grade") else "table"
