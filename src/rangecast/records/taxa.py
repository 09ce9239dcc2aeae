"""From the names in a file to one list of species."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np
import polars as pl

from rangecast.base.errors import InputError
from rangecast.base.names import species_key, tidy_name
from rangecast.base.numerals import MISSING
from rangecast.base.tables import read_table, require_column, require_legible
from rangecast.records.columns import NAME_ROLES

MAX_NAMES = 500_000
NO_NAME = {*MISSING, "unknown", "unidentified", "undetermined", "indet", "indet."}
_BINOMIAL = re.compile(r"(\u00d7? ?[A-Z][a-zë-]+) (?:\([A-Z][a-z]+\) )?((?:\u00d7 ?|x )?[a-zë][a-zë-]+)(?=[ ,]|$)")
_HYBRID_FORMULA = re.compile(r" .* [\u00d7x] ")
_AUTHORS = re.compile(r" (?:\(|(?:d'|de |van |von )?[A-ZÀ-Þ]).*?(?= (?:subsp|ssp|var|subvar|f|forma)\.? [a-z]{3}|$)")
_NOT_A_SPECIES = re.compile(r" (spp?|indet)\.?$| (cf|aff)\.? |^[a-z]+(idae|inae|aceae|ales|oideae|formes)$")
_GENUS = re.compile(r"[A-Z][a-z]+( \(?[A-Z].*[.,].*)?")


def binomial(name: str) -> str:
    """A scientific name cut to its species: without authors, subgenus and lower ranks."""
    found = _BINOMIAL.match(name)
    doubtful = _HYBRID_FORMULA.search(name) or _NOT_A_SPECIES.search(name) or (found and found[2] in ("sp", "spp"))
    return f"{found[1]} {found[2]}" if found and not doubtful else name


def bare_key(name: str) -> str:
    """The key of a name without its authors, under which users ask for it."""
    name = tidy_name(name)
    return species_key(_AUTHORS.sub("", name) if _BINOMIAL.match(name) else name)


def read_synonyms(path: Path) -> dict[str, str]:
    """The accepted name for the key of each synonym."""
    old_names = ("synonym", "synonyms", "name", "original_name", "old_name", "from", "scientificName", "species")
    new_names = ("accepted", "accepted_name", "accepted_species", "valid_name", "new_name", "to", "species")
    table = read_table(path, old_names + new_names)
    new = require_column(table, path, *new_names)
    old = require_column(table.drop(new), path, *old_names)
    require_legible([*table[old], *table[new]], path)
    accepted: dict[str, str] = {}
    for synonym, name in zip(table[old], table[new]):
        key = species_key(synonym or "")
        if (
            key
            and name
            and species_key(name) not in NO_NAME
            and key != species_key(name)
            and species_key(accepted.setdefault(key, name)) != species_key(name)
        ):
            raise InputError(f"{path}: {synonym!r} has two accepted names, {accepted[key]!r} and {name!r}")
    for key in accepted:
        met = {key}
        while (following := species_key(accepted[key])) in accepted:
            if following in met:
                raise InputError(f"{path}: the synonyms of {accepted[key]!r} lead in a circle")
            met.add(following)
            accepted[key] = accepted[following]
    return accepted


@dataclass
class Taxon:
    name: str  # empty for the records without one
    group: str
    above_species: bool


class Taxa:
    """Numbers each distinct label (the cells that name a record, and its group), and merges the labels at the end."""

    def __init__(self, synonyms: Mapping[str, str]) -> None:
        self.synonyms = synonyms
        self._numbers: dict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
        self._labels: list[Taxon] = []

    def number(self, batch: pl.DataFrame) -> np.ndarray:
        roles = tuple(role for role in (*NAME_ROLES, "group") if role in batch.columns)
        cells = reduce(lambda left, right: left + "\0\0" + right, batch.select(roles).fill_null(""))
        known, distinct = self._numbers[roles], cells.unique()
        labels = distinct.to_list()
        new = [label for label in labels if label not in known]
        if len(self._labels) + len(new) > MAX_NAMES:
            raise InputError(f"has over {MAX_NAMES:,} different names, the limit; is the species column the right one?")
        for label in new:
            known[label] = len(self._labels)
            self._labels.append(self._interpret(dict(zip(roles, label.split("\0\0")))))
        numbers = np.array([known[label] for label in labels], np.uint32)
        return numbers[cells.cast(pl.Enum(distinct)).to_physical().to_numpy()]

    def accepted(self, name: str) -> str:
        return self.synonyms.get(species_key(name)) or self.synonyms.get(bare_key(name), name)

    def merge(self, numbers: np.ndarray) -> tuple[list[Taxon], np.ndarray]:
        """The species in order of name, and for each record the position of its own."""
        rows = np.bincount(numbers, minlength=len(self._labels))
        members = defaultdict(list)
        for number, label in enumerate(self._labels):
            members[species_key(label.name)].append(number)
        genera = {key.split()[0] for key in members if _BINOMIAL.match(key.capitalize())}
        group_names = {species_key(group): group for group in sorted({label.group for label in self._labels})}
        taxa: list[Taxon] = []
        # In 16 bits, as is usual, the records can be sorted by species in linear time.
        position = np.empty(len(self._labels), np.min_scalar_type(len(members)))
        for key, own in sorted(members.items()):
            position[own] = len(taxa)
            groups: Counter[str] = Counter()
            for number in own:
                groups[group_names[species_key(self._labels[number].group)]] += rows[number]
            taxa.append(
                Taxon(
                    name=min((self._labels[number].name for number in own), key=_oddness),
                    group=min(groups, key=lambda group: (not group, -groups[group], group)),
                    above_species=key in genera or all(self._labels[number].above_species for number in own),
                )
            )
        return taxa, position[numbers]

    def _interpret(self, cells: Mapping[str, str]) -> Taxon:
        said = defaultdict(
            str, {role: tidy_name(cell) for role, cell in cells.items() if species_key(cell) not in NO_NAME}
        )
        plain = said["species"] or said["label"]
        epithet = said["epithet"] or plain
        if said["genus"] and re.fullmatch(r"[a-z-]+\.?", epithet):
            plain = f"{said['genus']} {epithet}"
        elif plain and not _BINOMIAL.match(plain.capitalize()):  # a code such as sp_01 keeps its underscores
            plain = "_".join(map(tidy_name, (cells.get("species") or cells["label"]).split("_")))
        # GBIF's first archives held the whole accepted name in place of the epithet.
        formal = said["accepted"] or (said["epithet"] if " " in said["epithet"] else "")
        written = formal or plain or said["scientific"] or ("epithet" in cells and said["genus"]) or ""
        name = written if written == plain else binomial(written)
        name = tidy_name(self.synonyms.get(species_key(said["scientific"] or written), "")) or self.accepted(name)
        above = _NOT_A_SPECIES.search(species_key(name)) or (written != plain and _GENUS.fullmatch(name))
        return Taxon(name, said["group"], bool(above))


def _oddness(spelling: str) -> tuple[bool, bool, bool, str]:
    """Of a name's spellings, the one most like a Latin name comes first, whatever their order and number."""
    return "_" in spelling, not _BINOMIAL.match(spelling), spelling.isupper(), spelling
