"""The list of species that cleaning found, and the folder and fate of each."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from rangecast.base.errors import InputError

OK = "ok"
NOT_SELECTED = "not_selected"
MAX_MODELLED = 20_000


@dataclass
class Entry:
    species: str
    folder: str  # under results/species
    group: str
    status: str  # `ok`, `not_selected`, or why the species cannot be modelled
    read: int
    records: int  # kept after cleaning and thinning
    digest: str  # of all that the species' own jobs read from the records


def read_roster(path: Path) -> list[Entry]:
    return [Entry(**entry) for entry in json.loads(path.read_bytes())]


def write_roster(path: Path, entries: Iterable[Entry]) -> None:
    path.write_text(json.dumps([asdict(entry) for entry in entries], indent=1), encoding="utf-8")


def modelled_name(entries: Mapping[str, Entry], folder: str) -> str:
    """The species of a folder, given the entries by folder. A user may ask for any folder's files."""
    status = entries[folder].status if folder in entries else "no species of the records has this folder"
    if status != OK:
        raise InputError(f"results/species/{folder} cannot be made: {status}")
    return entries[folder].species


def modelled_folders(entries: Iterable[Entry]) -> list[str]:
    folders = [entry.folder for entry in entries if entry.status == OK]
    if len(folders) > MAX_MODELLED:
        raise InputError(
            f"config.yaml: {len(folders):,} species would be modelled, and the limit is {MAX_MODELLED:,}. "
            "Choose fewer under `species`, or raise `min_records`"
        )
    return folders
