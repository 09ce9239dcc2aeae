"""Look up the layers at one species' presences and pseudo-absences, and assign the folds."""

from pathlib import Path

from rangecast.base.storage import load, save
from rangecast.layers.cache import CachedStack
from rangecast.layers.stack import Role
from rangecast.records.presences import Presences
from rangecast.sampling.background import Background
from rangecast.sampling.community import Community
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
    present, drawn = load(presences, Presences), load(background, Background)
    others = load(community, Community) if community and (drawn.site < 0).any() else None
    save(sample, extract(present, drawn, CachedStack(stack), others, folds, seed, roles, weight_records))
