"""The `occurrences` and `filters` sections of the config."""

from pydantic import Field, field_validator

from rangecast.base.section import Names, Section
from rangecast.records.rules import ESSENTIAL, ON_COORDINATES, RULES

NAMEABLE_COLUMNS = ("species", "x", "y", "group", "year", "uncertainty", "score", "presence", "country", "id")


class Occurrences(Section):
    path: Names = Field(default=[], description="One occurrence file or a list of them.")
    columns: dict[str, str] = Field(
        default={}, description=f"Column names, where they are not the usual ones, for {', '.join(NAMEABLE_COLUMNS)}."
    )
    crs: str | None = Field(
        default=None, description="The coordinates' system, such as `EPSG:2154`, if they are not WGS84 degrees."
    )
    synonyms: str | None = Field(
        default=None, description="A table of names to merge, with the columns `synonym` and `accepted`."
    )
    table: str | None = Field(default=None, description="The sheet, database table or zipped file, if several fit.")
    query: str | None = Field(default=None, description="An SQL query that selects the records from an SQLite file.")

    @field_validator("columns")
    @classmethod
    def _known_roles(cls, columns: dict[str, str]) -> dict[str, str]:
        if unknown := [role for role in columns if role not in NAMEABLE_COLUMNS]:
            raise ValueError(f"unknown key `{unknown[0]}`; choose from {', '.join(NAMEABLE_COLUMNS)}")
        return columns


class Filters(Section):
    min_year: int | None = Field(default=1900, description="Older records are dropped; `null` keeps them.")
    drop_undated: bool = Field(default=False, description="Drop records without a year, in a file that has years.")
    min_decimals: int = Field(default=0, ge=0, le=8, description="Both coordinates need this many decimals.")
    max_uncertainty_m: float | None = Field(
        default=10_000, gt=0, description="Records that state a larger radius are dropped; those that state none stay."
    )
    min_identification_score: float | None = Field(
        default=None, description="Records with a lower `score` are dropped; those without one stay."
    )
    outlier_km: float = Field(default=3000, gt=0, description="No record this near to a population is an outlier.")
    range_maps: Names = Field(default=[], description="Polygon or raster files; records outside them are dropped.")
    skip: Names = Field(default=[], description="Rules to leave out, by their names in `cleaning.csv`.")

    @field_validator("skip")
    @classmethod
    def _optional_rules(cls, names: list[str]) -> list[str]:
        optional = [rule for rule in RULES if rule not in ESSENTIAL]
        if unknown := [name for name in names if name not in optional]:
            raise ValueError(f"{unknown[0]!r} is not a rule that can be skipped; choose from {', '.join(optional)}")
        return names

    def unused(self, has_grid: bool) -> dict[str, str]:
        """The rules that these settings do not apply, and why."""
        unset = {
            "low_score": self.min_identification_score is None,
            "undated": not self.drop_undated,
            "too_old": self.min_year is None,
            "uncertain": self.max_uncertainty_m is None,
            "few_decimals": not self.min_decimals,
            "outside_range": not self.range_maps,
        }
        reasons = {rule: "not asked for" for rule, is_unset in unset.items() if is_unset}
        reasons |= dict.fromkeys(self.skip, "listed under `filters.skip`")
        if has_grid:
            return reasons | {"missing_predictors": "the predictors are rasters"}
        return reasons | dict.fromkeys(ON_COORDINATES, "the records come with their predictor values")
