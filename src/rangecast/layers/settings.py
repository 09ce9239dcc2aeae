"""The `predictors` section of the config."""

from typing import Self

from pydantic import Field, model_validator

from rangecast.base.section import Names, Section


class Predictors(Section):
    rasters: Names = Field(default=[], description="Raster files or glob patterns: anything that GDAL reads.")
    table: str | None = Field(default=None, description="A table of background points with their predictor values.")
    coordinates: bool = Field(
        default=True, description="With a table, models also learn from the coordinates; `false` for other climates."
    )
    use: Names = Field(default=[], description="The layers or columns to use, by name; by default all.")
    categorical: Names = Field(default=[], description="Layers whose values are classes.")
    grid: str | None = Field(
        default=None, description="The layer whose grid all are put on; by default the grid that most layers share."
    )
    crs: str | None = Field(default=None, description="The CRS of rasters that state none, such as `EPSG:3035`.")
    nodata: dict[str, float] = Field(
        default={}, description="By layer, a value that means no data although the file does not say so."
    )

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.rasters) == bool(self.table):
            raise ValueError("give either `rasters` or `table`")
        if self.table and (self.grid or self.crs or self.nodata):
            raise ValueError("`grid`, `crs` and `nodata` apply to rasters, not to a table")
        return self
