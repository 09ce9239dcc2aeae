from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression
from sklearn.tree import ExtraTreeRegressor

from rangecast.kernels.bumps import gaussian_term, sum_bumps
from rangecast.kernels.ridge import fit_ridge
from rangecast.layers.stack import Layer
from rangecast.models import trees


def test_features_reproduce_the_kernel():
    rng = np.random.default_rng(0)
    centres, x = rng.normal(size=(200, 3)), rng.uniform(-1, 1, (30, 3)).astype("f4")
    inverse_lengths = np.array([1, 0.5, 0])
    term = gaussian_term(centres, inverse_lengths, 2)
    features = sum_bumps(x, term.exponents, term.to_features)
    kernel = 4 * np.exp(-cdist(x * inverse_lengths, x * inverse_lengths, "sqeuclidean") / 2)
    np.testing.assert_allclose(features @ features.T, kernel, atol=0.01)


def test_ridge_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 5)).astype("f4")
    present = (x[:, :2] + rng.normal(size=(400, 2)) > 1).astype("f4")
    absent = np.tile(present.mean(axis=0), (400, 1))
    for ours, own, other in zip(fit_ridge(x, present, absent, rng).T, present.T, absent.T):
        peer = LogisticRegression(fit_intercept=False, tol=1e-8)
        peer.fit(np.r_[x, x], np.repeat([1, 0], 400), np.r_[own, other])
        np.testing.assert_allclose(ours, peer.coef_[0], atol=0.01)


@pytest.fixture
def forest():
    rng = np.random.default_rng(0)
    values = rng.uniform(-1, 1, (600, 3)).astype("f4")
    layers = [Layer("warmth"), Layer("x", role="coordinate"), Layer("y", role="coordinate")]
    return trees.grow(values, values[:, 0] > 0.5, np.ones(len(values)), layers, trees.Settings(trees=30), rng), values


def test_both_walks_of_the_stored_trees_agree_and_find_the_edge(forest):
    forest, values = forest
    many = forest.predict(values)
    np.testing.assert_allclose(forest.predict(values[: trees.FEW_ROWS]), many[: trees.FEW_ROWS])
    assert many[values[:, 0] > 0.7].mean() > 0.8 > 0.2 > many[values[:, 0] < 0].mean()


def test_stored_trees_vote_as_scikit_learns_did(monkeypatch):
    grown, fit = [], ExtraTreeRegressor.fit

    def keep(learner, *data, **options):
        grown.append(deepcopy(fit(learner, *data, **options)))
        return learner

    monkeypatch.setattr(ExtraTreeRegressor, "fit", keep)
    rng = np.random.default_rng(0)
    values, new = rng.normal(size=(2, 500, 2)).astype("f4")
    presence = values[:, 0] > rng.normal(size=500)
    forest = trees.grow(values, presence, np.ones(500), [Layer("a"), Layer("b")], trees.Settings(trees=5), rng)
    votes = [tree.predict(forest.encoding(new)) for tree in grown]
    np.testing.assert_allclose(forest.predict(new), np.mean(votes, axis=0), atol=1e-7)


@pytest.mark.parametrize(
    "damage",
    [
        lambda forest: {"column": forest.column + 50},
        lambda forest: {"right": np.where(forest.right < 0, -1, forest.right + 1000)},
        lambda forest: {"right": forest.right.clip(max=0)},
        lambda forest: {"sizes": np.r_[forest.sizes, 0]},
        lambda forest: {"number": forest.number[:-1]},
    ],
    ids=["column", "child outside", "loop", "empty tree", "cut"],
)
def test_damaged_trees_are_refused(forest, damage):
    forest, values = forest
    with pytest.raises(ValueError, match="damaged"):
        replace(forest, **damage(forest)).predict(values)
