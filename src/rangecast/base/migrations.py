"""From the objects of each released storage format to those of the next."""

from typing import Any

import numpy as np

Fields = dict[str, Any]


def migrate(version: int, kind: str, fields: Fields) -> tuple[str, Fields]:
    """Today's tag and fields for an object that was stored in this format. Its parts are migrated already."""
    if version < 3:
        # These formats name a class by its module and name. The names became the tags.
        kind = kind.rpartition(".")[2]
    for step in (_from_format_1, _from_format_2)[version - 1 :]:
        fields = step(kind, fields)
    return kind, fields


def _from_format_1(tag: str, fields: Fields) -> Fields:
    if tag == "Explanation":
        names = [layer.name for layer in fields["layers"]]
        return fields | {"responses": dict(zip(names, fields["responses"]))}
    return fields


def _from_format_2(tag: str, fields: Fields) -> Fields:
    match tag:
        case "Blend":  # only the blend's own scale is known, so it counts as its only member
            return fields | {"alone": np.r_[fields["weights"], fields["offset"]][None]}
        case "Background":
            return _renamed(fields, "fits", "in_training")
        case "Sample":
            return _renamed(fields, "fits", "in_training") | {"weight_records": False}
        case "Evaluation":
            return fields | {"background_recorded": np.nan}
        case "Community":
            return fields | {"weight_records": False, "modelled": list(fields["folds"])}
        case "Response":  # no band was measured
            unknown = np.full(len(fields["at"]), np.nan)
            return fields | {"low": unknown, "high": unknown, "members": {}}
    return fields


def _renamed(fields: Fields, old: str, new: str) -> Fields:
    return {new if name == old else name: value for name, value in fields.items()}
