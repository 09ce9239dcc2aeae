"""Choose one species' pseudo-absences."""

from pathlib import Path

from rangecast.base.storage import load, save
from rangecast.layers.cache import CachedStack
from rangecast.records.presences import Presences
from rangecast.sampling.background import draw_background
from rangecast.sampling.community import Community
from rangecast.sampling.settings import BackgroundKind, PseudoAbsences


def main(
    presences: Path,
    stack: Path,
    background: Path,
    kind: BackgroundKind,
    settings: PseudoAbsences,
    seed: int,
    community: Path | None = None,
) -> None:
    others = load(community, Community) if community else None
    save(background, draw_background(load(presences, Presences), CachedStack(stack), others, kind, settings, seed))
