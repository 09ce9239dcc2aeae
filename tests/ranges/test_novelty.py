import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rangecast.layers.stack import Layer
from rangecast.ranges.novelty import Novelty
from tests.made import drawn_by, globe, sample_of, temperate


def published_similarity(reference, value):
    low, high, below = reference.min(), reference.max(), 100 * np.mean(reference <= value)
    if value < low:
        return 100 * (value - low) / (high - low)
    return 2 * below if below <= 50 else 2 * (100 - below) if below < 100 else 100 * (high - value) / (high - low)


@given(st.integers(0, 999))
def test_mess_is_the_published_formula(seed):
    rng = np.random.default_rng(seed)
    draws = [rng.normal(280, 1, 150), rng.lognormal(0, 3, 150), rng.integers(0, 9, 150), rng.random(150) * 1e-6]
    reference, values = np.split(np.column_stack(draws).astype("float32"), [60])
    mess, worst = Novelty([Layer(name) for name in "abcd"], reference)(values)
    each = np.array([[published_similarity(*pair) for pair in zip(reference.T, row)] for row in values])
    np.testing.assert_allclose(mess, each.min(axis=1), rtol=1e-4, atol=1e-4)
    np.testing.assert_allclose(each[np.arange(90), worst.astype(int) - 1], mess, rtol=1e-4, atol=1e-4)


def test_unseen_classes_are_flagged_and_a_constant_layer_counts_only_when_it_changes():
    novelty = Novelty([Layer("a"), Layer("flat"), Layer("soil", True)], np.float32([[0, 3, 1], [10, 3, 2]]))
    found = novelty(np.float32([[5, 3, 1], [5, 3, 9], [5, 4, 2], [np.nan, 3, 1]])).T
    np.testing.assert_array_equal(found, [[100, 1, 0], [100, 1, 1], [-100, 2, 0], [np.nan] * 3])


def test_a_climate_that_only_far_land_has_is_novel(tmp_path):
    stack = globe(tmp_path)
    sample = sample_of(stack, drawn_by(stack, temperate, 60), buffer_km=300)
    places = np.float32([[10, 0, 1], [28, 0, 1]])
    assert sample.places.values[sample.in_training, 0].max() > 28
    assert Novelty.is_novel(Novelty.of(sample)(places)).tolist() == [False, True]
