"""One species of a study."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import xarray as xr

from rangecast.api import predict
from rangecast.api.frames import to_pandas
from rangecast.api.in_memory import as_in_a_job
from rangecast.api.inputs import Layers
from rangecast.api.maps import read_bands
from rangecast.api.results import Results
from rangecast.base.errors import InputError
from rangecast.base.wording import listing
from rangecast.explanation.explain import Explanation
from rangecast.explanation.responses import tabulate_responses
from rangecast.layers.settings import Predictors
from rangecast.models.contract import Model

if TYPE_CHECKING:  # these take seconds to load
    import shap
    from matplotlib.figure import Figure

TODAY = "current"
SUITABILITY = ["suitability", "uncertainty"]
EXTRAPOLATION = ["mess", "most_dissimilar_layer", "unseen_classes"]


def require_maps(results: Results, period: str = TODAY) -> None:
    if not results.stack.grid:
        raise InputError("this study was fitted to a table, so it has no maps; `predict` takes a data frame")
    if period not in (periods := [TODAY, *results.settings.scenarios]):
        raise InputError(f"there is no period {period!r}; choose from {listing(periods)}")


class Species:
    """A species' model and all that follows from it. Get it as `study["Alces alces"]`."""

    def __init__(self, name: str, results: Results) -> None:
        self.name, self._results = name, results

    def __repr__(self) -> str:
        return f"<Species {self.name}>"

    def predict(self, layers: Layers | pd.DataFrame) -> xr.DataArray | pd.Series:
        """Suitability from 0 to 1 in any region or climate, and NaN where a layer has no value.

        Layers are matched by name, or by their bioclimatic number. `projection.clamp` does not apply here, but most
        models hold a layer within their training range by themselves.

        Parameters
        ----------
        layers : xarray Dataset, paths or DataFrame
            A Dataset or raster files give a DataArray on their own grid. It is lazy if the Dataset is chunked or
            large. A data frame gives a Series; it needs a column per layer, or else points or coordinates at which
            to look up the study's own layers.
        """
        settings = self._results.settings
        predictors = settings.predictors or Predictors(rasters=["layers"])
        with as_in_a_job():
            if isinstance(layers, pd.DataFrame):
                return predict.at_sites(self._model, layers, self._results.stack, self._results.crs, settings)
            if isinstance(layers, xr.Dataset | xr.DataArray):
                return predict.on_dataset(self._model, layers, predictors)
            return predict.on_files(self._model, layers, predictors)

    @property
    def suitability(self) -> xr.DataArray:
        """How well each cell's environment suits the species today, on any continent."""
        require_maps(self._results)
        with as_in_a_job():
            return read_bands(self._results.suitability(self.name), SUITABILITY)["suitability"]

    @property
    def distribution(self) -> xr.DataArray:
        """The chance that each cell is in today's range."""
        return self.maps()["distribution"]

    @property
    def range(self) -> xr.DataArray:
        """1 in today's range, and 0 outside it."""
        return self.maps()["range"]

    def maps(self, period: str = TODAY) -> xr.Dataset:
        """All maps of today, or of the scenario of this name.

        Both have `suitability`, `range`, `mess` and `most_dissimilar_layer`. Today also has `uncertainty`,
        `distribution` and `suitable`. A scenario also has `change`, `range_limited` and `range_none`.
        """
        require_maps(self._results, period)
        with as_in_a_job():
            if period == TODAY:
                now = self._results.today(self.name)
                own = {now.distribution: ["distribution"], now.ranges: ["range", "suitable"]}
                files = {now.suitability: SUITABILITY, **own, now.extrapolation: EXTRAPOLATION}
            else:
                then = self._results.scenario(self.name, period)
                own = {then.change: ["change"], then.ranges: ["range", "range_limited", "range_none"]}
                files = {then.suitability: SUITABILITY, **own, then.extrapolation: EXTRAPOLATION}
        return xr.Dataset({name: one for path, names in files.items() for name, one in read_bands(path, names).items()})

    @property
    def records(self) -> pd.DataFrame:
        """Every record of the species, and the rule that dropped it or `kept`, as in `records.csv`."""
        return to_pandas(self._results.records(self.name))

    @property
    def importance(self) -> pd.DataFrame:
        """Each layer's mean absolute SHAP value, as in `importance.csv`."""
        return to_pandas(self._explanation.tabulate_importance())

    @property
    def response_curves(self) -> pd.DataFrame:
        """Suitability along each layer, with its band and each member's curve, as in `response_curves.csv`."""
        curves = tabulate_responses(self._explanation.layers, self._explanation.responses)
        named_classes = any(layer.labels for layer in self._explanation.layers)
        return to_pandas(curves).astype({"value": "str" if named_classes else float})

    @property
    def shap_values(self) -> "shap.Explanation":
        """SHAP values of suitability at up to 200 presences and background places, ready for `shap.plots`."""
        import shap

        own, names = self._explanation, [layer.name for layer in self._explanation.layers]
        base = np.full(len(own.shap), own.base)
        return shap.Explanation(own.shap.copy(), base, own.values.copy(), feature_names=names)

    def figures(self, period: str = TODAY) -> "dict[str, Figure]":
        """The report's figures by name, such as `range` and `response_curves`; or those of a scenario."""
        from rangecast.report import species_figures as draw

        results, records = self._results, self._results.records(self.name)
        with as_in_a_job():
            if period != TODAY:
                require_maps(results, period)
                then = results.scenario(self.name, period)
                maps = {period: (then.suitability, then.change, then.extrapolation)}
                return dict(draw.scenario_figures(results.suitability(self.name), maps, [], records))
            figures = dict(draw.model_figures(results.evaluation(self.name), self._explanation))
            if results.stack.grid:
                now = results.today(self.name)
                figures.update(draw.suitability_figures(now.suitability, self.name, records))
                figures.update(draw.range_figures(now.distribution, now.ranges, now.extrapolation, self.name, records))
            return figures

    @cached_property
    def _model(self) -> Model:
        return self._results.model(self.name)

    @cached_property
    def _explanation(self) -> Explanation:
        with as_in_a_job():
            return self._results.explanation(self.name)
