"""The end point of maxnet's lasso path, by Newton steps on a small working set of columns.

With eta = intercept + coefficients . features, it minimises

    (sum over presences of log(1 + exp(-eta)) + 100 * sum over background of log(1 + exp(eta))) / presences
    + sum of penalty * |coefficient|
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls

from rangecast.base.pieces import slices
from rangecast.pointprocess.features import Family

BACKGROUND_WEIGHT = 100
TOLERANCE = 1e-4  # of the gradient conditions, as a share of each column's penalty
NEWCOMERS = 30  # columns that may join the working set in one step
DAMPING = 1e-9  # some columns are sums of others; this shortens steps, and leaves the optimum where it is
MAX_STEPS = 500


@dataclass
class Solution:
    coefficients: list[np.ndarray]  # by family
    intercept: float
    eta: np.ndarray
    objective: float


def solve(families: list[Family], weights: np.ndarray, background: np.ndarray, multiplier: float) -> Solution:
    """The first rows are the presences, with these `weights`; `background` is each row's weight as background."""
    sizes = [len(family.penalty) for family in families]
    source = [(family, number) for family, size in zip(families, sizes) for number in range(size)]
    penalty = multiplier * np.concatenate([[], *(family.penalty for family in families)])
    ordered = np.repeat([family.ordered for family in families], sizes).astype(bool)
    present = np.pad(weights, (0, len(background) - len(weights))) / weights.sum()
    weight = present + background * (BACKGROUND_WEIGHT / weights.sum())

    def objective(eta: np.ndarray, working: np.ndarray, coefficients: np.ndarray) -> float:
        softplus = np.maximum(eta, 0) + np.log1p(np.exp(-np.abs(eta)))
        return weight @ softplus - present @ eta + penalty[working] @ np.abs(coefficients)

    beta, intercept = np.zeros(len(penalty)), -np.log(weight.sum() - 1)
    eta, working = np.full(len(background), intercept), np.empty(0, int)
    value = objective(eta, working, beta[working])
    table = _Table(source, len(eta))
    for _ in range(MAX_STEPS):
        chance = 1 / (1 + np.exp(-eta.clip(-50, 50)))
        residual, curvature = weight * chance - present, weight * chance * (1 - chance)
        gradient = np.concatenate([[], *(family.sums(residual) for family in families)])
        pull = gradient / penalty
        violation = np.where(beta != 0, np.abs(pull + np.sign(beta)), np.abs(pull) - 1)
        if violation.max(initial=0) < TOLERANCE and abs(residual.sum()) < TOLERANCE**2:
            return Solution(np.split(beta, np.cumsum(sizes)[:-1]), intercept, eta, value)

        working = table.hold(np.r_[np.flatnonzero(beta), _newcomers(np.where(beta != 0, 0, violation), ordered)])
        sign = np.where(beta[working] != 0, np.sign(beta[working]), -np.sign(gradient[working]))
        x = table.columns[: len(working)]
        mean = x @ curvature / curvature.sum()
        centred_gradient = gradient[working] - mean * residual.sum()
        target = _newton_target(_hessian(x, mean, curvature), centred_gradient, penalty[working], beta[working], sign)
        step = target - beta[working]
        shift = -residual.sum() / curvature.sum() - mean @ step
        change = step @ x + shift
        for length in 0.5 ** np.arange(40):
            trial = objective(eta + length * change, working, beta[working] + length * step)
            if trial <= value + 1e-13 * abs(value):  # the last steps gain less than the sum's rounding
                break
        beta[working] += length * step
        intercept, eta, value = intercept + length * shift, eta + length * change, trial
    raise ArithmeticError(f"MaxEnt did not converge in {MAX_STEPS} steps; try a larger `maxent.multiplier`")


class _Table:
    """The working set's columns, a row each, kept from step to step."""

    def __init__(self, source: list[tuple[Family, int]], rows: int) -> None:
        self.source, self.columns = source, np.empty((4 * NEWCOMERS, rows))
        self.held: list[int] = []

    def hold(self, wanted: np.ndarray) -> np.ndarray:
        """Hold just these columns, moving as few as possible, and return them in the order held."""
        if len(wanted) > len(self.columns):
            self.columns = np.concatenate([self.columns, np.empty_like(self.columns)])
        staying = set(wanted.tolist())
        held = (self.held + [-1] * len(wanted))[: len(wanted)]
        arriving = iter(sorted(staying.difference(held)))
        for slot, column in enumerate(held):
            if column not in staying:
                held[slot] = next(arriving)
                family, number = self.source[held[slot]]
                self.columns[slot] = family.column(number)
        self.held = held
        return np.array(held, int)


def _newcomers(violation: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """The columns that most want a coefficient. Of a run of hinges, which are near copies, only the peaks."""
    around = np.r_[0, violation, 0]
    peak = (violation > around[:-2]) & (violation >= around[2:])
    candidates = np.flatnonzero((violation > TOLERANCE / 2) & (peak | ~ordered))
    return candidates[np.argsort(-violation[candidates], kind="stable")[:NEWCOMERS]]


def _hessian(x: np.ndarray, mean: np.ndarray, curvature: np.ndarray) -> np.ndarray:
    """Of the coefficients, with the intercept at its best for each."""
    hessian, root = np.zeros((len(x), len(x))), np.sqrt(curvature)
    for rows in slices(len(root), 1024):  # in pieces that stay in the processor's cache
        piece = x[:, rows] - mean[:, None]
        piece *= root[rows]
        hessian += piece @ piece.T
    return hessian


def _newton_target(
    hessian: np.ndarray, gradient: np.ndarray, penalty: np.ndarray, beta: np.ndarray, sign: np.ndarray
) -> np.ndarray:
    """The minimum of the quadratic model. With each sign fixed for the step, that is non-negative least squares."""
    if not len(beta):
        return beta
    unit = sign / np.sqrt(hessian.diagonal() + DAMPING * penalty**2)
    root = cholesky(hessian * unit * unit[:, None] + DAMPING * np.eye(len(beta)), check_finite=False)
    slope = solve_triangular(root, (gradient + sign * penalty) * unit, trans="T", check_finite=False)
    return unit * nnls(root, root @ (beta / unit) - slope, maxiter=30 * len(beta))[0]
