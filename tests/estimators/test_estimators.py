import pickle
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rangecast import Ensemble, MaxEnt, NeuralNetwork, Trees


def table(seed=0):
    rng = np.random.default_rng(seed)
    x = pd.DataFrame({"warmth": rng.normal(15, 5, 900), "rain": rng.gamma(4, 200, 900)})
    x["soil"] = pd.Categorical(rng.choice(["clay", "loam", "sand"], 900))
    return x, (rng.random(900) < np.exp(-(((x.warmth - 18) / 3) ** 2)) * (x.soil != "sand")).astype(int)


@pytest.mark.parametrize("kind", [Ensemble, MaxEnt, NeuralNetwork, Trees])
def test_estimators_keep_scikit_learns_conventions(kind):
    (x, y), (new, truth), model = table(), table(1), kind()
    with pytest.raises(NotFittedError):
        model.predict(x)

    suitability = model.fit(x, y).predict(new)
    assert x.equals(table()[0])
    assert 0 <= suitability.min() < suitability.max() <= 1
    assert model.score(new, truth) > 0.88
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(new), suitability)
    reordered = new.iloc[:, ::-1].assign(soil=new.soil.cat.reorder_categories(["sand", "clay", "loam"]))
    np.testing.assert_allclose(model.predict(reordered[:7]), suitability[:7], atol=1e-6)
    assert np.isfinite(model.predict(new.assign(soil="peat"))).all()
    for faulty, cause in [(new.drop(columns="rain"), "rain"), (new.assign(rain=np.nan), "missing")]:
        with pytest.raises(ValueError, match=cause):
            model.predict(faulty)
    with pytest.raises(ValueError, match="1 for presences"):
        kind().fit(x, y + 1)

    numbers = x[["warmth", "rain"]].to_numpy()
    assert make_pipeline(StandardScaler(), clone(model)).fit(numbers, y).score(numbers, y) > 0.8


def test_a_grid_search_reaches_the_settings():
    search = GridSearchCV(MaxEnt(), {"multiplier": [1, 1000]}, scoring="roc_auc", cv=3).fit(*table())
    fitted, flattened = search.cv_results_["mean_test_score"]
    assert fitted > 0.9 > flattened == 0.5
    with pytest.raises(TypeError, match="multiplyer"):
        MaxEnt(multiplyer=2)


def test_the_ensemble_blends_the_workflows_members_by_their_weights():
    (x, y), new = table(), table(1)[0]
    small = {"runs": 3, "community": {"steps": 20}, "trees": {"trees": 4}}
    equal, uneven = (Ensemble(**small, weights=weights).fit(x, y).predictor_ for weights in (None, {"maxent": 5}))
    assert len(equal.runs) == 3
    for one, other in zip(equal.runs, uneven.runs):
        assert [type(member).__name__ for member in one.members] == ["Network", "Process", "Intensity", "Forest"]
        np.testing.assert_allclose(other.weights / one.weights, [0.5, 0.5, 2.5, 0.5])

    alone = Ensemble(models=["maxent"], maxent={"multiplier": 3}).fit(x, y)
    np.testing.assert_allclose(alone.predict(new), MaxEnt(multiplier=3).fit(x, y).predict(new), atol=1e-9)


@pytest.mark.parametrize("model", ["community", "dnn", "gp"])
def test_each_member_learns_the_niche_from_one_species(model):
    assert Ensemble(models=[model], runs=2).fit(*table()).score(*table(1)) > 0.88


def test_the_ensemble_needs_two_presences_and_one_background_row():
    x, model = [[0.0], [1.0], [2.0]], Ensemble(community={"steps": 5}, trees={"trees": 2})
    assert np.isfinite(model.fit(x, [0, 1, 1]).predict(x)).all()
    with pytest.raises(ValueError, match="two presences"):
        model.fit(x, [0, 0, 1])


@pytest.mark.parametrize("settings", [{"models": ["lof"]}, {"runs": 1}, {"gp": {"lenght": 2}}])
def test_the_ensemble_refuses_wrong_settings(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        Ensemble(**settings).fit(*table())


@pytest.mark.parametrize("kind", [Ensemble, MaxEnt, NeuralNetwork, Trees])
def test_the_docstring_lists_every_parameter(kind):
    assert set(re.findall(r"^(\w+) : default=.*\n    \S", kind.__doc__, re.M)) == set(kind().get_params())
