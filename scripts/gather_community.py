"""Put all species' cleaned records together."""

from pathlib import Path

from rangecast.base.storage import save
from rangecast.layers.stack import Stack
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
) -> None:
    layers = Stack(stack)
    modelled = {entry.species for entry in read_roster(species) if entry.status == OK}
    save(community, gather(read_presences(kept, layers), modelled, layers, settings, folds, seed, kind))
