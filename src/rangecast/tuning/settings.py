"""The `tuning` section of the config."""

from itertools import product
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, ValidationError

from rangecast.base.errors import InputError
from rangecast.base.section import Names, Section
from rangecast.models.registry import known

MAX_TRIALS = 500
USUAL_VALUES: dict[str, dict[str, list[Any]]] = {
    "dnn": {  # the trial of Rademaker, Hogeweg and Vos (2019)
        "learning_rate": [1e-2, 1e-3, 1e-4],
        "l1": [0, 1e-3],
        "l2": [0, 1e-3],
        "activation": ["relu", "tanh", "sigmoid"],
        "optimiser": ["adam", "rmsprop", "sgd"],
        "widths": [[50, 25], [50, 25, 25, 25], [50, 25, 25, 25, 25, 25]],
        "dropout": [[0], [0.3, 0.5]],
    },
    "community": {"learning_rate": [3e-3, 3e-4], "penalty": [1, 16], "widths": [[128], [64, 64, 64]]},
    "transfer": {"learning_rate": [3e-3, 3e-4], "min_steps": [100, 1000], "dropout": [0.2]},
    "gp": {"amplitude": [0.5, 2], "length": [0.6, 1.6]},
    "trees": {"min_leaf": [2, 12], "layer_share": [0.15, 0.7]},
    "maxent": {"multiplier": [0.5, 2, 4], "classes": ["lq", "lqh", "lqph"]},
}


class Tuning(Section):
    model: Annotated[str, AfterValidator(known)] = Field(
        default="dnn", description="The model whose settings are tried."
    )
    species: Names | Annotated[int, Field(ge=1)] = Field(
        default=1, description="Names to try them on, or a number N for the N most recorded."
    )
    values: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(
        default={}, description="Values to try, by setting of the model; by default its usual ones."
    )
    search: Literal["one_by_one", "grid"] = Field(
        default="one_by_one", description="Change one setting at a time, or try every combination."
    )
    inner_folds: int = Field(default=3, ge=2, le=10, description="Spatial folds inside each run's training places.")

    def trials(self, configured: Section) -> list[Section]:
        """The model's settings as configured, and then each variant."""
        values = self.values or USUAL_VALUES.get(self.model, {})
        changes = [{key: value} for key, options in values.items() for value in options]
        if self.search == "grid":
            changes = [dict(zip(values, row)) for row, _ in zip(product(*values.values()), range(MAX_TRIALS + 1))]
        if len(changes) > MAX_TRIALS:
            raise InputError(f"tuning.values: more than {MAX_TRIALS} trials; list fewer values")
        trials = [configured]
        for change in changes:
            try:
                trial = type(configured)(**configured.model_dump() | change)
            except ValidationError as error:
                raise InputError(
                    f"tuning.values: {self.model} cannot take {change}: {error.errors()[0]['msg']}"
                ) from None
            if trial not in trials:
                trials.append(trial)
        return trials
