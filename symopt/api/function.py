"""`symopt.Function`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias, cast

import sympy as sp

from symopt.api import results
from symopt.api.curves import Curves
from symopt.api.integrals import Integrals
from symopt.api.limits import Limits
from symopt.api.results import ByCases, Undecided
from symopt.api.shape import Shape
from symopt.arrays.data import split_data
from symopt.arrays.large import LargeNumeric
from symopt.arrays.numeric import Numeric, Objective
from symopt.arrays.sums import NotVectorized
from symopt.asks.base import ask_class
from symopt.asks.matrices.subject import MatrixFunction
from symopt.asks.scalar.subject import ScalarFunction
from symopt.calculus.derivatives.smoothness import require_inside
from symopt.calculus.matrices.numeric import MatrixNumeric
from symopt.evidence import InputError, Phrase, listed, maths, say
from symopt.notation import tree as t
from symopt.notation.from_sympy import condition_tree, from_sympy
from symopt.notation.names import Definition, canonical
from symopt.notation.prose import maths_of, plain
from symopt.notation.shapes import Shapes, is_indexed
from symopt.notation.statement import Sizes, Statement, read_statement
from symopt.notation.symbolic import symbol
from symopt.notation.tree import Node
from symopt.reals.exact.constants import tidy
from symopt.reals.problem import Problem

if TYPE_CHECKING:
    from symopt.render.pictures.canvas import Picture

Conditions: TypeAlias = str | sp.Basic | Iterable[str | sp.Basic] | None
Derived: TypeAlias = results.Formula | results.LargeGradient | results.MatrixDerivative | Undecided
_SIGNS = {"is_positive": ">", "is_negative": "<", "is_nonnegative": ">=", "is_nonpositive": "<="}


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
    if given is None:
        return []
    return [_source(given)] if isinstance(given, str | sp.Basic) else [_source(each) for each in given]


def _signs_of_symbols(function: object) -> list[str]:
    """What SymPy's symbols assume becomes part of the domain."""
    symbols = sorted(function.free_symbols, key=str) if isinstance(function, sp.Basic) else []
    signs = {x: next((sign for fact, sign in _SIGNS.items() if getattr(x, fact)), None) for x in symbols}
    return [f"{x.name} {sign} 0" for x, sign in signs.items() if sign]


def _of_any_size(arrays: Mapping[str, Any], shapes: Sizes, numbers: Mapping[str, Node]) -> dict[str, Any]:
    """Arrays whose sizes are letters stay letters in the formulas. Only NumPy needs their numbers."""
    sizes = {canonical(name): own for name, own in shapes.items() if isinstance(own, list | tuple)}
    letters = {str(size) for own in sizes.values() for size in own if str(size).isalpha()} - numbers.keys()
    return {name: array for name, array in arrays.items() if letters.intersection(sizes.get(name, ()))}


class Function(Limits, Integrals, Curves, Shape):
    """A real function, or an equation, from calculator syntax, LaTeX or a SymPy expression.

    Each method returns a result that prints its answer, and has `.steps` and `.latex()`.
    Where something cannot be established, the result is an `Undecided`.
    Where it takes cases on a parameter, the result is a `ByCases`.
    """

    def __init__(
        self,
        function: str | sp.Expr,
        variables: str | Sequence[str | sp.Symbol] | None = None,
        domain: Conditions = None,
        assume: Conditions = None,
        data: Mapping[str, object] | None = None,
        definitions: tuple[Definition, ...] = (),
        shapes: Sizes | None = None,
        let: Mapping[str, str] | None = None,
    ) -> None:
        if isinstance(variables, str):
            variables = variables.replace(",", " ").split()
        names = None if variables is None else [str(x) for x in variables]
        numbers, arrays = split_data(data or {})
        self.arrays = _of_any_size(arrays, shapes or {}, numbers)
        arrays = {name: array for name, array in arrays.items() if name not in self.arrays}
        assumed = _sources(assume) + _signs_of_symbols(function)
        statement = read_statement(
            _source(function), names, _sources(domain), assumed, numbers, arrays, definitions, shapes, let
        )
        if statement.in_letters:
            self.subject = MatrixFunction.of(statement)
        elif is_indexed(statement):  # it may be too large to write out, and is checked by its shapes alone
            Shapes.of(statement)
            self.subject = ScalarFunction(statement)
        else:
            self.subject = ScalarFunction.of(statement)

    @classmethod
    def of(cls, statement: Statement) -> Function:
        function = cls.__new__(cls)
        function.arrays = {}
        function.subject = (MatrixFunction if statement.in_letters else ScalarFunction)(statement)
        return function

    @property
    def statement(self) -> Statement:
        return self.subject.statement

    @property
    def scalar(self) -> ScalarFunction:
        """The subject, for what works coordinate by coordinate."""
        if isinstance(self.subject, MatrixFunction):
            raise InputError("the sizes or the arrays of this function are letters: for this, give them in data")
        return self.subject

    @property
    def problem(self) -> Problem:
        return self.scalar.problem

    @property
    def expr(self) -> sp.Expr:
        return self.problem.expr

    @property
    def variables(self) -> tuple[sp.Symbol, ...]:
        return self.problem.variables

    def __call__(self, *point: object) -> sp.Expr:
        """The exact value."""
        at = self.scalar.point(point[0] if len(point) == 1 else point, "the point")
        require_inside(self.problem, at)
        return tidy(self.problem.value(at))

    def derivative(
        self, order: int | None = None, wrt: object = None, at: object = None, method: str = "rules"
    ) -> Derived:
        """With `method="definition"`, the steps work the difference quotient."""
        return self._derived(
            "derivative", order=order, wrt=wrt, at=at, **({} if method == "rules" else {"method": method})
        )

    def gradient(self, at: object = None, wrt: object = None) -> Derived:
        """`wrt` picks some of the variables of a function in letters."""
        return self._derived("gradient", at=at, wrt=wrt)

    def hessian(self, at: object = None, wrt: object = None) -> Derived:
        return self._derived("hessian", at=at, wrt=wrt)

    def _derived(self, ask: str, **options: object) -> Derived:
        given = {name: value for name, value in options.items() if value is not None}
        if unknown := given.keys() - ask_class(ask, type(self.subject)).model_fields.keys():
            raise InputError(f"{min(unknown)} does not apply to the {ask} of this kind of function")
        found = cast(Derived, self._asked(results.Displayed, ask, **given))
        return replace(found, arrays=self.arrays) if isinstance(found, results.MatrixDerivative) else found

    def taylor(self, about: object = 0, degree: int = 2, on: object = None) -> results.Taylor | Undecided:
        """With `on`, an interval for each variable, it also proves a bound on the error there."""
        return self._asked(results.Taylor, "taylor", about=about, degree=degree, on=on)

    def stationary_points(self) -> results.Stationary | results.InLetters | ByCases | Undecided:
        """All of them. The result is `Classified` where their kinds can be established."""
        found = self.classify()
        if isinstance(found, results.Classified | results.InLetters):
            return found
        return self._asked(results.Stationary, "stationary")

    def classify(self, at: object = None) -> results.Classified | results.InLetters | ByCases | Undecided:
        return self._asked(results.Classified, "classify", at=at)

    def second_derivative_test(self, at: object = None) -> results.Tested | Undecided:
        return self._asked(results.Tested, "second-derivative-test", at=at)

    def minimize(self) -> results.Optimum | results.InLetters | ByCases | Undecided:
        return self._asked(results.Optimum, "argmin")

    def maximize(self) -> results.Optimum | results.InLetters | ByCases | Undecided:
        return self._asked(results.Optimum, "argmax")

    def convexity(self) -> results.Convexity | results.InLetters | ByCases | Undecided:
        return self._asked(results.Convexity, "convexity")

    def convex_on(self) -> results.Intervals | ByCases | Undecided:
        return self._asked(results.Intervals, "convex-on")

    def invariance(self, other: str | None = None) -> results.Invariance | Undecided:
        """Whether `other` has the same minimizers. Without it, the proof for c + k, c - k and kc."""
        return self._asked(results.Invariance, "invariance", other=other)

    def best_step(self, start: object) -> results.Formula | results.InLetters | Undecided:
        return self._asked(results.Formula, "best-step", start=start)

    def descent_step(self, start: object, step: object) -> results.Displayed:
        """One exact step. In letters, `start` may be the variable itself, and `step` a letter."""
        return self._asked(results.Displayed, "gradient-descent", start=start, step=step)

    def newton_step(self, start: object) -> results.Displayed:
        return self._asked(results.Displayed, "newton", start=start)

    def stable_steps(self) -> results.Intervals | ByCases | Undecided:
        return self._asked(results.Intervals, "stable-steps")

    def as_lp(self, maximize: bool = False) -> results.Rewritten | Undecided:
        return self._asked(results.Rewritten, "as-lp", maximize=maximize)

    def standard_form(self, maximize: bool = False) -> results.Rewritten | Undecided:
        return self._asked(results.Rewritten, "standard-form", maximize=maximize)

    def linearize(self, about: object) -> results.Rewritten | Undecided:
        return self._asked(results.Rewritten, "linearize", about=about)

    def to_numpy(self, **parameters: Any) -> Objective:
        """An object with `value(w)`, `gradient(w)` and `hessian(w)`."""
        if isinstance(self.subject, MatrixFunction):
            return MatrixNumeric(self.subject.model, self.arrays | parameters)
        if is_indexed(self.statement):
            try:
                vectorized = LargeNumeric(self.statement, parameters)
                if vectorized.size > 2 or self.scalar.is_large:
                    return vectorized
            except NotVectorized:
                if self.scalar.is_large:
                    raise
        return Numeric(self.problem, parameters)

    def plot(self) -> Picture:
        """The graph, or the contours, with the stationary points."""
        from symopt.render.pictures.points import function_picture

        found = self.stationary_points()
        return found.plot() if isinstance(found, results.Stationary) else function_picture(self.problem, {})

    @property
    def _written(self) -> Phrase:
        statement, subject = self.statement, self.subject
        head = maths(
            "#1(#2) = #3",
            t.Name(statement.name),
            t.Joined(tuple(map(t.Name, statement.variables)), ","),
            subject.model.tree if isinstance(subject, MatrixFunction) else statement.formula,
        )
        head = maths("#1", statement.equation) if statement.equation else head
        conditions = subject.conditions if isinstance(subject, MatrixFunction) else statement.trees[1:]
        return say("#1 where #2", head, listed([*conditions])) if conditions else head

    def __repr__(self) -> str:
        return plain(self._written)

    def latex(self) -> str:
        return maths_of(self._written, latex=True)

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex()}$"
