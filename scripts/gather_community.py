"""Put all species' cleaned records together."""

from pathlib import Path

from rangecast.base.storage import save
from rangecast.layers.cache import CachedStack
from rangecast.records.kept import read_presences
from rangecast.records.roster import OK, read_roster
from rangecast.sampling.community import gather
from rangecast.sampling.settings import BackgroundKind, FoldSettings, PseudoAbsences


def main(
    kept: Path,
    species: Path,
    stack: Path,
    community: Path,
    settings: PseudoAbsences,
    folds: FoldSettings,
    seed: int,
    kind: BackgroundKind,
    weight_records: bool,
    min_records: int,
) -> None:
    layers = CachedStack(stack)
    modelled = {entry.species for entry in read_roster(species) if entry.status == OK}
    records = read_presences(kept, layers)
    save(community, gather(records, modelled, layers, settings, folds, seed, kind, weight_records, min_records))
