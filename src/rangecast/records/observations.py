"""The records of all files as one table, with what has become of each so far."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

# What a record says beside its species and place; null where its file does not tell. `file` counts from 1.
DETAILS = {"id": pl.String, "year": pl.Int16, "individuals": pl.Float32, "file": pl.UInt16}


@dataclass
class Observations:
    label: np.ndarray  # the species, as numbered by `Taxa`
    xy: np.ndarray
    fate: np.ndarray  # a position in `FATES`
    values: np.ndarray  # a column per layer of a predictor table; none with rasters
    fingerprint: np.ndarray  # of the details; it orders records that are otherwise alike, whatever the file's order
    row: np.ndarray  # in `details`, which all selections of these records share
    details: pl.DataFrame

    @staticmethod
    def of(
        label: np.ndarray, xy: np.ndarray, fate: np.ndarray, values: np.ndarray, cells: pl.DataFrame
    ) -> "Observations":
        """`cells` has some of the `DETAILS`."""
        details = cells.with_columns(pl.lit(None).alias(name) for name in DETAILS if name not in cells.columns)
        details = details.select(pl.col(name).cast(kind, strict=False) for name, kind in DETAILS.items())
        fingerprint = details.hash_rows().to_numpy().astype(np.uint32)
        return Observations(label, xy, fate, values, fingerprint, np.arange(len(xy), dtype=np.uint32), details)

    def __getitem__(self, rows: np.ndarray) -> "Observations":
        return Observations(
            **{name: array.take(rows, 0) for name, array in self._arrays().items()}, details=self.details
        )

    @staticmethod
    def join(parts: Sequence["Observations"]) -> "Observations":
        """Of whole tables, not of selections."""
        if len(parts) == 1:
            return parts[0]
        arrays = {name: np.concatenate([part._arrays()[name] for part in parts]) for name in parts[0]._arrays()}
        arrays["row"] = np.arange(len(arrays["row"]), dtype=np.uint32)
        return Observations(**arrays, details=pl.concat([part.details for part in parts], rechunk=True))

    def _arrays(self) -> dict[str, np.ndarray]:
        return {name: array for name, array in vars(self).items() if name != "details"}
