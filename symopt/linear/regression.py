"""Linear regression: least squares from the normal equations, and least absolute error by a linear program."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq_mat

from symopt.evidence import InputError, Phrase, Result, Step, Table, Unsettled, equation, listed, maths, say, step
from symopt.linear import highs, solving
from symopt.linear.program import Affine, Optimal, Program, Row, variable
from symopt.notation import tree as t
from symopt.reals.bounds.balls import exact, fraction

EXACT_CELLS = 20_000  # for least squares
EXACT_ROWS = 200  # for least absolute error
FAR = 1e4  # times the median residual
MOST_REFINEMENTS = 40
INTERCEPT = "intercept"
Column = Sequence[Any]  # numbers, or their digits as text


@dataclass(frozen=True, kw_only=True, eq=False)
class Fit(Result):
    norm: str
    weights: dict[str, float]
    loss: float  # the sum of the squared, or of the absolute, residuals
    exact: dict[str, Fraction] | None
    dependent: tuple[str, ...]  # columns that earlier ones determine; their weight is set to 0
    unique: bool | None
    columns: Mapping[str, Column] = field(repr=False)
    target: str

    @property
    def answer(self) -> Phrase:
        weights = ", ".join(f"{name} = {weight:.15g}" for name, weight in self.weights.items())
        caveat = " Other weights fit just as well." if self.unique is False else ""
        total = "squared" if self.norm == "l2" else "absolute"
        return say("#1. The sum of the #2 residuals is #3.#4", weights, total, f"{self.loss:.15g}", caveat)


def fit(columns: Mapping[str, Column], target: str, norm: str) -> Fit:
    """The target on all other columns and an intercept."""
    if norm not in ("l1", "l2"):
        raise InputError(f"the loss must be l1 or l2, not {norm!r}")
    if INTERCEPT in columns and target != INTERCEPT:
        raise InputError("a column is named intercept, and the fit adds its own: rename or remove it")
    count = len(columns[target])
    features = {INTERCEPT: [1] * count} | {name: column for name, column in columns.items() if name != target}
    is_exact = count * len(features) <= EXACT_CELLS and (norm == "l2" or count <= EXACT_ROWS)
    solver = _Exact(features, columns[target]) if is_exact else _Floating(features, columns[target])
    kept = [list(features)[n] for n in solver.independent]
    dependent = tuple(name for name in features if name not in kept)
    found, loss, unique, steps = solver.least_squares() if norm == "l2" else solver.least_absolute()
    weights = dict.fromkeys(features, Fraction(0)) | dict(zip(kept, found, strict=True))
    if dependent:
        text = (
            "These columns are combinations of the ones before them, so the data cannot fix their weights, "
            "which are set to 0: #1."
        )
        steps.insert(0, step("fit.dependent", say(text, listed([*dependent]))))
    steps.append(step("fit.weights", "The weights:", _table(weights, is_exact)))
    return Fit(
        norm=norm,
        weights={name: float(w) for name, w in weights.items()},
        loss=float(loss),
        exact=weights if is_exact else None,
        dependent=dependent,
        unique=False if dependent else unique,
        columns=columns,
        target=target,
        steps=(*_opening(norm, count), *steps),
    )


def _table(weights: dict[str, Fraction], is_exact: bool) -> Table:
    if not is_exact:
        return Table(("column", "weight"), tuple((name, f"{float(w):.15g}") for name, w in weights.items()))
    rows = ((name, t.number(w) if len(str(w)) < 30 else "", f"{float(w):.15g}") for name, w in weights.items())
    return Table(("column", "exactly", "weight"), tuple(rows))


def _opening(norm: str, count: int) -> list[Step]:
    data = step(
        "fit.data",
        say(
            "$X$ has one row for each of the $m = #1$ observations: a 1 for the intercept, then the columns. "
            "$y$ is the target.",
            count,
        ),
    )
    if norm == "l1":
        split = (
            r"Minimize $‖Xw - y‖_{1}$. Write each residual as $x_{i}ᵀw - y_{i} = t_{i}^{+} - t_{i}^{-}$ with "
            r"$t_{i}^{+}, t_{i}^{-} ≥ 0$, and minimize the sum of all $t_{i}^{+} + t_{i}^{-}$: a linear program."
        )
        return [data, step("fit.split", split)]
    factor = (
        r"Minimize $a\,‖Xw - y‖^{2}$, with $a = 1$, $1/2$ or $1/(2m)$. The gradient is $2a\,Xᵀ(Xw - y)$, and its "
        r"zeros are the same for every $a > 0$: the factor does not move the minimizer."
    )
    return [
        data,
        step("fit.factor", factor),
        step(
            "fit.normal",
            "The function is convex, so the minimizers are the solutions of the normal equations:",
            equation(maths("XᵀXw"), maths("Xᵀy")),
        ),
    ]


Solution = tuple[list[Any], Any, bool | None, list[Step]]  # weights, loss, whether they are the only ones, steps


class _Exact:
    def __init__(self, features: Mapping[str, Column], target: Column) -> None:
        columns = [[exact(Fraction(str(value))) for value in column] for column in features.values()]
        everything = fmpq_mat(columns)
        echelon, rank = (everything * everything.transpose()).rref()
        self.independent = [next(n for n, entry in enumerate(row) if entry) for row in echelon.tolist()[:rank]]
        self.x = fmpq_mat([columns[n] for n in self.independent]).transpose()
        self.y = fmpq_mat([[exact(Fraction(str(value)))] for value in target])

    def least_squares(self) -> Solution:
        gram, moments = self.x.transpose() * self.x, self.x.transpose() * self.y
        weights = gram.solve(moments)
        loss = sum(residual**2 for residual in (self.x * weights - self.y).entries())
        matrices = [
            t.Matrix(tuple(t.number(fraction(entry)) for entry in each.entries()), each.ncols())
            for each in (gram, moments)
        ]
        shown = [equation(maths(r"#1\,w", matrices[0]), matrices[1])] if gram.nrows() <= 5 else []
        solved = step("fit.solve", "Solve them in exact arithmetic" + (":" if shown else "."), *shown)
        return list(map(fraction, weights.entries())), fraction(loss), True, [solved]

    def least_absolute(self) -> Solution:
        names = tuple(f"w_{n}" for n in range(self.x.ncols()))
        sizes = [variable(f"t_{n}") for n in range(self.x.nrows())]
        residuals = [
            Affine({name: fraction(entry) for name, entry in zip(names, row, strict=True) if entry}, -fraction(y))
            for row, y in zip(self.x.tolist(), self.y.entries(), strict=True)
        ]
        rows = tuple(
            Row(size + residual * sign) for size, residual in zip(sizes, residuals, strict=True) for sign in (1, -1)
        )
        program = Program((*names, *(name for size in sizes for name in size.weights)), sum(sizes, Affine()), rows)
        found = solving.solve(program)
        assert isinstance(found, Optimal)
        unique = solving.another_point(solving.optimal_face(program, found), found.point, names) is None
        text = "Solve it, and confirm the vertex and its dual multipliers in exact arithmetic."
        return (
            [found.point[name] for name in names],
            program.objective.at(found.point),
            unique,
            [step("fit.solve", text)],
        )


class _Floating:
    """Works with an orthonormal basis of the centred columns, so the data's own scales do no harm."""

    def __init__(self, features: Mapping[str, Column], target: Column) -> None:
        x, self.y = (
            np.array([np.asarray(column, dtype=float) for column in features.values()]).T,
            np.asarray(target, dtype=float),
        )
        self.means = np.r_[0, x[:, 1:].mean(axis=0)]
        centred, noise = x - self.means, 1e-13 * np.linalg.norm(x, axis=0)
        self.independent = list(range(x.shape[1]))
        while True:
            self.q, self.r = np.linalg.qr(centred[:, self.independent])
            heights = np.abs(np.diag(self.r))
            lost = next(
                (n for place, n in enumerate(self.independent) if place >= len(heights) or heights[place] <= noise[n]),
                None,
            )
            if lost is None:
                break
            self.independent.remove(lost)

    def _weights(self, in_basis: Any) -> list[float]:
        weights = np.linalg.solve(self.r, in_basis)
        weights[0] -= self.means[self.independent] @ weights
        return list(weights)

    def least_squares(self) -> Solution:
        in_basis = self.q.T @ self.y
        text = "At this size they are solved in floating point, by a QR factorization of $X$."
        return self._weights(in_basis), np.sum((self.q @ in_basis - self.y) ** 2), True, [step("fit.solve", text)]

    def least_absolute(self) -> Solution:
        """A huge outlier drowns the other residuals in the solver's tolerance, so the fit is refined at their scale.

        A far residual may be clipped: while it keeps its sign, its size does not move the minimizer.
        """
        in_basis = self.q.T @ self.y
        left = self.y - self.q @ in_basis
        for _ in range(MOST_REFINEMENTS):
            scale = np.median(np.abs(left)) or np.abs(left).max() or 1.0
            move = scale * self._best_move(np.clip(left / scale, -FAR, FAR))
            in_basis = in_basis + move
            before, left = left, self.y - self.q @ in_basis
            far = np.abs(before) > FAR * scale
            keeps_signs = np.all((self.q @ move * np.sign(before))[far] < FAR * scale)
            noise = 1e-13 * np.median(np.abs(self.y))
            if keeps_signs and not noise < np.median(np.abs(left)) < scale / 10:
                text = "At this size it is solved in floating point, through its dual."
                return self._weights(in_basis), np.abs(left).sum(), None, [step("fit.solve", text)]
        raise Unsettled("the residuals differ too much in size for a fit in floating point")

    def _best_move(self, residuals: Any) -> Any:
        """By the dual program, which has one row for each weight, however many observations there are."""
        count, width = self.q.shape
        rows = (np.arange(width + 1) * count, np.tile(np.arange(count), width), (self.q * np.sqrt(count)).T.ravel())
        found = highs.run(
            -residuals, (-np.ones(count), np.ones(count)), (np.zeros(width), np.zeros(width)), rows, "ipm"
        )
        if not found.is_optimal:
            raise Unsettled("the linear program for this fit could not be solved")
        return -found.duals * np.sqrt(count)
