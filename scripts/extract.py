"""Look up the layers at one species' presences and pseudo-absences, and assign the folds."""

from pathlib import Path

from rangecast.base.storage import load, save
from rangecast.layers.cache import CachedStack
from rangecast.layers.stack import Role
from rangecast.records.presences import Presences
from rangecast.sampling.background import Background
from rangecast.sampling.community import Community
from rangecast.sampling.folds import make_folds
from rangecast.sampling.sample import extract
from rangecast.sampling.settings import FoldSettings


def main(
    presences: Path,
    background: Path,
    stack: Path,
    sample: Path,
    roles: list[Role],
    folds: FoldSettings,
    seed: int,
    weight_records: bool,
    community: Path | None = None,
) -> None:
    present, drawn, layers = load(presences, Presences), load(background, Background), CachedStack(stack)
    others = load(community, Community) if community and (drawn.site < 0).any() else None
    own_folds = make_folds(present.species, present.places, layers.grid is not None, folds, seed)
    save(sample, extract(present, drawn, layers, others, own_folds, roles, weight_records))
