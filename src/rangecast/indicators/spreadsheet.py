"""Abundances in rows and columns: mothur shared files, BIOM's TSV export, and plain tables either way round."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain, compress
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from rangecast.base.errors import InputError
from rangecast.base.formats import open_table
from rangecast.base.header import UNNAMED
from rangecast.base.names import column_key, species_key
from rangecast.base.numerals import is_missing, to_numbers
from rangecast.base.tables import TOTALS, numbers, stripped
from rangecast.base.wording import listing
from rangecast.indicators.abundance import Abundance
from rangecast.indicators.metadata import Metadata
from rangecast.indicators.nontaxa import are_taxa, without_sum
from rangecast.indicators.taxonomy import RANKS, WHOLE, lineages_in

# Columns that hold no abundances, even if they hold numbers.
ID_NAMES = ("otuid", "otu", "asv", "featureid", "taxon", "species", "sample", "sampleid", "group", "site", "plot", "id")
OTHER_NAMES = ("label", "numotus", "confidence", "#")
REMARKS = ("author", "authors", "authority", "commonname", "vernacularname", "note", "notes", "remarks", "comments")
# Braun-Blanquet's classes and other marks that stand for an amount. A column of them is no column of labels.
_AMOUNT = r"^([+r]|2[abm]|<\s*[\d.,]+|[\d.,]+\s*%)$"
MAX_COLUMNS, MAX_CELLS = 200_000, 4_000_000_000


@dataclass(frozen=True)
class Sheet:
    labels: pl.DataFrame
    columns: list[str]
    values: csr_array


def read_spreadsheet(path: Path, metadata: Metadata) -> Abundance:
    sheet = _read_sheet(path, metadata)
    axes = {None: sheet.columns} | {ids.name: ids.fill_null("").to_list() for ids in sheet.labels}
    best = _axis_of_samples(axes, path, metadata)
    if best is not None:
        expected = {best, *metadata.columns.values()}
        unused = [name for name in sheet.labels.columns if name not in expected and column_key(name) not in OTHER_NAMES]
        return _only_taxa(Abundance(sheet.values, axes[best], sheet.columns, {}, []), unused, path, metadata)
    taxa = min(sheet.labels, key=_unfit_for_taxon_ids).name
    if metadata.most_held([taxa, *sheet.columns]) > metadata.most_held(sheet.columns):
        raise InputError(f"{path}: has no column that names the taxa; {taxa!r} is a sample")
    table = Abundance(sheet.values.T.tocsr(), sheet.columns, axes[taxa], lineages_in(sheet.labels, taxa), [])
    return _only_taxa(table, [], path, metadata)


def _axis_of_samples(axes: Mapping[str | None, list[str]], path: Path, metadata: Metadata) -> str | None:
    """The column of labels whose ids the metadata knows best, or None if it knows those in the header."""

    def evidence(name: str | None) -> tuple[bool, bool, bool, int]:
        # Plain numbers also match by chance, as those of rows and OTUs do. Names, or a match of all with all, do not.
        ids, held = axes[name], metadata.most_held(axes[name])
        most = min(len(ids), len(metadata.frame)) / 2
        named = metadata.most_held([one for one in ids if not re.fullmatch(r"[1-9]\d*", one)], species_key)
        return held > most, named > most, held == len(ids) == len(metadata.frame), held

    found = {name: evidence(name) for name in axes}
    in_rows = max((name for name in axes if name is not None), key=found.__getitem__)
    if not found[in_rows][-1] and not found[None][-1]:
        raise InputError(
            f"{metadata.path}: no column holds the sample ids of {path}, whose columns are {axes[None][0]!r} and so "
            f"on and whose rows are {axes[in_rows][0]!r} and so on"
        )
    if found[None][0] and found[None][:-1] == found[in_rows][:-1]:
        raise InputError(f"{path}: its rows and its columns both match the sample ids; give the taxa other names")
    return in_rows if found[in_rows] > found[None] else None


def _only_taxa(table: Abundance, unused: list[str], path: Path, metadata: Metadata) -> Abundance:
    kept = are_taxa(table.values, table.taxa, _described(path, metadata))
    unused = [*unused, *filter(None, compress(table.taxa, ~kept))]
    notes = [f"In {path.name}, these are not taxa: {listing(unused, 10)}."] if unused else []
    values = table.values if kept.all() else table.values[:, kept]
    return replace(table, values=values, taxa=list(compress(table.taxa, kept)), notes=notes)


def _described(path: Path, metadata: Metadata) -> list[str]:
    """The names of what is known about each sample."""
    return list(metadata.columns.values()) if path.samefile(metadata.path) else metadata.frame.columns


def _unfit_for_taxon_ids(column: pl.Series) -> tuple[bool, ...]:
    key = column_key(column.name)
    row_numbers = column.name.startswith(UNNAMED) and not _holds_text(column)
    describes = key in map(column_key, (*WHOLE, *RANKS, *OTHER_NAMES, *REMARKS))
    return describes and key not in ID_NAMES, column.is_duplicated().any(), row_numbers, describes


def _read_sheet(path: Path, metadata: Metadata) -> Sheet:
    """Read batch by batch, so that only the cells above zero are ever all in memory."""
    table = open_table(path, ("numOtus", "#OTU ID", "taxonomy"))
    if len(table.columns) > MAX_COLUMNS:
        raise InputError(f"{path}: has more than {MAX_COLUMNS:,} columns; turn it round or convert it to BIOM")
    batches = (batch for batch in table.batches(table.columns, MAX_CELLS // len(table.columns)) if batch.height)
    if (first := next(batches, None)) is None:
        raise InputError(f"{path}: has no rows")
    named = _label_columns(first, metadata, _described(path, metadata))
    columns = [name for name in table.columns if name not in named]
    if columns and column_key(columns[-1]) in TOTALS:
        columns.pop()
    if not columns:
        raise InputError(f"{path}: has no columns of numbers")
    parts = [
        (stripped(pl.DataFrame([batch[name] for name in named])), _sparse(batch, columns, path))
        for batch in chain([first], batches)
    ]
    labels, values = pl.concat(part[0] for part in parts), vstack([part[1] for part in parts], format="csr")
    names = labels.select(pl.coalesce(pl.all())).to_series()
    kept = ~is_missing(names).to_numpy() | (np.diff(values.indptr) > 0)
    if kept.any():
        last = int(np.flatnonzero(kept)[-1])  # totals, with or without a label
        kept[last] = column_key(names[last]) not in TOTALS if names[last] else without_sum(values.T, kept)[last]
    if not kept.any():
        raise InputError(f"{path}: has no rows")
    return Sheet(labels.filter(kept), columns, values[kept])


def _label_columns(batch: pl.DataFrame, metadata: Metadata, described: list[str]) -> list[str]:
    keys = {*ID_NAMES, *OTHER_NAMES, *REMARKS, *map(column_key, (*WHOLE, *RANKS, *described))}
    named = [c.name for c in batch if column_key(c.name) in keys or c.name.startswith(UNNAMED) or _holds_text(c)]
    # A few percentages beside plain amounts describe the sample, as bare ground does.
    others = batch.drop(named)
    if others.width:
        cells = pl.concat([column.alias("") for column in others]).str.contains("%", literal=True).fill_null(False)
        percent = cells.to_numpy().reshape(others.width, -1).any(axis=1)
        named += compress(others.columns, percent & (percent.mean() < 0.5))
    # Ids that are numbers, under a name of the user's own, can only be the first column.
    first = batch.to_series().drop_nulls().to_list()
    all_samples = batch.height / 2 < len(first) <= len(metadata.frame) and metadata.most_held(first) == len(first)
    if all_samples or not any(batch[name].drop_nulls().n_unique() > batch.height / 2 for name in named):
        named.insert(0, batch.columns[0])
    return list(dict.fromkeys(named))


def _holds_text(column: pl.Series) -> bool:
    """Whether most cells are words. A few among numbers are faults, which `numbers` will name."""
    if (column[0] or "").isdigit() and (column[-1] or "").isdigit():
        return False
    cells = stripped(column.alias("cells").to_frame()).to_series()
    filled = cells.filter(~is_missing(cells))
    return 2 * to_numbers(filled.filter(~filled.str.contains(_AMOUNT))).null_count() > len(filled)


def _amounts(cells: pl.Series, path: Path) -> np.ndarray:
    return numbers(stripped(cells.str.strip_chars_end("% ").to_frame()), cells.name, path)


def _sparse(batch: pl.DataFrame, columns: list[str], path: Path) -> csr_array:
    cells = pl.concat([batch[name] for name in columns], rechunk=True).alias("abundance")
    places = (cells != "0").arg_true()
    try:
        values = np.nan_to_num(_amounts(cells.gather(places), path))
    except InputError:
        for name in columns:  # slower, but says where
            _amounts(batch[name], path)
        raise
    column, row = np.divmod(places.to_numpy()[values != 0], batch.height)
    return csr_array((values[values != 0], (row, column)), shape=(batch.height, len(columns)))
