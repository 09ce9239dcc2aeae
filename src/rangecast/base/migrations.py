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
        fields = fields | step(kind, fields)
    return kind, fields


def _from_format_1(tag: str, fields: Fields) -> Fields:
    if tag == "Explanation":
        return {"responses": {layer.name: curve for layer, curve in zip(fields["layers"], fields["responses"])}}
    return {}


def _from_format_2(tag: str, fields: Fields) -> Fields:
    match tag:
        case "Blend":  # only the blend's own scale is known, so it counts as its only member
            return {"alone": np.r_[fields["weights"], fields["offset"]][None]}
        case "Sample":
            return {"weight_records": False}
        case "Community":
            return {"weight_records": False, "modelled": list(fields["folds"])}
        case "Response":  # no band was measured
            unknown = np.full(len(fields["at"]), np.nan)
            return {"low": unknown, "high": unknown, "members": {}}
    return {}
