"""All species' intensities and one sampling effort per mesh cell, fitted together (Monestiez and Botella 2019).

Species i is recorded in cell j with intensity exp(g_j + a_i + b_i . x). The log-likelihood is concave, and the best
g and a given the rest are ratios of sums. The table of species by points by features is never built: Newton's system
is a small block per species, less a coupling through the cells, and conjugate gradients solve it.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import logsumexp

from rangecast.base.pieces import slices

TOLERANCE = 1e-6  # the gain in log-likelihood that a further step may still promise
MAX_STEPS = 300
LENGTHS = 0.5 ** np.arange(40)
PRODUCTS_AT_ONCE = 2**17  # few enough to stay in the processor's cache
# The evidence for a ridge is flat near its best, so a few rounds of rough fits will do.
RIDGE_ROUNDS = 4
# Records beyond the range of the quadrature points pull slopes without limit, and so would talk a weak ridge down.
RIDGE_RANGE = (1, 1000)


@dataclass
class Problem:
    """The records enter only through three sums."""

    features: np.ndarray  # of the quadrature points, which are sorted by cell and share its area equally
    cell: np.ndarray  # of each point, numbered from 0
    hidden: np.ndarray  # points by species: true where the species' records are withheld
    cell_records: np.ndarray
    species_records: np.ndarray
    feature_sums: np.ndarray  # species by features, over the records
    ridge: float | np.ndarray  # for all features, or for each


@dataclass
class Estimate:
    slopes: np.ndarray  # species by features
    log_effort: np.ndarray  # over each cell's whole area, up to a constant
    expected: np.ndarray  # records, points by species
    likelihood: float


def fit_effort(problem: Problem, start: Estimate | None = None, tolerance: float = TOLERANCE) -> Estimate:
    slopes = start.slopes if start else np.zeros_like(problem.feature_sums)
    best = _complete(problem, slopes, start.log_effort if start else np.log(problem.cell_records))
    promise = np.inf
    for _ in range(MAX_STEPS):
        gradient, blocks = _derivatives(problem, best)
        # Far from the optimum a rough direction is as good as an exact one.
        slopes, log_effort, promise = _newton_step(problem, best, gradient, blocks, 0.3 if promise > 100 else 0.01)
        if promise < tolerance:
            return best
        for length in LENGTHS:
            trial = _complete(problem, best.slopes + length * slopes, best.log_effort + length * log_effort)
            if trial.likelihood >= best.likelihood + 0.01 * length * promise - 1e-14 * abs(best.likelihood):
                break
        # One species that overshoots shortens the step of all. Each may then do better by itself.
        rivals = [] if length == 1 else [_step_apart(problem, best, gradient, blocks)]
        best = max([trial, *rivals], key=lambda estimate: estimate.likelihood)
    raise ArithmeticError(f"LOF did not converge in {MAX_STEPS} steps; try a larger `lof.ridge`")


def fit_with_learnt_ridge(problem: Problem, kinds: np.ndarray) -> Estimate:
    """Give each kind of feature the ridge that the spread of all species' slopes supports (MacKay 1992).

    A layer that matters to no species is thereby held down, also for those with too few records to show that.
    """
    rough = len(problem.species_records)
    best = fit_effort(problem, tolerance=rough)
    for _ in range(RIDGE_ROUNDS):
        doubt = np.linalg.inv(_derivatives(problem, best)[1]).diagonal(axis1=1, axis2=2)[:, 1:]
        determined, squares = (
            np.bincount(kinds, by_species.sum(axis=0))[kinds]
            for by_species in (1 - problem.ridge * doubt, best.slopes**2)
        )
        # The small constants settle a feature on which the records are silent.
        problem = replace(problem, ridge=((determined + 0.1) / (squares + 0.001)).clip(*RIDGE_RANGE))
        best = fit_effort(problem, best, rough)
    return fit_effort(problem, best)


def _with_intercept(problem: Problem) -> np.ndarray:
    return np.column_stack([np.ones(len(problem.cell)), problem.features])


def _penalty(problem: Problem) -> np.ndarray:
    """Shifting all intercepts against all efforts changes nothing; a trace of damping keeps the system definite."""
    return np.diag(np.r_[1e-8, np.full(problem.features.shape[1], problem.ridge)])


def _complete(problem: Problem, slopes: np.ndarray, log_effort: np.ndarray) -> Estimate:
    """Give these slopes the best intercepts, and then the best efforts."""
    cell, points = problem.cell, np.bincount(problem.cell)
    expected = problem.features @ slopes.T
    np.putmask(expected, problem.hidden, -np.inf)
    top = expected.max(axis=0)
    expected -= top
    with np.errstate(all="ignore"):  # too long a step ends in NaN, which the line search refuses
        np.exp(expected, out=expected)
        level = problem.species_records / ((np.exp(log_effort) / points)[cell] @ expected)
        effort = problem.cell_records * points / np.bincount(cell, expected @ level)
        expected *= level
        expected *= (effort / points)[cell, None]
        likelihood = (
            problem.cell_records @ np.log(effort)
            + problem.species_records @ (np.log(level) - top)
            + np.sum(slopes * (problem.feature_sums - problem.ridge / 2 * slopes))
        )
        return Estimate(slopes, np.log(effort), expected, likelihood if np.isfinite(likelihood) else -np.inf)


def _derivatives(problem: Problem, at: Estimate) -> tuple[np.ndarray, np.ndarray]:
    """Each species' gradient and curvature in its intercept and slopes, at fixed effort."""
    blocks = _moments(_with_intercept(problem), at.expected)
    observed = np.column_stack([problem.species_records, problem.feature_sums - problem.ridge * at.slopes])
    return observed - blocks[:, 0], blocks + _penalty(problem)


def _step_apart(problem: Problem, at: Estimate, gradient: np.ndarray, blocks: np.ndarray) -> Estimate:
    """Each species' own Newton step at fixed effort, halved for as long as that species gains by it."""
    steps = np.linalg.solve(blocks, gradient[..., None])[:, 1:, 0]
    log_weight = (at.log_effort - np.log(np.bincount(problem.cell)))[problem.cell]
    slopes = at.slopes.copy()
    for own, step, hidden, records, sums in zip(
        slopes, steps, problem.hidden.T, problem.species_records, problem.feature_sums
    ):
        link, rise = (problem.features @ own + log_weight)[~hidden], (problem.features @ step)[~hidden]
        best = -np.inf
        for length in LENGTHS:
            moved = own + length * step
            value = moved @ (sums - problem.ridge / 2 * moved) - records * logsumexp(link + length * rise)
            if value < best:
                break
            best, chosen = value, moved
        own[:] = chosen
    return _complete(problem, slopes, at.log_effort)


def _newton_step(
    problem: Problem, at: Estimate, gradient: np.ndarray, blocks: np.ndarray, precision: float
) -> tuple[np.ndarray, np.ndarray, float]:
    """The change in slopes and in log-effort, and twice the gain that it promises."""
    x = _with_intercept(problem)
    inverses, shared = np.linalg.inv(blocks), np.linalg.inv(_shared_curvature(problem, at))

    def absorbed(change: np.ndarray) -> np.ndarray:
        """The mean rise of log-intensity in each cell, which its effort takes back."""
        return np.bincount(problem.cell, np.vecdot(at.expected @ change, x)) / problem.cell_records

    def curve(flat: np.ndarray) -> np.ndarray:
        change = flat.reshape(gradient.shape)
        return np.matvec(blocks, change) - at.expected.T @ (x * absorbed(change)[problem.cell, None])

    def precondition(flat: np.ndarray) -> np.ndarray:
        residual = flat.reshape(gradient.shape)
        return np.matvec(inverses, residual) + np.r_[0, shared @ residual[:, 1:].sum(axis=0)]

    system, guide = (LinearOperator((gradient.size,) * 2, action, dtype=float) for action in (curve, precondition))
    step = cg(system, gradient.ravel(), rtol=precision, maxiter=100, M=guide)[0].reshape(gradient.shape)
    return step[:, 1:], -absorbed(step), np.vdot(step, gradient)


def _moments(x: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """For each species, the sum over points of expected * x x'."""
    first, second = np.triu_indices(x.shape[1])
    sums, points = np.zeros((len(first), expected.shape[1])), max(64, PRODUCTS_AT_ONCE // len(first))
    for rows in slices(len(x), points):
        piece = x[rows].T.copy()
        sums += (piece[first] * piece[second]) @ expected[rows]
    moments = np.empty((expected.shape[1], x.shape[1], x.shape[1]))
    moments[:, first, second] = moments[:, second, first] = sums.T
    return moments


def _shared_curvature(problem: Problem, at: Estimate) -> np.ndarray:
    """Along a response that all species share, which only the variation inside cells tells from effort."""
    total = at.expected.sum(axis=1, keepdims=True)
    starts = np.flatnonzero(np.diff(problem.cell, prepend=-1))
    means = np.add.reduceat(problem.features * total, starts) / problem.cell_records[:, None]
    inside = problem.features - means[problem.cell]
    return inside.T @ (inside * total) + len(at.slopes) * _penalty(problem)[1:, 1:]
