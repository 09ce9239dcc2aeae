"""The species that settings are tried on."""

from collections.abc import Iterable

from rangecast.base.errors import InputError
from rangecast.base.names import species_key
from rangecast.records.roster import OK, Entry

# Two levels of folds leave too little of fewer.
MIN_RECORDS = 20


def choose_species(roster: Iterable[Entry], wanted: list[str] | int) -> list[str]:
    """The folders of the species to try settings on."""
    fit = [entry for entry in roster if entry.status == OK and entry.records >= MIN_RECORDS]
    folders = {species_key(e.species): e.folder for e in sorted(fit, key=lambda entry: -entry.records)}
    keys = list(folders)[:wanted] if isinstance(wanted, int) else [species_key(name) for name in wanted]
    if not keys or not set(keys) <= set(folders):
        raise InputError(f"tuning.species: needs modelled species with {MIN_RECORDS} records or more; got {wanted}")
    return [folders[key] for key in keys]
