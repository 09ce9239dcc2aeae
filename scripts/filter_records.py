"""Take one species' records out of the cleaned ones."""

import logging
from pathlib import Path

from rangecast.base.storage import save
from rangecast.base.tables import write_table
from rangecast.layers.cache import CachedStack
from rangecast.records.fates import read_fates
from rangecast.records.kept import read_presences


def main(kept: Path, fates: Path, stack: Path, presences: Path, records: Path, species: str, digest: str) -> None:
    logging.getLogger("rangecast").info("The records of %s have the digest %s", species, digest)
    (own,) = read_presences(kept, CachedStack(stack), species)
    save(presences, own)
    write_table(records, read_fates(fates, species))
