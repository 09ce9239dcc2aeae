"""A study's samples: read, joined with their classes and brought to one depth, with the fate of each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from rangecast.base.errors import InputError
from rangecast.base.formats import blaming
from rangecast.base.names import label_key, sample_key, species_key
from rangecast.base.tables import require_legible
from rangecast.indicators.abundance import Abundance, most_abundant
from rangecast.indicators.biom import read_biom
from rangecast.indicators.depth import as_reads, common_depth, rarefy
from rangecast.indicators.design import Design
from rangecast.indicators.metadata import Key, Metadata
from rangecast.indicators.settings import Study
from rangecast.indicators.spreadsheet import read_spreadsheet
from rangecast.indicators.taxonomy import read_taxonomy

FEWEST_PER_CLASS, MOST_CLASSES, MOST_SAMPLES = 3, 30, 20_000
# Not "none", which is a usual name for a control.
NO_VALUE = ("", "na", "n/a", "#n/a", "nan", "null", "not applicable", "not collected", "not provided", "missing")
USED = pl.col("status") == "used"


@dataclass(frozen=True)
class Survey:
    values: csr_array
    """A row per sample of the design and a column per taxon."""
    taxa: list[str]
    lineages: dict[str, str]
    classes: list[str]
    design: Design
    depth: int | None
    """The reads in every sample, if they were rarefied."""
    fates: pl.DataFrame
    """Every sample of either file, and whether it was used."""
    notes: list[str]


def read_abundance(path: Path, metadata: Metadata) -> Abundance:
    table = read_biom(path) or read_spreadsheet(path, metadata)
    for kind, names in (("sample", table.samples), ("taxon", table.taxa)):
        require_legible(names, path)
        counts = Counter(map(species_key, names))
        if "" in counts:
            raise InputError(f"{path}: a {kind} has no name")
        if twice := [name for name in names if counts[species_key(name)] > 1]:
            raise InputError(
                f"{path}: has the {kind} {twice[0]!r} twice; it needs one row or column for each. "
                "Pivot a list of counts, and keep one `label` of a mothur file"
            )
    if not (np.isfinite(table.values.data) & (table.values.data >= 0)).all():
        raise InputError(f"{path}: has negative or infinite abundances; give them untransformed")
    table.values.eliminate_zeros()
    return table


def read_survey(table: Path, metadata: Path, taxonomy: Path | None, study: Study, rng: np.random.Generator) -> Survey:
    described = Metadata(metadata, study)
    abundance = read_abundance(table, described)
    # Sorted by name, so that the order of rows and columns in the files changes no result.
    taxa = sorted(range(len(abundance.taxa)), key=lambda column: species_key(abundance.taxa[column]))
    fates = _join(abundance, described, *described.id_column(abundance.samples, table), study)
    used = fates.filter(USED)
    labels = _design(used, metadata, study)[1].labels
    values, depth = abundance.values[used["row"].to_numpy()][:, taxa], None
    with blaming(table):
        reads = as_reads(values, study.depth)
    if reads is not None and reads.nnz:
        totals = reads.sum(axis=1)
        depth = study.depth if isinstance(study.depth, int) else common_depth(totals, labels)
        fates = _leave_out(fates, pl.col("row").is_in(used["row"].filter(totals < depth).to_list()), "too few reads")
        fates = _without_small_classes(fates, study)
        values = rarefy(reads[used["row"].is_in(fates.filter(USED)["row"].to_list()).to_numpy()], depth, rng)
    classes, design = _design(fates.filter(USED), metadata, study)
    if len(most_abundant(values, 2)) < 2:
        raise InputError(f"{table}: fewer than two taxa occur in the samples used")
    lineages = read_taxonomy(taxonomy, abundance.taxa) if taxonomy else abundance.lineages
    names = [abundance.taxa[column] for column in taxa]
    return Survey(values, names, lineages, classes, design, depth, fates.drop("row"), abundance.notes)


def _join(abundance: Abundance, metadata: Metadata, id_column: str, key: Key, study: Study) -> pl.DataFrame:
    listed = pl.DataFrame(
        {
            "key": [key(cell or "") for cell in metadata.frame[id_column]],
            "listed": metadata.frame[id_column],
            "class": _unified(metadata[study.class_column], study.classes),
            "block": _unified(metadata[study.block_column]) if study.block_column else [None] * len(metadata.frame),
        },
        schema=dict.fromkeys(("key", "listed", "class", "block"), pl.String),
    )
    listed = listed.filter(pl.col("key") != "").unique(["key", "class", "block"], maintain_order=True)
    counted = pl.DataFrame(
        {
            "key": list(map(key, abundance.samples)),
            "sample": abundance.samples,
            "total": abundance.values.sum(axis=1),
        }
    ).with_row_index("row")
    fates = counted.join(listed, on="key", how="full", coalesce=True)
    # In one order however the ids are spelt, since the order decides the random draws.
    fates = fates.sort(pl.Series(list(map(sample_key, fates["key"]))), "key", "class", "block")
    if len(twice := fates.filter(pl.col("row").is_not_null() & pl.col("key").is_duplicated())):
        raise InputError(
            f"{metadata.path}: lists the sample {twice['sample'][0]!r} twice, in different classes or blocks"
        )
    fates = fates.with_columns(sample=pl.coalesce("sample", "listed"), status=pl.lit("used"))
    for condition, reason in (
        (pl.col("row").is_null(), "not in the abundance table"),
        (pl.col("listed").is_null(), "not in the metadata"),
        (pl.col("class").is_null(), "no class"),
        (~pl.col("class").is_in(study.classes) & bool(study.classes), "class not compared"),
        (pl.col("block").is_null() & bool(study.block_column), "no block"),
    ):
        fates = _leave_out(fates, condition, reason)
    if not study.classes:
        fates = _without_stray_none(fates)
    return _without_small_classes(fates, study).select("row", "sample", "class", "block", "total", "status")


def _without_stray_none(fates: pl.DataFrame) -> pl.DataFrame:
    """`None` may name a control, but beside two or more classes that are all far larger it marks a missing value."""
    is_none = pl.col("class").str.to_lowercase() == "none"
    sizes = fates.filter(USED).group_by("class").len()
    others = sizes.filter(~is_none & (pl.col("len") >= FEWEST_PER_CLASS))["len"].to_list()
    stray = len(others) >= 2 and 4 * sizes.filter(is_none)["len"].sum() < min(others)
    return _leave_out(fates, is_none, "no class") if stray else fates


def _without_small_classes(fates: pl.DataFrame, study: Study) -> pl.DataFrame:
    """A class that the config names is never dropped: it is an error if that is too small."""
    small = USED.sum().over("class") < FEWEST_PER_CLASS
    return fates if study.classes else _leave_out(fates, small, "class too small")


def _leave_out(fates: pl.DataFrame, condition: pl.Expr, reason: str) -> pl.DataFrame:
    return fates.with_columns(status=pl.when(USED & condition).then(pl.lit(reason)).otherwise("status"))


def _unified(column: pl.Series, preferred: Sequence[str] = ()) -> list[str | None]:
    """One spelling of each value: the config's, or else the commonest."""
    counts = Counter(column.drop_nulls().sort())
    spellings: dict[str, str | None] = {label_key(name): name for name, _ in reversed(counts.most_common())}
    spellings |= dict.fromkeys(NO_VALUE) | {label_key(name): name for name in preferred}
    return [spellings[label_key(cell or "")] for cell in column]


def _design(used: pl.DataFrame, metadata: Path, study: Study) -> tuple[list[str], Design]:
    sizes = dict.fromkeys(study.classes, 0) | dict(sorted(Counter(used["class"]).items(), key=lambda c: c[0].lower()))
    if not 2 <= len(sizes) <= MOST_CLASSES or min(sizes.values()) < FEWEST_PER_CLASS:
        found = ", ".join(f"{size} of {name!r}" for name, size in list(sizes.items())[:8]) or "none"
        raise InputError(
            f"{metadata}: {study.class_column!r} must give 2 to {MOST_CLASSES} classes of at least {FEWEST_PER_CLASS} "
            f"samples each, matched and deep enough; it gives {len(sizes)}, with {found}"
        )
    if len(used) > MOST_SAMPLES:
        raise InputError(f"{metadata}: has {len(used):,} samples to compare; the limit is {MOST_SAMPLES:,}")
    classes = list(sizes)
    blocks = np.array([species_key(block) for block in used["block"]]) if study.block_column else None
    design = Design.of(np.array([classes.index(name) for name in used["class"]]), blocks)
    for label, name in enumerate(classes):
        if len(set(design.blocks[design.labels == label])) < 2:
            raise InputError(f"{metadata}: all samples of {name!r} are from one block, so class and block are the same")
    return classes, design
