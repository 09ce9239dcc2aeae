"""Score each model, and the most frequent species, at naming the species of held-out records."""

from pathlib import Path

from rangecast.base.tables import write_table
from rangecast.layers.cache import CachedStack
from rangecast.recommendation.project import read_species
from rangecast.recommendation.scores import hold_trial, score


def main(kept: Path, species: Path, models: list[Path], stack: Path, table: Path, top: int) -> None:
    layers = CachedStack(stack)
    records, fitted = read_species(kept, species, models, layers)
    write_table(table, score(hold_trial(fitted, records, layers.layers), top))
