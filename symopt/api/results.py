"""The results that users hold: each is the engine's own, and can also print, plot and convert itself."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar, cast

from symopt import evidence
from symopt.arrays.large import LargeNumeric
from symopt.arrays.numeric import Vectorized
from symopt.asks.cases import result as by_cases
from symopt.calculus import results as calculus
from symopt.calculus.approximation import taylor
from symopt.calculus.curves import implicit, rates, tangents
from symopt.calculus.derivatives import inverse, vector_form
from symopt.calculus.limits import asymptotes, continuity
from symopt.calculus.limits import results as limits
from symopt.calculus.matrices import differentiation
from symopt.calculus.matrices.numeric import MatrixNumeric
from symopt.calculus.matrices.optima import results as in_letters
from symopt.calculus.optima import multipliers
from symopt.calculus.shape import results as shape
from symopt.calculus.shape import sketch
from symopt.calculus.solving import solution_sets
from symopt.descent import loop, roots, worked
from symopt.evidence import InputError, Result, Step
from symopt.linear import forms, regression
from symopt.notation.prose import maths_of, plain
from symopt.render import latex, terminal
from symopt.render.document import passage
from symopt.render.hints import ladder
from symopt.render.spoilers import Secret

if TYPE_CHECKING:
    from symopt.arrays.program import Array
    from symopt.render.pictures.canvas import Picture

Shown = TypeVar("Shown", bound="Displayed")


class Steps(tuple[Step, ...]):
    def __repr__(self) -> str:
        return "\n".join(terminal.passages(map(passage, self)))

    def latex(self) -> str:
        return latex.standalone((), map(passage, self))

    _repr_markdown_ = latex


class Displayed(Result):
    steps: Steps

    def __repr__(self) -> str:
        return plain(self.answer)

    def latex(self) -> str:
        """The answer, to stand in maths mode. `steps.latex()` gives the working."""
        return maths_of(self.answer, latex=True)

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex()}$"

    def hint(self) -> str:
        """The first move."""
        return "\n".join(terminal.passages(next(iter(ladder(Secret(self))), ())))

    def plot(self) -> Picture:
        from symopt.render.pictures.base import picture_of

        return picture_of(self)

    def to_numpy(self, **parameters: float) -> Callable[..., Array]:
        raise InputError("only a result that is a formula converts to NumPy")


class Formula(Displayed, calculus.Formula):
    def to_numpy(self, **parameters: float) -> Callable[..., Array]:
        return Vectorized(self.expr, self.problem.variables, parameters)


class LargeGradient(Displayed, vector_form.LargeGradient):
    def to_numpy(self, **parameters: float) -> Callable[..., Array]:
        return LargeNumeric(self.statement, parameters).gradient


class VectorGradient(Formula, vector_form.VectorGradient): ...


class MatrixDerivative(Displayed, differentiation.MatrixDerivative):
    def to_numpy(self, **parameters: Any) -> Callable[..., Array]:
        """The whole gradient or Hessian. A parameter may be an array."""
        numeric, names = MatrixNumeric(self.model, {**self.arrays, **parameters}), self.model.variables
        if self.at is None and list(self.entries) == [(x,) for x in names]:
            return numeric.gradient
        if self.at is None and list(self.entries) == [(x, y) for x in names for y in names]:
            return numeric.hessian
        raise InputError("only the whole gradient or Hessian converts to NumPy")


class Taylor(Formula, taylor.Taylor): ...


class Iterates(Formula, worked.Iterates): ...


class Tangent(Displayed, tangents.Tangent): ...


class ImplicitDerivative(Formula, implicit.ImplicitDerivative): ...


class Rate(Formula, rates.Rate): ...


class InverseDerivative(Formula, inverse.InverseDerivative): ...


class Multipliers(Formula, multipliers.Multipliers): ...


class RootIterates(Formula, roots.RootIterates): ...


class Limit(Displayed, limits.Limit): ...


class Discontinuities(Displayed, continuity.Discontinuities): ...


class Asymptotes(Displayed, asymptotes.Asymptotes): ...


class Stationary(Displayed, calculus.Stationary): ...


class Classified(Stationary, calculus.Classified): ...


class Tested(Displayed, calculus.Tested): ...


class Optimum(Displayed, calculus.Optimum): ...


class Convexity(Displayed, calculus.Convexity): ...


class Intervals(Displayed, calculus.Intervals): ...


class RealSet(Intervals, shape.RealSet): ...


class Domain(RealSet, shape.Domain): ...


class Image(RealSet, shape.Image): ...


class Landmarks(Displayed, shape.Landmarks): ...


class MeanValue(Displayed, shape.MeanValue): ...


class Sketch(Displayed, sketch.Sketch): ...


class Invariance(Displayed, calculus.Invariance): ...


class SolutionSet(Displayed, solution_sets.SolutionSet): ...


class Rewritten(Displayed, forms.Rewritten): ...


class Run(Displayed, loop.Run): ...


class Fit(Displayed, regression.Fit): ...


class ByCases(Displayed, by_cases.ByCases): ...


class InLetters(Displayed, in_letters.InLetters):
    """An optimum, a stationary point, a curvature or a step, where sizes and entries are letters."""


class StationaryInLetters(InLetters, in_letters.Stationary): ...


class ClassifiedInLetters(InLetters, in_letters.Classified): ...


class OptimumInLetters(InLetters, in_letters.Optimum): ...


class ConvexityInLetters(InLetters, in_letters.Convexity): ...


class StepInLetters(InLetters, in_letters.Stepped): ...


class Undecided(Displayed, evidence.Undecided): ...


# The last base of each class above is the engine's.
DISPLAYED = {
    kind.__bases__[-1]: kind
    for kind in list(globals().values())
    if isinstance(kind, type) and issubclass(kind, Displayed) and kind is not Displayed
}


def displayed(result: Result, kind: type[Shown]) -> Shown:
    """The same result, as one that can show itself."""
    own = type(result)
    if own not in DISPLAYED:
        DISPLAYED[own] = type(own.__name__, (Displayed, own), {"__repr__": Displayed.__repr__})
    shown = object.__new__(DISPLAYED[own])
    shown.__dict__.update(vars(result), steps=Steps(result.steps))
    assert isinstance(shown, kind)
    return shown


def displayed_or_undecided(result: Result, kind: type[Shown]) -> Shown | Undecided:
    if isinstance(result, by_cases.ByCases):  # only with parameters, and each of its cases is of that kind
        cases = tuple((condition, displayed(each, kind)) for condition, each in result.cases)
        return cast(Shown, displayed(replace(result, cases=cases), ByCases))
    if isinstance(result, in_letters.InLetters):
        return cast(Shown, displayed(result, InLetters))
    return displayed(result, Undecided) if isinstance(result, evidence.Undecided) else displayed(result, kind)
