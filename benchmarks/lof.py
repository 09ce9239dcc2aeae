"""LOF at the paper's size, and beside a library Poisson regression on the explicit design."""

import argparse
import resource
import time
import warnings

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from benchmarks.page import publish, table
from rangecast.layers.stack import Layer, Places
from rangecast.models import lof
from rangecast.pointprocess.effort import Problem, fit_effort
from rangecast.sampling.community import Community
from rangecast.sampling.folds import make_folds
from rangecast.sampling.settings import FoldSettings

RECORDS, SPECIES, CELLS, POINTS = 475_000, 300, 15_500, 6
RIDGE = 1e-3
TERMS = [f"v{j}{power}" for j in range(8) for power in ("", "^2")] + ["v0 * v1", "habitat"]


def simulate(scale: float, places_per_cell: int, rng: np.random.Generator) -> tuple[Places, sparse.csr_array]:
    """Places in square cells of side 1, and their records, species by places. Effort follows the first variable."""
    cells, species = round(CELLS * scale), round(SPECIES * scale)
    cell = np.repeat(np.arange(cells), places_per_cell)
    regional = rng.standard_normal((cells, 8))
    inside = np.linspace(0.1, 0.8, 8)  # climate hardly varies in a cell, and slope does
    x = np.sqrt(1 - inside**2) * regional[cell] + inside * rng.standard_normal((len(cell), 8))
    habitat = rng.integers(5, size=len(cell))
    log_effort = 0.5 * regional[:, 0] + 0.7 * rng.standard_normal(cells)
    abundance = rng.lognormal(0, 0.8, species)
    counts = []
    for records in (RECORDS * scale * abundance / abundance.sum()).round().astype(int):
        niche = -((x - rng.standard_normal(8)) ** 2) @ rng.uniform(0, 0.25, 8) + rng.normal(0, 0.5, 5)[habitat]
        odds = np.exp(niche + log_effort[cell])
        counts.append(sparse.csr_array(rng.multinomial(records, odds / odds.sum())[None]))
    xy = np.column_stack(np.divmod(cell, 125)) + rng.uniform(0.01, 0.99, (len(cell), 2))
    return Places(np.arange(len(cell)), xy, np.column_stack([x, habitat]).astype(np.float32)), sparse.vstack(counts)


def at_paper_size(rng: np.random.Generator) -> str:
    places, counts = simulate(1, 3 * POINTS, rng)
    records = counts.tocoo()
    visited, place = np.unique(records.col, return_inverse=True)
    names = [f"Species {number:03}" for number in range(SPECIES)]
    folds = {
        name: make_folds(name, places[records.col[records.row == number]], False, FoldSettings(), 0)
        for number, name in enumerate(names)
    }
    layers = [*(Layer(f"v{j}") for j in range(8)), Layer("habitat", True)]
    community = Community(
        layers,
        False,
        names,
        [""] * SPECIES,
        names,
        folds,
        places[visited],
        records.row,
        place,
        records.data,
        places[::3],
    )
    started = time.process_time()
    joint = lof.fit_jointly(community, lof.Settings(terms=TERMS, cell_size=1, ridge=RIDGE), rng)
    seconds, peak = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return f"""At the paper's size ({counts.sum():,} simulated records, {SPECIES} species, {len(joint.final.cells):,}
cells of {POINTS} points, its 21 features), the five runs and the final fit take {seconds:.0f} CPU s together, and the
process peaks at **{peak:.2f} GB**, simulation included (target: 2 GB)."""


def beside_library(scale: float, solver: str, rng: np.random.Generator) -> list[object]:
    from sklearn.linear_model import PoissonRegressor

    places, counts = simulate(scale, POINTS, rng)
    recorded = np.bincount(places.site // POINTS, counts.sum(axis=0))[places.site // POINTS] > 0
    values, y = places.values[recorded].astype(float), counts.toarray()[:, recorded]
    x, cell = values[:, :8], np.arange(len(values)) // POINTS
    features = np.column_stack([x, (x**2 - 1) / np.sqrt(2), x[:, 0] * x[:, 1], values[:, 8:] == np.arange(1, 5)])

    started = time.process_time()
    sums = np.bincount(cell, y.sum(axis=0)), y.sum(axis=1).astype(float), y @ features
    expected = fit_effort(Problem(features, cell, np.zeros(y.T.shape, bool), *sums, RIDGE)).expected.T.ravel()
    ours = time.process_time() - started

    own = sparse.kron(sparse.eye_array(len(y)), np.column_stack([np.ones(len(cell)), features]))
    shared = sparse.eye_array(cell[-1] + 1, format="csr")[np.tile(cell, len(y))]
    design = sparse.hstack([own, shared], format="csr")
    started = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        peer = PoissonRegressor(alpha=RIDGE / y.size, fit_intercept=False, solver=solver, tol=1e-6, max_iter=5000)
        fitted = peer.fit(design, y.ravel()).predict(design)
    theirs = time.process_time() - started
    lead = y.ravel() @ np.log(expected / fitted) - expected.sum() + fitted.sum()
    size = f"{len(y)} x {cell[-1] + 1:,}"
    return [
        size,
        f"{design.shape[0]:,}",
        solver,
        f"{theirs:.1f}",
        f"{ours:.2f}",
        f"{theirs / ours:.0f}x",
        f"{lead:+.2f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scales", type=float, nargs="+", default=[0.1, 0.25], help="shares of the paper's size")
    scales, rng = parser.parse_args().scales, np.random.default_rng
    with threadpool_limits(1):
        full = at_paper_size(rng(0))
        rows = [beside_library(scale, solver, rng(0)) for scale in scales for solver in ("lbfgs", "newton-cholesky")]
    header = ["species x cells", "design rows", "solver", "library (s)", "LOF (s)", "speed-up", "log-likelihood lead"]
    publish(
        "LOF",
        f"""`python -m benchmarks.lof --scales {" ".join(map(str, scales))}`; CPU time on one thread.

{full}

The peer is scikit-learn's `PoissonRegressor` on the explicit sparse design, with both of its solvers. Records lie on
the quadrature points, which gives it the smallest design, and building that is not timed. The last column is LOF's
log-likelihood less the library's. The target is 20x at the largest size that the library finishes; larger sizes than
these were not run.

{table(header, rows)}""",
    )


if __name__ == "__main__":
    main()
