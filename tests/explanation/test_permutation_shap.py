import numpy as np
import pytest

from rangecast.explanation.permutation_shap import permutation_shap


def curved(x):
    return 2 * x[:, 0] + x[:, 1] * x[:, 2] + np.sin(x[:, 0] * x[:, 1])


@pytest.mark.filterwarnings("ignore")
def test_sampled_values_approach_the_exact_ones():
    import shap

    rng = np.random.default_rng(0)
    values, reference = rng.normal(size=(20, 4)), rng.normal(size=(15, 4))
    exact = shap.KernelExplainer(curved, reference).shap_values(values, silent=True, l1_reg=False)
    np.testing.assert_allclose(permutation_shap(curved, values, reference, rng, pairs=1000), exact, atol=0.06)
    by_default = permutation_shap(curved, values, reference, rng)
    assert np.corrcoef(by_default.ravel(), exact.ravel())[0, 1] > 0.97


def test_values_add_up_and_an_unused_input_gets_nothing():
    rng = np.random.default_rng(0)
    values, reference = rng.normal(size=(50, 4)), rng.normal(size=(100, 4))
    shap = permutation_shap(curved, values, reference, rng)
    np.testing.assert_allclose(shap.sum(axis=1), curved(values) - curved(reference).mean())
    np.testing.assert_allclose(shap[:, 3], 0, atol=1e-12)


def test_many_inputs_are_walked_in_pieces_and_a_sum_stays_exact():
    rng = np.random.default_rng(0)
    slopes, values, reference, sizes = rng.normal(size=400), rng.normal(size=(60, 400)), np.zeros((1, 400)), []
    shap = permutation_shap(lambda x: sizes.append(x.size) or x @ slopes, values, reference, rng)
    np.testing.assert_allclose(shap, values * slopes, atol=1e-9)
    assert max(sizes) < 5_000_000
