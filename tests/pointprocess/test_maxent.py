from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logsumexp
from sklearn.metrics import roc_auc_score

from rangecast import MaxEnt
from rangecast.base.storage import load, save
from rangecast.layers.stack import Layer
from rangecast.models import elapid, maxent
from rangecast.models.contract import Fit
from rangecast.pointprocess.features import make_families
from rangecast.pointprocess.lasso import solve
from rangecast.pointprocess.variables import learn_variables
from tests.made import drawn_by, globe, sample_of, temperate

LAYERS = [Layer("warmth"), Layer("rain"), Layer("tilt"), Layer("soil", True)]


def rows(n, seed=0, background=600):
    rng = np.random.default_rng(seed)
    x = rng.normal([20, 900, 0], [4, 300, 1], (background + 3000, 3))
    x = np.column_stack([x, rng.integers(1, 5, len(x))])
    odds = np.exp(-(((x[:, 0] - 23) / 2) ** 2) + 0.002 * x[:, 1] + (x[:, 3] == 2))[background:]
    return x[background:][rng.choice(3000, n, p=odds / odds.sum())], x[:background]


def dense_table(x, training, classes):
    """maxnet's table and each column's class, built the plain way, in the order that the families use."""
    low, high = training[:, :3].min(0), training[:, :3].max(0)
    columns = [("c", x[:, 3] == code) for code in np.unique(training[:, 3])]
    for a, b in list(combinations_with_replacement(range(4), 2))[:-1]:
        columns.append(("l", x[:, a]) if b == 3 else ("q" if a == b else "p", x[:, a] * x[:, b]))
    for j in range(3):
        knots = np.linspace(low[j], high[j], 50)
        ends = [(k, high[j]) for k in knots[:-1]] + [(low[j], k) for k in knots[1:]]
        columns += [("h", np.clip((x[:, j] - start) / (end - start), 0, 1)) for start, end in ends]
    columns += [("t", x[:, j] >= k) for j in range(3) for k in np.linspace(low[j], high[j], 52)[2:51]]
    kinds, values = zip(*((kind, column) for kind, column in columns if kind in classes + "c"))
    return np.array(values, float).T, np.array(kinds)


def dense_penalty(table, kinds, n):
    sizes = [0, 10, 17, 30, 100]
    plain = np.interp(n, [0, 10, 30, 100], [1, 1, 0.2, 0.05])
    plain = np.interp(n, sizes, [1.3, 0.8, 0.5, 0.25, 0.05]) if "q" in kinds else plain
    plain = np.interp(n, sizes, [2.6, 1.6, 0.9, 0.55, 0.05]) if "p" in kinds else plain
    special = {"h": 0.5, "t": np.interp(n, [0, 100], [2, 1]), "c": np.interp(n, [0, 10, 17], [0.65, 0.5, 0.25])}
    sd = table[:n].std(0, ddof=1)
    floors = 0.001 * np.ptp(table, axis=0), (kinds == "h") * 0.5 / n, (kinds == "t") & (sd == 0)
    return np.max([sd * [special.get(kind, plain) for kind in kinds] / np.sqrt(n), *floors], axis=0)


def solved(presences, background, classes, multiplier=1):
    x, n = np.r_[presences, background], len(presences)
    families = make_families(*learn_variables(x, LAYERS, maxent.Settings()), np.ones(n), classes, [])
    return x, solve(families, np.ones(n), np.ones(len(x), bool), multiplier)


@given(
    n=st.integers(2, 150),
    classes=st.sampled_from(["l", "lq", "lqh", "lqph", "lqpht", "h", "t"]),
    multiplier=st.sampled_from([0.2, 1, 5]),
    seed=st.integers(0, 99),
)
def test_the_gradient_conditions_hold_on_maxnets_dense_table(n, classes, multiplier, seed):
    x, solution = solved(*rows(n, seed), classes, multiplier)
    table, kinds = dense_table(x, x, classes)
    penalty, beta = multiplier * dense_penalty(table, kinds, n), np.concatenate(solution.coefficients)
    eta = solution.intercept + table @ beta
    residual = (100 * expit(eta) - (np.arange(len(x)) < n) * expit(-eta)) / n
    pull = residual @ table / penalty
    assert abs(residual.sum()) < 1e-7
    assert np.abs(pull).max() < 1.001
    np.testing.assert_allclose(pull[beta != 0], -np.sign(beta[beta != 0]), atol=1e-3)


@pytest.mark.parametrize(
    ("n", "classes"), [(9, "l"), (10, "lq"), (15, "lqh"), (79, "lqh"), (80, "lqph"), (90, "lqpht")]
)
def test_outputs_and_clamping_follow_maxnets_formulas(n, classes):
    presences, background = rows(n)
    x, solution = solved(presences, background, classes)
    beta, table = np.concatenate(solution.coefficients), dense_table(x, x, classes)[0]
    new = np.column_stack([np.random.default_rng(1).normal([20, 900, 0], [12, 900, 3], (300, 3)), np.arange(300) % 7])
    clamped = np.column_stack([new[:, :3].clip(x[:, :3].min(0), x[:, :3].max(0)), new[:, 3]])
    alpha = -logsumexp(table @ beta)
    link = alpha + dense_table(clamped, x, classes)[0].clip(table.min(0), table.max(0)) @ beta
    entropy = -np.exp(alpha + table @ beta) @ (alpha + table @ beta)
    expected = {"raw": np.exp(link), "logistic": expit(entropy + link), "cloglog": 1 - np.exp(-np.exp(entropy + link))}
    for output, values in expected.items():
        settings = maxent.Settings(output=output, classes=classes if "t" in classes else "auto")
        model, _ = maxent.fit_maxent(presences, background, LAYERS, settings)
        np.testing.assert_allclose(model.predict(new), values.clip(max=1), atol=1e-9)


def test_a_presence_that_is_in_the_background_is_not_added_again():
    presences, background = rows(30)
    added, _ = maxent.fit_maxent(presences, background, LAYERS, maxent.Settings())
    there, _ = maxent.fit_maxent(presences, np.r_[presences, background], LAYERS, maxent.Settings())
    np.testing.assert_allclose(added.predict(background), there.predict(background), atol=1e-4)


@pytest.mark.parametrize("n", [1, 2, 100])
def test_constant_duplicate_and_two_valued_layers_are_no_trouble(n):
    def awkward(x):
        return np.column_stack([x[:, 0], x[:, 0], np.full(len(x), 7), x[:, 2] > 1, x[:, 2] < -1, np.ones(len(x))])

    presences, background = map(awkward, rows(n))
    layers = [*map(Layer, "abcde"), Layer("f", True)]
    model, _ = maxent.fit_maxent(presences, background, layers, maxent.Settings())
    assert np.median(model.predict(presences)) >= np.median(model.predict(background)) > 0
    flat, _ = maxent.fit_maxent(presences[:, 2:3], background[:, 2:3], layers[:1], maxent.Settings())
    np.testing.assert_allclose(flat.predict(background[:, 2:3]), 1 - np.exp(-1))


@pytest.mark.parametrize("module", [maxent, elapid])
def test_a_run_learns_nothing_from_its_held_out_rows_and_is_stored_as_data(module, tmp_path):
    stack = globe(tmp_path / "stack", cell=5)
    sample = sample_of(stack, drawn_by(stack, temperate, 100), count=150, runs=2)
    values = sample.places.values
    spoiled = replace(sample, places=replace(sample.places, values=values + 50 * sample.held_out[0, :, None]))
    fit, other = (module.fit(s, module.Settings(), np.random.default_rng(0)) for s in (sample, spoiled))
    save(tmp_path / "fit.npz", fit)
    np.testing.assert_array_equal(
        load(tmp_path / "fit.npz", Fit).runs[0].predict(values), other.runs[0].predict(values)
    )
    assert np.abs(fit.predict(values) - other.predict(values)).max() > 0.05


@pytest.mark.parametrize("kept", [[0, 1, 2, 3], [0], [3, 1]])
def test_stored_elapid_gives_elapids_answers_and_survives_an_unseen_class(kept):
    x, layers = np.concatenate(rows(60, background=300))[:, kept], [LAYERS[j] for j in kept]
    settings = elapid.Settings(feature_types=["linear", "quadratic", "product", "hinge"], beta_multiplier=0.1)
    model = elapid.fit_elapid(x, np.arange(len(x)) < 60, layers, settings, np.random.default_rng(0))
    stored, beyond = elapid.as_data(model, x, layers), x * [1 if layer.categorical else 1.4 for layer in layers]
    np.testing.assert_allclose(stored.predict(np.r_[x, beyond]), model.predict(np.r_[x, beyond]), atol=1e-9)
    assert np.isfinite(stored.predict(x + 100)).all()


def target_group_auc(folder):
    records, sites, truth = (pd.read_csv(folder / f"{n}.csv") for n in ("occurrences", "survey_sites", "survey_truth"))
    for species, own in records.groupby("species"):
        x = pd.concat([own, records[records.group == own.group.iloc[0]].drop_duplicates(["x", "y"])]).iloc[:, 4:]
        x = x.astype({name: "category" for name in x if name == "vegsys"})
        model, surveyed = MaxEnt().fit(x, np.arange(len(x)) < len(own)), truth[species].notna()
        yield roc_auc_score(truth[species][surveyed], model.predict(sites[surveyed]))


def test_survey_auc_is_maxnets_and_classes_that_a_target_group_lacks_are_no_error(shared_data):
    peer = pd.read_csv(shared_data / "nceas" / "peer_auc.csv").set_index("region").maxnet_target_group
    assert list(target_group_auc(shared_data / "nceas" / "AWT")) == pytest.approx(list(peer["AWT"]), abs=0.005)
    assert np.mean(list(target_group_auc(shared_data / "nceas" / "NSW"))) == pytest.approx(
        peer["NSW"].mean(), abs=0.005
    )
