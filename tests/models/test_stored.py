"""Models that released versions stored must open and predict as they did. Never regenerate these files."""

import json
from pathlib import Path

import numpy as np
import pytest

from rangecast.base.storage import FORMAT_VERSION, load
from rangecast.models.contract import Model

STORED = Path(__file__).with_name("stored")


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_model_predicts_as_it_did(version):
    model = load(STORED / f"format_{version}.npz", Model)
    then = json.loads((STORED / "predicted.json").read_text())
    fits = model.members | {model.name: model.fit}
    assert [layer.name for layer in model.layers] == then["layers"]
    assert fits.keys() == then["suitability"].keys()
    for name, suitability in then["suitability"].items():
        np.testing.assert_allclose(fits[name].predict(np.array(then["values"], "f4")), suitability, atol=1e-4)
