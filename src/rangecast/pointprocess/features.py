"""maxnet's feature classes and penalties, without its table of some 1,400 columns.

Each family sums all its columns against a vector at about the cost of one pass over the variables, and builds only
the columns that the solver asks for.
"""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from rangecast.pointprocess.effects import Curve, Effect, Stairs, Term
from rangecast.pointprocess.expressions import evaluate
from rangecast.pointprocess.variables import Columns, Lookup, Variables, position, require_finite, split_terms

# The factor on a column's standard error, by the number of presences.
STRENGTH: dict[str, tuple[list[float], list[float]]] = {
    "l": ([0, 10, 30, 100], [1, 1, 0.2, 0.05]),
    "q": ([0, 10, 17, 30, 100], [1.3, 0.8, 0.5, 0.25, 0.05]),
    "p": ([0, 10, 17, 30, 100], [2.6, 1.6, 0.9, 0.55, 0.05]),
    "h": ([0], [0.5]),
    "t": ([0, 100], [2, 1]),
    "categorical": ([0, 10, 17], [0.65, 0.5, 0.25]),
}
KNOTS = 50


def hinge_ends(knots: int) -> tuple[np.ndarray, np.ndarray]:
    """Each hinge rises from 0 to 1 between two knots: any and the last, or the first and any."""
    return np.r_[np.arange(knots - 1), np.zeros(knots - 1)], np.r_[np.full(knots - 1, knots - 1), np.arange(1, knots)]


def hinges_at_knots(knots: int) -> np.ndarray:
    start, end = hinge_ends(knots)
    return ((np.arange(knots)[:, None] - start) / (end - start)).clip(0, 1)


RISE_FROM, RISE_TO = hinge_ends(KNOTS)
HINGE_AT_KNOT = hinges_at_knots(KNOTS)


class Family(Protocol):
    """Columns over rows of which the first are the presences. Their weights average 1."""

    penalty: np.ndarray
    ordered: bool  # each column is much like the next

    def sums(self, weights: np.ndarray) -> np.ndarray: ...

    def column(self, number: int) -> np.ndarray: ...

    def effects(self, coefficients: np.ndarray) -> Iterator[Effect]: ...


def default_classes(presences: int) -> str:
    return "l" if presences < 10 else "lq" if presences < 15 else "lqh" if presences < 80 else "lqph"


def make_families(
    variables: Variables, columns: Columns, weights: np.ndarray, classes: str, terms: list[str]
) -> list[Family]:
    clamp = bool(variables.limits)
    if terms:
        # As maxnet treats a formula written by hand: one table of penalties, and no column for the first class.
        numeric, categorical = split_terms(terms, variables)
        stated = {text: require_finite(text, evaluate(text, columns)) for text in numeric}
        varying = {text: column for text, column in stated.items() if np.ptp(column)}
        factors: list[Family] = [Classes(name, columns[name], weights, "q", skip=1) for name in categorical]
        return [Products(varying, weights, "l", "q", clamp), *factors] if varying else factors

    varying = {name: x for name, x in columns.items() if name not in variables.categorical and np.ptp(x)}
    families: list[Family] = [Classes(name, columns[name], weights, "categorical") for name in variables.categorical]
    richest = [kind for kind in ("pql" if len(varying) > 1 else "ql") if kind in classes]
    if varying and richest:
        families.append(Products(varying, weights, classes, richest[0], clamp))
    if varying and "h" in classes:
        families.append(Hinges(varying, weights))
    if "t" in classes:
        families += [Thresholds(name, column, weights) for name, column in varying.items()]
    return families


def _penalty(table: str, n: int, variance: np.ndarray, span: np.ndarray | float = 1) -> np.ndarray:
    """From each column's plain variance over the presences and its span over all rows."""
    # One presence has no spread, and maxnet fails on it. That of a uniform variable stands in.
    deviation = np.sqrt(variance.clip(0) * n / (n - 1)) if n > 1 else np.ones_like(variance) * span / np.sqrt(12)
    return np.maximum(deviation * np.interp(n, *STRENGTH[table]) / np.sqrt(n), 0.001 * span)


class Products:
    """Linear, quadratic and product columns: each is a product of two variables, of which one may be the constant 1."""

    ordered = False

    def __init__(self, columns: Columns, weights: np.ndarray, classes: str, table: str, clamp: bool) -> None:
        self.names, self.clamp = list(columns), clamp
        self.x = np.array([*columns.values(), np.ones_like(columns[self.names[0]])])
        first, second = np.triu_indices(len(self.x))
        kind = np.select([first == len(columns), second == len(columns), first == second], ["", "l", "q"], "p")
        wanted = np.isin(kind, list(classes))
        self.first, self.second = first[wanted], second[wanted]
        products = map(self.column, range(wanted.sum()))
        n, share = len(weights), weights / weights.sum()
        measures = [(x.min(), x.max(), share @ (x[: len(share)] - share @ x[: len(share)]) ** 2) for x in products]
        self.low, self.high, variance = np.reshape(measures, (-1, 3)).T
        # A product of two varying layers can still be constant, as that of two ranges which never meet is.
        self.penalty = np.where(self.high > self.low, _penalty(table, n, variance, self.high - self.low), np.inf)

    def sums(self, weights: np.ndarray) -> np.ndarray:
        return ((self.x * weights) @ self.x.T)[self.first, self.second]

    def column(self, number: int) -> np.ndarray:
        return self.x[self.first[number]] * self.x[self.second[number]]

    def effects(self, coefficients: np.ndarray) -> Iterator[Effect]:
        for j in np.flatnonzero(coefficients):
            factors = [self.names[k] for k in (self.first[j], self.second[j]) if k < len(self.names)]
            yield Term(factors, coefficients[j], [self.low[j], self.high[j]] if self.clamp else None)


class Hinges:
    """A hinge is straight between knots, so a row counts as weight shared between the two knots around it."""

    ordered = True

    def __init__(self, columns: Columns, weights: np.ndarray) -> None:
        self.names, x = list(columns), np.array(list(columns.values()))
        self.low, self.high = x.min(axis=1), x.max(axis=1)
        self.along = (x - self.low[:, None]) * ((KNOTS - 1) / (self.high - self.low))[:, None]
        self.knot = self.along.astype(np.intp).clip(max=KNOTS - 2)
        self.beyond = self.along - self.knot

        n, share, beyond = len(weights), weights / weights.sum(), self.beyond[:, : len(weights)]
        at_knots = self._at_knots(share)
        # The mean square of a straight piece is that of its ends, less a part that depends on its slope.
        between = self._by_bin(beyond * (1 - beyond) * share)[:, :-1]
        square = at_knots @ HINGE_AT_KNOT**2 - between @ np.diff(HINGE_AT_KNOT, axis=0) ** 2
        self.penalty = np.maximum(_penalty("h", n, square - (at_knots @ HINGE_AT_KNOT) ** 2), 0.5 / n).ravel()

    def _by_bin(self, weights: np.ndarray) -> np.ndarray:
        return np.array([np.bincount(knot[: len(w)], w, KNOTS) for knot, w in zip(self.knot, weights)])

    def _at_knots(self, weights: np.ndarray) -> np.ndarray:
        upper = self._by_bin(self.beyond[:, : len(weights)] * weights)
        whole = self._by_bin(np.broadcast_to(weights, (len(self.names), len(weights))))
        return whole - upper + np.roll(upper, 1, axis=1)

    def sums(self, weights: np.ndarray) -> np.ndarray:
        return (self._at_knots(weights) @ HINGE_AT_KNOT).ravel()

    def column(self, number: int) -> np.ndarray:
        variable, hinge = divmod(number, len(RISE_FROM))
        return ((self.along[variable] - RISE_FROM[hinge]) * (1 / (RISE_TO[hinge] - RISE_FROM[hinge]))).clip(0, 1)

    def effects(self, coefficients: np.ndarray) -> Iterator[Effect]:
        for name, low, high, own in zip(self.names, self.low, self.high, coefficients.reshape(len(self.names), -1)):
            if own.any():
                yield Curve(name, low, high, HINGE_AT_KNOT @ own)


class Thresholds:
    ordered = True

    def __init__(self, name: str, column: np.ndarray, weights: np.ndarray) -> None:
        # maxnet 0.1.4 leaves out the lowest of its 50 inner knots.
        self.name, self.edges = name, np.linspace(column.min(), column.max(), KNOTS + 2)[2:-1]
        self.step = np.searchsorted(self.edges, column, side="right")
        share = self.sums(weights) / weights.sum()
        all_or_none = np.isin(self.sums(np.ones(len(weights))), [0, len(weights)])
        self.penalty = np.maximum(_penalty("t", len(weights), share * (1 - share)), all_or_none)

    def sums(self, weights: np.ndarray) -> np.ndarray:
        return np.bincount(self.step[: len(weights)], weights, len(self.edges) + 1)[:0:-1].cumsum()[::-1]

    def column(self, number: int) -> np.ndarray:
        return self.step > number

    def effects(self, coefficients: np.ndarray) -> Iterator[Effect]:
        if coefficients.any():
            yield Stairs(self.name, self.edges, np.r_[0, coefficients.cumsum()])


class Classes:
    ordered = False

    def __init__(self, name: str, column: np.ndarray, weights: np.ndarray, table: str, skip: int = 0) -> None:
        self.name, self.codes = name, np.unique(column)[skip:]
        self.level = position(self.codes, column)
        share = self.sums(weights) / weights.sum()
        self.penalty = _penalty(table, len(weights), share * (1 - share))

    def sums(self, weights: np.ndarray) -> np.ndarray:
        return np.bincount(self.level[: len(weights)], weights, len(self.codes) + 1)[:-1]

    def column(self, number: int) -> np.ndarray:
        return self.level == number

    def effects(self, coefficients: np.ndarray) -> Iterator[Effect]:
        if coefficients.any():
            yield Lookup(self.name, self.codes, np.append(coefficients, 0))
