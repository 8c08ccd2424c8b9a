"""`symopt.Function`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import sympy as sp

from symopt.api.display import displayed
from symopt.arrays.data import split_data
from symopt.asks.base import known_asks
from symopt.asks.scalar.subject import ScalarFunction
from symopt.calculus.derivatives.smoothness import require_inside
from symopt.calculus.results import Classified
from symopt.evidence import InputError, Phrase, listed, maths, say
from symopt.notation import tree as t
from symopt.notation.from_sympy import condition_tree, from_sympy
from symopt.notation.indexed import Shapes, TooLarge, is_indexed
from symopt.notation.names import Definition, canonical
from symopt.notation.prose import maths_of, plain
from symopt.notation.statement import Statement, read_statement
from symopt.notation.symbolic import symbol
from symopt.notation.tree import Node
from symopt.reals.exact.constants import tidy
from symopt.reals.problem import Problem

if TYPE_CHECKING:
    from symopt.arrays.numeric import Objective
    from symopt.render.plots import Picture

Conditions: TypeAlias = str | sp.Basic | Iterable[str | sp.Basic] | None


def _source(given: object) -> str | Node:
    if isinstance(given, str | Node):
        return given
    if isinstance(given, int | float):
        return str(given)
    if not isinstance(given, sp.Basic):
        raise InputError(f"give a formula as text or as a SymPy expression, not as {type(given).__name__}")
    renamed = given.xreplace({x: symbol(canonical(x.name)) for x in given.free_symbols})
    return from_sympy(renamed) if isinstance(renamed, sp.Expr) else condition_tree(renamed)


def _sources(given: Conditions) -> list[str | Node]:
    return (
        []
        if given is None
        else [_source(given)]
        if isinstance(given, str | sp.Basic)
        else [_source(each) for each in given]
    )


def _signs_of_symbols(function: object) -> list[str]:
    """What SymPy's symbols assume becomes part of the domain."""
    signs = {"is_positive": ">", "is_negative": "<", "is_nonnegative": ">=", "is_nonpositive": "<="}
    symbols = sorted(function.free_symbols, key=str) if isinstance(function, sp.Basic) else []
    return [
        f"{x.name} {sign} 0"
        for x in symbols
        if (sign := next((s for fact, s in signs.items() if getattr(x, fact)), None))
    ]


class Function:
    """A real function, from calculator syntax, LaTeX or a SymPy expression.

    Each method returns a result that prints its answer, and has `.steps` and `.latex()`.
    Where something cannot be established, the result is an `Undecided`.
    """

    def __init__(
        self,
        function: str | sp.Expr,
        variables: str | Sequence[str | sp.Symbol] | None = None,
        domain: Conditions = None,
        assume: Conditions = None,
        data: Mapping[str, object] | None = None,
        definitions: tuple[Definition, ...] = (),
    ) -> None:
        names = (
            variables.replace(",", " ").split()
            if isinstance(variables, str)
            else variables and [str(x) for x in variables]
        )
        numbers, arrays = split_data(data or {})
        assumed = _sources(assume) + _signs_of_symbols(function)
        self.statement = read_statement(
            _source(function), names, _sources(domain), assumed, numbers, arrays, definitions
        )
        if is_indexed(self.statement):
            Shapes.of(self.statement)
        else:
            self.subject = ScalarFunction.of(self.statement)

    @classmethod
    def of(cls, statement: Statement) -> Function:
        function = cls.__new__(cls)
        function.statement = statement
        return function

    @cached_property
    def subject(self) -> ScalarFunction:
        return ScalarFunction.of(self.statement)

    @property
    def problem(self) -> Problem:
        return self.subject.problem

    @property
    def expr(self) -> sp.Expr:
        return self.problem.expr

    @property
    def variables(self) -> tuple[sp.Symbol, ...]:
        return self.problem.variables

    @cached_property
    def _has_vectors(self) -> bool:
        return is_indexed(self.statement) and bool(Shapes.of(self.statement).last)

    @cached_property
    def _is_large(self) -> bool:
        try:
            return self.subject is None
        except TooLarge:
            return True

    def __call__(self, *point: object) -> sp.Expr:
        """The exact value."""
        at = self.subject.point(point[0] if len(point) == 1 else point, "the point")
        require_inside(self.problem, at)
        return tidy(self.problem.value(at))

    def _asked(self, name: str, **options: object) -> Any:
        """The options are Python values, which the ask reads as it does a sheet's."""
        return displayed(known_asks()[name].model_construct(ask=name, **options).result(self.subject))  # type: ignore[arg-type]

    def derivative(self, order: int | None = None, wrt: object = None, at: object = None) -> Any:
        return self._asked("derivative", order=order, wrt=wrt, at=at)

    def gradient(self, at: object = None) -> Any:
        if at is None and (self._has_vectors or self._is_large):
            from symopt.arrays.sums import Decomposition, NotVectorized
            from symopt.arrays.written import written_gradient

            try:
                return displayed(
                    written_gradient(Decomposition(self.statement)),
                    numeric=lambda **given: self.to_numpy(**given).gradient,
                )
            except NotVectorized:
                if self._is_large:
                    raise
        return self._asked("gradient", at=at)

    def hessian(self, at: object = None) -> Any:
        return self._asked("hessian", at=at)

    def taylor(self, about: object = 0, degree: int = 2, on: object = None) -> Any:
        """With `on`, an interval for each variable, it also proves a bound on the error there."""
        return self._asked("taylor", about=about, degree=degree, on=on)

    def stationary_points(self) -> Any:
        """All of them, each with its kind where that can be established."""
        found = self._asked("classify")
        return found if isinstance(found, Classified) else self._asked("stationary")

    def classify(self, at: object = None) -> Any:
        return self._asked("classify", at=at)

    def second_derivative_test(self, at: object = None) -> Any:
        return self._asked("second-derivative-test", at=at)

    def minimize(self) -> Any:
        return self._asked("argmin")

    def maximize(self) -> Any:
        return self._asked("argmax")

    def convexity(self) -> Any:
        return self._asked("convexity")

    def convex_on(self) -> Any:
        return self._asked("convex-on")

    def invariance(self, other: str | None = None) -> Any:
        """Whether `other` has the same minimizers. Without it, the proof for c + k, c - k and kc."""
        return self._asked("invariance", other=other)

    def best_step(self, start: object) -> Any:
        return self._asked("best-step", start=start)

    def stable_steps(self) -> Any:
        return self._asked("stable-steps")

    def as_lp(self, maximize: bool = False) -> Any:
        return self._asked("as-lp", maximize=maximize)

    def standard_form(self, maximize: bool = False) -> Any:
        return self._asked("standard-form", maximize=maximize)

    def linearize(self, about: object) -> Any:
        return self._asked("linearize", about=about)

    def to_numpy(self, **parameters: float) -> Objective:
        """An object with `value(w)`, `gradient(w)` and `hessian(w)`."""
        from symopt.arrays.large import LargeNumeric
        from symopt.arrays.numeric import Numeric
        from symopt.arrays.sums import NotVectorized

        if is_indexed(self.statement):
            try:
                vectorized = LargeNumeric(self.statement, parameters)
                if vectorized.size > 2 or self._is_large:
                    return vectorized
            except NotVectorized:
                if self._is_large:
                    raise
        return Numeric(self.problem, parameters)

    def plot(self) -> Picture:
        """The graph, or the contours, with the stationary points."""
        from symopt.render.plots import function_picture

        found = self.stationary_points()
        return found.plot() if hasattr(found, "points") else function_picture(self.problem, {})

    @property
    def _written(self) -> Phrase:
        statement = self.statement
        head = maths(
            "#1(#2) = #3",
            t.Name(statement.name),
            t.Joined(tuple(map(t.Name, statement.variables)), ","),
            statement.formula,
        )
        conditions = [*statement.domain, *statement.assumptions]
        return say("#1 where #2", head, listed([*conditions])) if conditions else head

    def __repr__(self) -> str:
        return plain(self._written)

    def latex(self) -> str:
        return maths_of(self._written, latex=True)

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex()}$"
