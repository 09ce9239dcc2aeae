"""The `background`, `pseudo_absences` and `folds` sections of the config."""

from typing import Literal

from pydantic import Field

from rangecast.base.section import Section

BackgroundKind = Literal["auto", "random", "buffer", "mixed", "target_group"]
# With these, other species' records show where people looked.
WITH_TARGET_GROUP = ("auto", "target_group")


class PseudoAbsences(Section):
    count: int = Field(
        default=10_000,
        ge=10,
        le=2_000_000,
        description="Cells to draw at random, or as many as the species occupies if that is more.",
    )
    buffer_km: float = Field(
        default=500, gt=0, description="A species can reach the land within this great-circle distance of its records."
    )
    per_square: int | None = Field(
        default=None,
        ge=1,
        description="In place of `count`, draw from all land until every square of a mesh has this many points.",
    )
    square_km: float = Field(default=4, gt=0, description="The side of those squares.")


class FoldSettings(Section):
    design: Literal["blocks", "split"] = Field(
        default="blocks",
        description="`blocks`: each run holds out other spatial blocks. `split`: all runs share one random test set.",
    )
    runs: int = Field(default=5, ge=2, le=50, description="Runs of each model; with `blocks`, the number of folds.")
    test_share: float = Field(default=0.15, gt=0, lt=1, description="The share of places that `split` holds out.")
    block_size: float | None = Field(
        default=None,
        gt=0,
        description="A block's side in km, or in a predictor table's own unit. By default it follows the records.",
    )
