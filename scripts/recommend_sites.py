"""List the likeliest species at each of the user's sites."""

from pathlib import Path

from rangecast.base.pieces import slices
from rangecast.base.storage import load
from rangecast.base.tables import write_table
from rangecast.prediction.sites import Sites
from rangecast.recommendation.ranking import rank_species
from rangecast.recommendation.recommender import ROWS_AT_ONCE, Recommender


def main(recommender: Path, sites: Path, table: Path, top: int) -> None:
    places, models = load(sites, Sites), load(recommender, Recommender)
    pieces = slices(len(places.names), ROWS_AT_ONCE)
    write_table(table, (rank_species(models, places.names[rows], places.values[rows], top) for rows in pieces))
