"""What released versions stored must open and predict as it did. Never regenerate the files of a released format.

`format_N.npz` is a model of rasters. `table_N.npz` holds what a small table project stores, with coordinates, named
classes and less usual settings; it and its answers were written by the code of that format (961918d for 1, a3721ca
for 2).
"""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from rangecast.base.storage import FORMAT_VERSION, load, save
from rangecast.models.contract import Model

STORED = Path(__file__).with_name("stored")
close = partial(np.testing.assert_allclose, atol=1e-5)
pytestmark = pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))


@pytest.fixture(params=["opened", "stored again"])
def table(version, request, tmp_path):
    stored = load(STORED / f"table_{version}.npz", dict)
    if request.param == "stored again":
        save(tmp_path / "again.npz", stored)
        stored = load(tmp_path / "again.npz", dict)
    return stored, json.loads((STORED / f"table_{version}.json").read_text())


def test_a_stored_model_predicts_as_it_did(version):
    model = load(STORED / f"format_{version}.npz", Model)
    then = json.loads((STORED / "predicted.json").read_text())
    fits = model.members | {model.name: model.fit}
    assert [layer.name for layer in model.layers] == then["layers"]
    assert fits.keys() == then["suitability"].keys()
    for name, suitability in then["suitability"].items():
        np.testing.assert_allclose(fits[name].predict(np.array(then["values"], "f4")), suitability, atol=1e-4)


def test_a_tables_models_predict_as_they_did(table):
    stored, then = table
    model, values = stored["model"], np.array(then["values"], "f4")
    assert model.layers[2].labels == {"clay": 0, "loam": 1, "sand": 2}
    for name, fit in (model.members | {model.name: model.fit}).items():
        close(fit.predict(values), then["suitability"][name])
    close(model.fit.predict_with_spread(values), [then["suitability"]["ensemble"], then["spread"]])
    for name, suitability in then["second_species"].items():
        member = stored["joint"][name]
        close(member.fit.for_species("Fictus secundus").predict(values[:, : len(member.layers)]), suitability)
    close(stored["recommender"].probabilities(values)[:, 0], then["recommended"])


def test_a_tables_data_and_results_mean_what_they_did(table, version):
    stored, then = table
    assert stored["community"].modelled == ["Fictus primus", "Fictus secundus"]
    assert stored["community"].weight_records == stored["sample"].weight_records == (version >= 3)
    close(stored["evaluation"].scores["ensemble"].metrics["auc"], then["auc"])
    curve = stored["explanation"].responses["warmth"]
    close(curve.suitability[:4], then["warmth_curve"])
    assert np.isnan([curve.low, curve.high]).all() == (version < 3)
