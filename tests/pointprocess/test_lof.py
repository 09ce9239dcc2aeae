from dataclasses import replace

import numpy as np
import pytest
import rasterio
from scipy.special import softmax
from sklearn.linear_model import PoissonRegressor

from rangecast.base.errors import InputError
from rangecast.base.storage import load, save
from rangecast.models import lof, maxent
from rangecast.pointprocess.effort import Problem, fit_effort, fit_with_learnt_ridge
from rangecast.prediction.effort import effort_table, write_effort_map
from rangecast.records.presences import Presences
from rangecast.sampling.community import gather
from rangecast.sampling.settings import FoldSettings, PseudoAbsences
from tests.made import globe

NICHES = np.linspace(-1.5, 1.5, 8)


def niche(values, liking):
    return liking * values[:, 1] - ((values[:, 0] - 15 - 3 * liking) / 15) ** 2


def log_effort(xy):
    """Level within regions, and highest in the north."""
    return np.sin(xy[:, 0] // 60) + np.array([-1, -2, -2, -1, 1, 1])[(xy[:, 1] // 30).astype(int) + 3]


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    return globe(tmp_path_factory.mktemp("lof") / "stack", cell=1)


@pytest.fixture(scope="module")
def community(stack):
    rng, land, records = np.random.default_rng(0), stack.places(np.arange(stack.size)), []
    for number, liking in enumerate(NICHES):
        odds = stack.mapped("area") * np.exp(niche(land.values, liking) + log_effort(land.xy))
        sites, counts = np.unique(rng.choice(stack.size, 2500, p=odds / odds.sum()), return_counts=True)
        records.append(Presences(f"Fictus {number}", "", land[sites], counts))
    return gather(
        records, [p.species for p in records[:-1]], stack, PseudoAbsences(count=12_000), FoldSettings(runs=2), 0
    )


def fit(community, **settings):
    return lof.fit_jointly(community, lof.Settings(**settings), np.random.default_rng(0))


def test_the_fit_is_that_of_a_dense_poisson_regression():
    rng = np.random.default_rng(0)
    cell = np.sort(np.r_[np.arange(20), rng.integers(20, size=100)])
    x, hidden = rng.normal(size=(120, 3)) + rng.normal(size=(20, 3))[cell], rng.random((120, 4)) < 0.2
    share = 1 / np.bincount(cell)[cell]
    counts = rng.poisson(30 * np.exp(x @ rng.normal(0, 0.4, (3, 4)) + rng.normal(size=20)[cell, None]) * share[:, None])
    counts[hidden] = 0
    sums = np.bincount(cell, counts.sum(1)), counts.sum(0), counts.T @ x
    estimate = fit_effort(Problem(x, cell, hidden, *sums, ridge=1e-6))

    species, point = np.nonzero(~hidden.T)
    design = np.c_[np.kron(np.eye(4), np.c_[np.ones(120), x])[~hidden.T.ravel()], np.eye(20)[cell[point], 1:]]
    dense = PoissonRegressor(alpha=0, fit_intercept=False, solver="newton-cholesky", tol=1e-10)
    dense.fit(design, counts[point, species] / share[point] / 100, share[point])
    np.testing.assert_allclose(estimate.slopes, dense.coef_[:16].reshape(4, 4)[:, 1:], atol=1e-4)
    np.testing.assert_allclose(estimate.log_effort[1:] - estimate.log_effort[0], dense.coef_[16:], atol=1e-4)


def test_effort_and_niches_are_recovered_better_than_without_correction(community, stack, tmp_path):
    save(tmp_path / "lof.npz", fit(community, cell_size=1112))
    joint, values = load(tmp_path / "lof.npz", lof.Joint), community.background.values
    for number, liking in enumerate(NICHES):
        own = community.places.values[community.places_of([number])]
        plain, _ = maxent.fit_maxent(own, values, stack.layers, maxent.Settings())
        models = joint.for_species(f"Fictus {number}").final, plain
        corrected, uncorrected = (np.std(m.log_intensity(values) - niche(values, liking)) for m in models)
        assert corrected < uncorrected

    table = effort_table(joint, stack)
    assert table["records"].sum() == 8 * 2500
    assert np.average(table["effort"], weights=table["area"]) == pytest.approx(1)
    write_effort_map(tmp_path / "effort.tif", joint, table["effort"].to_numpy(), stack)
    with rasterio.open(tmp_path / "effort.tif") as raster:
        mapped = raster.read(1).ravel()
    known = np.isfinite(mapped)
    assert np.corrcoef(np.log(mapped[known]), log_effort(stack.mapped("xy"))[known])[0, 1] > 0.9


def test_the_learnt_ridge_shrinks_what_matters_to_no_species():
    rng = np.random.default_rng(0)
    cell, x = np.arange(2000) // 100, rng.normal(size=(2000, 8))
    truth = np.c_[rng.normal(0, 1, 30), np.zeros((30, 7))]
    counts = np.array([rng.multinomial(15, odds / odds.sum()) for odds in np.exp(truth @ x.T)])
    sums = np.bincount(cell, counts.sum(0)), counts.sum(1), counts @ x
    problem = Problem(x, cell, np.zeros((2000, 30), bool), *sums, ridge=1)
    fixed, learnt = fit_effort(problem), fit_with_learnt_ridge(problem, np.arange(8))
    assert np.abs(learnt.slopes[:, 1:]).mean() < 0.6 * np.abs(fixed.slopes[:, 1:]).mean()
    assert np.polyfit(truth[:, 0], learnt.slopes[:, 0], 1)[0] == pytest.approx(1, abs=0.15)


def test_the_optimum_is_reached_where_heavy_tails_make_steps_overshoot():
    rng = np.random.default_rng(0)
    cell, x = np.arange(2000) // 100, rng.standard_t(2, size=(2000, 6))
    counts = np.array([rng.multinomial(300, softmax(x @ slopes)) for slopes in rng.normal(0, 0.1, (40, 6))]) + 1
    sums = np.bincount(cell, counts.sum(0)), counts.sum(1), counts @ x
    estimate = fit_effort(Problem(x, cell, np.zeros((2000, 40), bool), *sums, ridge=1))
    np.testing.assert_allclose(estimate.expected.T @ x + estimate.slopes, counts @ x, atol=0.5)


def test_a_run_learns_nothing_from_the_records_that_it_holds_out(community):
    held_out = community.folds["Fictus 0"].held_out(community.places)[0]
    kept = ~((community.record_species == 0) & held_out[community.record_place])
    fewer = replace(
        community, **{n: getattr(community, n)[kept] for n in ("record_species", "record_place", "record_count")}
    )
    whole, without = fit(community), fit(fewer)
    np.testing.assert_array_equal(whole.runs[0].slopes, without.runs[0].slopes)
    np.testing.assert_array_equal(whole.runs[0].offsets, without.runs[0].offsets)
    assert np.abs(whole.final.slopes - without.final.slopes).max() > 0.01


def test_cells_without_background_keep_their_records_and_quiet_cells_are_counted(community, caplog):
    sparse = replace(community, background=community.background[::40])
    assert fit(sparse, cell_size=800).final.cell_records.sum() == 8 * 2500
    busy = fit(community, min_cell_records=20).final.cell_records
    assert busy.min() >= 20
    assert f"left out {8 * 2500 - busy.sum():.0f} records" in caplog.text


def test_one_species_is_refused(community):
    with pytest.raises(InputError, match="two or more"):
        fit(replace(community, species=community.species[:1]))


def test_threads_change_no_fit(community, request):
    alone = fit(community, knots=0)
    request.getfixturevalue("three_threads")
    threaded = fit(community, knots=0)
    for one, other in zip([alone.final, *alone.runs], [threaded.final, *threaded.runs], strict=True):
        assert np.array_equal(one.slopes, other.slopes)
