"""Read the occurrence files once, clean them, and decide which species are modelled."""

import logging
from pathlib import Path

from rangecast.base.tables import write_table
from rangecast.layers.cache import CachedStack
from rangecast.records.cleaning import clean
from rangecast.records.fates import ROW_GROUP, write_fates
from rangecast.records.provenance import write_provenance
from rangecast.records.roster import write_roster
from rangecast.records.settings import Filters, Occurrences


def main(
    files: list[Path],
    synonyms: list[Path],
    range_maps: list[Path],
    stack: Path,
    species: Path,
    kept: Path,
    fates: Path,
    provenance: Path,
    cleaning: Path,
    occurrences: Occurrences,
    filters: Filters,
    wanted: list[str] | int,
    min_records: int,
) -> None:
    cleaned = clean(files, CachedStack(stack), occurrences, filters, wanted, min_records, synonyms, range_maps)
    for note in cleaned.provenance.notes:
        logging.warning(note)
    write_roster(species, cleaned.roster)
    write_provenance(provenance, cleaned.provenance)
    write_table(cleaning, cleaned.counts)
    cleaned.kept.write_parquet(kept, compression="lz4", row_group_size=ROW_GROUP)
    write_fates(fates, cleaned.fates)
