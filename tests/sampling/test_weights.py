import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rangecast.layers.stack import Layer
from rangecast.models import ensemble, maxent, training
from rangecast.models.registry import module_of
from rangecast.sampling.weights import draw_by_weight, record_weights
from tests.made import drawn_by, globe, sample_of

RNG = np.random.default_rng(0)
EVEN, SURVEY = RNG.uniform(0, 20, (150, 2)), RNG.uniform(3, 4, (1500, 2))


def test_evenly_spread_records_count_alike():
    np.testing.assert_array_equal(record_weights(EVEN, geographic=True), 1)


def test_a_dense_survey_counts_as_a_small_district_in_any_unit():
    xy = np.vstack([EVEN, SURVEY])
    weights = record_weights(xy, geographic=False)
    assert weights.mean() == pytest.approx(1) and weights[len(EVEN) :].sum() < 0.1 * weights.sum()
    np.testing.assert_allclose(record_weights(1e5 * xy + 6e6, geographic=False), weights, rtol=0.02)


def test_strays_gain_no_weight():
    strays = np.random.default_rng(1).uniform(-100, 100, (8, 2))
    assert record_weights(np.vstack([strays, EVEN]), geographic=False)[:8].max() < 1.1


@given(st.lists(st.floats(0.01, 100), min_size=1, max_size=20), st.integers(0, 300))
def test_each_position_is_drawn_as_often_as_its_weight_asks(weights, count):
    weights = np.array(weights)
    times = np.bincount(draw_by_weight(weights, count, np.random.default_rng(0)), minlength=len(weights))
    assert np.abs(times - count * weights / weights.sum()).max() < 1 + 1e-9


def test_maxent_takes_a_weight_as_so_many_records():
    rng, settings = np.random.default_rng(0), maxent.Settings(classes="lq", add_presences=False)
    presences, background, layers = rng.normal(1, 1, (60, 2)), rng.normal(0, 2, (500, 2)), [Layer("a"), Layer("b")]
    times = np.tile([2, 1, 1, 0], 15)
    weighted = maxent.fit_maxent(presences, np.vstack([background, presences]), layers, settings, times * 1.0)[0]
    repeated = maxent.fit_maxent(presences.repeat(times, 0), np.vstack([background, presences]), layers, settings)[0]
    np.testing.assert_allclose(weighted.predict(background), repeated.predict(background), atol=1e-4)


@pytest.mark.parametrize("name", ["maxent", "trees", "dnn", "elapid"])
def test_suitability_does_not_follow_a_dense_survey(tmp_path, name):
    stack = globe(tmp_path, cell=0.5, land=lambda lon, lat: (np.abs(lon) < 40) & (lat > 0) & (lat < 70))
    home = drawn_by(stack, lambda values, xy: np.abs(xy[:, 1] - 35) < 15, 100)
    survey = drawn_by(stack, lambda values, xy: np.hypot(xy[:, 0], xy[:, 1] - 24) < 4.6, 250)
    sample, ratios = sample_of(stack, np.union1d(home, survey)), []
    settings = module_of(name).Settings(**{"epochs": 20} if name == "dnn" else {})
    for sample.weight_records in (False, True):
        fit = training.assemble([training.train(name, sample, settings, 0)], sample, ensemble.Settings()).fit
        ratios.append(
            np.median(fit.predict(stack.take("values", home))) / fit.predict(stack.take("values", survey)).mean()
        )
    assert ratios[1] > max(0.6, ratios[0] + 0.15)
