"""Put all species' predictions for a table of sites side by side."""

from pathlib import Path

from rangecast.base.storage import load
from rangecast.base.tables import write_table
from rangecast.prediction.sites import Sites, tabulate
from rangecast.records.roster import read_roster


def main(sites: Path, species: Path, columns: list[Path], table: Path) -> None:
    name_of = {entry.folder: entry.species for entry in read_roster(species)}
    files = {name_of[path.relative_to("results/species").parts[0]]: path for path in columns}
    write_table(table, tabulate(load(sites, Sites).names, files))
