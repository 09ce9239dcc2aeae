"""All species of a study, and the results that concern them together."""

from collections.abc import Iterator, Mapping

import pandas as pd
import xarray as xr

from rangecast.api.frames import to_pandas
from rangecast.api.in_memory import as_in_a_job
from rangecast.api.maps import read_bands
from rangecast.api.results import Results
from rangecast.api.species import TODAY, Species, require_maps
from rangecast.base.errors import InputError
from rangecast.base.names import species_key
from rangecast.base.wording import listing


class Study(Mapping[str, Species]):
    """What `fit` and `open` return. Like a dictionary, it holds each modelled species under its name."""

    def __init__(self, results: Results) -> None:
        self._results = results
        self._species = {species_key(name): Species(name, results) for name in results.modelled}

    def __getitem__(self, name: str) -> Species:
        if (key := species_key(str(name))) in self._species:
            return self._species[key]
        status = next((entry.status for entry in self._results.roster if species_key(entry.species) == key), None)
        raise KeyError(f"{name} has no model" + (f": {status}" if status else f"; these do: {listing(list(self))}"))

    def __iter__(self) -> Iterator[str]:
        return (species.name for species in self._species.values())

    def __len__(self) -> int:
        return len(self._species)

    def __repr__(self) -> str:
        return f"<Study of {len(self):,} species: {listing(list(self), 5)}>"

    @property
    def cleaning(self) -> pd.DataFrame:
        """For each name in the records: how many were read, dropped by each rule, and kept."""
        return self._table("cleaning")

    @property
    def summary(self) -> pd.DataFrame:
        """The scores of each species and model on held-out places, as in `summary.csv`."""
        return self._table("summary")

    @property
    def ranges(self) -> pd.DataFrame:
        """Today's areas with their intervals and doubts, as in `ranges.csv`."""
        require_maps(self._results)
        return self._table("ranges")

    @property
    def range_change(self) -> pd.DataFrame:
        """The areas lost and gained in each scenario, as in `range_change.csv`."""
        if not self._results.settings.scenarios:
            raise InputError("this study has no `scenarios`, so no range changes")
        return self._table("range_change")

    @property
    def richness(self) -> xr.DataArray:
        """The number of species whose range holds each cell today."""
        return self.maps()["richness"]

    def maps(self, period: str = TODAY) -> xr.Dataset:
        """All bands of the map of richness, for today or for the scenario of this name."""
        require_maps(self._results, period)
        others = ["sum_of_chances"] if period == TODAY else ["change", "richness_limited", "richness_none"]
        with as_in_a_job():
            return read_bands(self._results.richness(period), ["richness", *others, "doubtful"])

    def _table(self, name: str) -> pd.DataFrame:
        with as_in_a_job():
            return to_pandas(self._results.table(name))
