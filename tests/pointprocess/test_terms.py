import numpy as np
import pytest

from rangecast.base.errors import InputError
from rangecast.config import load_config
from rangecast.layers.stack import Layer
from rangecast.models import maxent
from rangecast.pointprocess.expressions import evaluate
from rangecast.pointprocess.features import make_families
from rangecast.pointprocess.variables import learn_variables

LAYERS = [Layer("rain"), Layer("loss"), Layer("cover", True, labels={"oak": 0, "pine": 1, "rye": 2})]


def fitted(**settings):
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.uniform(0, 10, (4000, 2)), rng.integers(3, size=4000)])
    odds = np.exp(-((x[:, 0] - x[:, 1] - 2) ** 2) / 8 + (x[:, 2] < 2))
    presences = x[rng.choice(4000, 3000, p=odds / odds.sum())]
    return maxent.fit_maxent(presences, x, LAYERS, maxent.Settings(**settings))[0]


@pytest.mark.parametrize(
    ("text", "value"),
    [("a - 2 * b^2", -14), ("-a^2", -16), ("(a - b) / 2", 0.5), ("sqrt(a) + log(exp(b))", 5), ("'bio 1.5' ** 2", 25)],
)
def test_arithmetic_has_its_usual_meaning(text, value):
    assert evaluate(text, {"a": np.array([4.0]), "b": np.array([3.0]), "bio 1.5": np.array([5.0])}) == pytest.approx(
        value
    )


@pytest.mark.parametrize(
    "text", ["print(a)", "a.real", "a[0]", "a if a else 1", "lambda: a", "a:b", "", "2", "a+" * 200 + "a"]
)
def test_anything_else_is_refused_when_the_config_is_read(text):
    with pytest.raises(InputError, match=r"maxent\.terms"):
        load_config({"maxent": {"terms": [text]}})


def test_stated_terms_recover_a_known_niche():
    model = fitted(
        derived={"balance": "rain - loss"},
        recode={"land": {"layer": "cover", "classes": {"wood": ["oak", "pine"]}}},
        terms=["balance", "balance^2", "land"],
        multiplier=0.1,
    )
    best, elsewhere, drier, pine, field = model.log_intensity(
        np.array([[5, 3, 0], [9, 7, 0], [3, 5, 0], [5, 3, 1], [5, 3, 2]])
    )
    assert best == elsewhere == pine
    assert (best - drier, best - field) == pytest.approx((2, 1), abs=0.15)


def test_without_clamping_a_response_goes_on_beyond_the_training_range():
    beyond = np.array([[20, 5, 0], [30, 5, 0]])
    held, free = (np.diff(fitted(terms=["rain"], clamp=clamp).log_intensity(beyond))[0] for clamp in (True, False))
    assert held == 0 < free


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"terms": ["snow"]}, "'snow', which is not among the layers: rain, loss, cover"),
        ({"terms": ["cover * rain"]}, "arithmetic on the classes"),
        ({"terms": ["log(rain - 5)"]}, "no finite value"),
        ({"derived": {"rain": "loss"}}, "already"),
        ({"recode": {"wet": {"layer": "rain", "classes": {"a": [1]}}}}, "predictors.categorical"),
        ({"recode": {"land": {"layer": "cover", "classes": {"a": ["ash"]}}}}, "no class 'ash'"),
        ({"recode": {"land": {"layer": "cover", "classes": {"a": ["oak"], "b": ["oak"]}}}}, "two classes"),
    ],
)
def test_a_faulty_formula_is_explained(settings, cause):
    with pytest.raises(ValueError, match=cause):
        fitted(**settings)


@pytest.mark.parametrize("run", ["maxent", "tgb", "lof"])
def test_the_presets_give_the_papers_21_columns_and_habitat_types(run):
    given = {"preset": f"monestiez_{run}", "occurrences": {"path": "a.csv"}, "predictors": {"rasters": ["a.tif"]}}
    config = load_config(given)
    formula = getattr(config, config.models[0])
    names = ["chbio_1", "chbio_5", "chbio_12", "etp", "alti", "slope", "awc_top", "bs_top"]
    values = np.column_stack([np.random.default_rng(0).random((51, 8)), np.arange(51)])
    variables, columns = learn_variables(values, [*map(Layer, names), Layer("clc", True)], formula)
    assert (
        sum(len(family.penalty) for family in make_families(variables, columns, np.ones(20), "", formula.terms)) == 21
    )
    assert np.bincount(columns["spht"]).tolist() == [7, 4, 4, 7, 29]
    assert columns["spht"][[12, 18, 29, 11, 44, 0]].tolist() == [0, 1, 2, 3, 4, 4]
