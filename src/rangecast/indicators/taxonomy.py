"""Each taxon's lineage, as mothur, QIIME 2 and spreadsheets write it."""

import re
from collections.abc import Collection
from pathlib import Path

import polars as pl

from rangecast.base.errors import InputError
from rangecast.base.names import species_key
from rangecast.base.numerals import MISSING
from rangecast.base.tables import find_column, read_table
from rangecast.indicators.biom import artifact_member

WHOLE = ("taxonomy", "Consensus Lineage", "lineage", "taxon")
RANKS = ("domain", "kingdom", "phylum", "class", "order", "family", "genus", "species")
# Greengenes' and SILVA's rank prefixes, mothur's quotation marks and its support values.
_DECORATION = re.compile(r'^\s*([a-z]|D_\d+)__|"|\(\d+(\.\d+)?\)\s*$')


def ranks_of(lineage: str) -> list[str]:
    """The names from the highest rank down, as far as they are known."""
    names = (_DECORATION.sub("", rank).strip() for rank in re.split("[;|]", lineage))
    return ";".join("" if name.lower() in MISSING else name for name in names).rstrip(";").split(";")


def lineages_in(frame: pl.DataFrame, id_column: str) -> dict[str, str]:
    """From a column of whole lineages or a column per rank; none if the table has neither."""
    others = frame.drop(id_column)
    whole = find_column(others, *WHOLE)
    columns = [column for rank in RANKS if (column := find_column(others, rank))]
    # Beside columns of ranks, `taxon` is often just a name.
    if whole and (not columns or others[whole].str.contains("[;|]").any()):
        columns = [whole]
    if not columns:
        return {}
    joined = others[columns].select(pl.concat_str(pl.all().fill_null(""), separator=";")).to_series()
    return dict(zip(frame[id_column].fill_null(""), joined))


def read_taxonomy(path: Path, taxa: Collection[str]) -> dict[str, str]:
    frame = read_table(path, (*WHOLE, *RANKS), artifact_member(path, "taxonomy.tsv", "FeatureData[Taxonomy]"))
    by_key = {species_key(taxon): taxon for taxon in taxa}
    known = {ids.name: len(by_key.keys() & map(species_key, ids.drop_nulls())) for ids in frame}
    id_column = max(known, key=known.__getitem__)
    if not known[id_column]:
        raise InputError(f"{path}: no column holds the abundance table's taxa, such as {next(iter(taxa))!r}")
    if not (lineages := lineages_in(frame, id_column)):
        raise InputError(f"{path}: needs a column `taxonomy`, or columns such as `phylum` and `genus`")
    return {by_key[key]: lineage for taxon, lineage in lineages.items() if (key := species_key(taxon)) in by_key}
