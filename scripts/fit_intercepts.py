"""Put all species' final models on one scale, and store them together."""

from pathlib import Path

from rangecast.base.storage import save
from rangecast.layers.cache import CachedStack
from rangecast.recommendation.pool import draw_pool
from rangecast.recommendation.project import read_species
from rangecast.recommendation.recommender import make_recommender


def main(kept: Path, species: Path, models: list[Path], stack: Path, recommender: Path) -> None:
    layers = CachedStack(stack)
    records, fitted = read_species(kept, species, models, layers)
    save(recommender, make_recommender(fitted, draw_pool(records), layers.layers, str(stack)))
