"""From occurrence files to each species' kept records, with the fate of every record on the way."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from rangecast.base.formats import Table
from rangecast.base.wording import listing
from rangecast.layers.stack import Stack
from rangecast.records.judging import Judged, judge_on_grid, judge_with_values, sites_of
from rangecast.records.observations import Observations
from rangecast.records.provenance import Provenance
from rangecast.records.reading import read_records
from rangecast.records.roster import OK, Entry
from rangecast.records.rules import FATE, FATES, KEPT, RULES
from rangecast.records.selection import folder_of, select, status_of
from rangecast.records.settings import Filters, Occurrences
from rangecast.records.taxa import Taxa, Taxon, read_synonyms


@dataclass
class Cleaned:
    roster: list[Entry]
    counts: pl.DataFrame  # cleaning.csv
    kept: pl.DataFrame  # see records/kept.py
    fates: dict[str, Observations]  # of the modelled species
    provenance: Provenance


def clean(
    files: Sequence[Path | Table],
    stack: Stack,
    occurrences: Occurrences,
    filters: Filters,
    wanted: Sequence[str] | int,
    min_records: int,
    synonyms: Sequence[Path] = (),
    range_maps: Sequence[Path] = (),
) -> Cleaned:
    """`synonyms` and `range_maps` are the files that the settings of those names match."""
    unused = filters.unused(stack.grid is not None)
    provenance = Provenance(skipped=dict(unused))
    names = Taxa(read_synonyms(*synonyms) if synonyms else {})
    maps = None
    if "outside_range" not in unused:
        from rangecast.records.ranges import RangeMaps

        maps = RangeMaps(range_maps, names.accepted)
    records = Observations.join([read_records(path, occurrences, filters, stack, names, provenance) for path in files])
    taxa, position = names.merge(records.label)
    sizes = np.bincount(position)
    site = sites_of(records, stack) if stack.grid else None

    entries, tallies, kept, fates, unmapped = [], [], [], {}, []
    for taxon, rows in zip(taxa, np.split(np.argsort(position, kind="stable"), sizes.cumsum()[:-1])):
        own = records[rows]
        if taxon.above_species and "above_species" not in unused:
            own.fate[:] = FATE["above_species"]
        elif not taxon.name:
            own.fate[:] = own.fate.clip(max=FATE["unnamed"])
        in_range = maps.of(taxon.name) if maps else None
        if maps and not in_range and KEPT in own.fate:
            unmapped.append(taxon.name)
        if site is None:
            judged = judge_with_values(own)
        else:
            judged = judge_on_grid(own, site[rows], stack, in_range, filters.outlier_km, unused)
        tallies.append(tally := np.bincount(judged.records.fate, minlength=len(FATES)))
        kept.append(_kept_columns(judged))
        if taxon.name:
            places = np.count_nonzero(np.diff(kept[-1]["site"])) + 1
            status = status_of(taxon.name, tally, int(places), stack.size if stack.grid else None, min_records)
            folder, digest = folder_of(taxon.name), _digest(taxon, judged)
            entries.append(Entry(taxon.name, folder, taxon.group, status, len(rows), int(tally[KEPT]), digest))
            fates[taxon.name] = judged.records
    del records, site, position  # each species has its copy
    if unmapped:
        provenance.skipped["outside_range"] = (
            f"no range map for {len(unmapped)} of the species: {listing(unmapped, 10)}"
        )
    provenance.skipped = {rule: provenance.skipped[rule] for rule in RULES if rule in provenance.skipped}

    roster = select(entries, wanted, names.accepted)
    about = pl.DataFrame({"species": [taxon.name for taxon in taxa], "group": [taxon.group for taxon in taxa]})
    counts = about.select("species", read=sizes, **dict(zip(FATES, np.transpose(tallies))))
    columns = {name: np.concatenate([part[name] for part in kept]) for name in kept[0]}
    all_kept = about[np.repeat(np.arange(len(taxa)), counts["kept"])].hstack(pl.DataFrame(columns))
    modelled = {entry.species: fates[entry.species] for entry in roster if entry.status == OK}
    return Cleaned(roster, counts, all_kept, modelled, provenance)


def _kept_columns(judged: Judged) -> dict[str, np.ndarray]:
    rows = np.flatnonzero(judged.records.fate == KEPT)
    kept = judged.records[rows]
    columns = {"site": judged.site[rows], "x": kept.xy[:, 0], "y": kept.xy[:, 1], "count": judged.count}
    return columns | ({"values": kept.values} if kept.values.shape[1] else {})


def _digest(taxon: Taxon, judged: Judged) -> str:
    digest = hashlib.sha256(f"{taxon.name}\0{taxon.group}".encode())
    for array in (judged.records.xy, judged.records.fate, judged.records.fingerprint, judged.site):
        digest.update(array.data)
    return digest.hexdigest()[:16]
