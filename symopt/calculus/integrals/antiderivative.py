"""An antiderivative, with its proof and its worked solution."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.integrals import gaps
from symopt.calculus.integrals.algorithms import proposals
from symopt.calculus.integrals.explaining import ending_in, explained
from symopt.calculus.integrals.forms import tidied, written
from symopt.calculus.integrals.notation import integral, plus
from symopt.calculus.integrals.proof import NeedsAssumption, proved_breaks, slope
from symopt.calculus.integrals.search import derive
from symopt.calculus.integrals.tasks import NotElementary, Part
from symopt.calculus.profile import profile_of
from symopt.evidence import Phrase, Result, Step, Table, Unsettled, chain, equation, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.notation.symbolic import RealRoot, to_sympy
from symopt.notation.tree import Node
from symopt.reals.conditions import Condition
from symopt.reals.exact.polynomials import size
from symopt.reals.kinks import kinks
from symopt.reals.line.cells import Piece
from symopt.reals.line.sets import Interval, cut
from symopt.reals.problem import Problem
from symopt.reals.signs.positivity import Region


@dataclass(frozen=True, kw_only=True)
class Antiderivative(Result):
    """It is right on each interval on which the integrand is continuous and none of `breaks` is zero."""

    problem: Problem
    expr: Expr
    tree: Node
    breaks: tuple[Expr, ...] = ()

    @property
    def constant(self) -> Node:
        return _constant(self.problem)

    @property
    def answer(self) -> Phrase:
        formula = maths("#1 = #2", _whole(self.problem), plus(self.tree, self.constant))
        return say("#1, on each interval on which #2", formula, _nonzero(self.breaks)) if self.breaks else formula


@dataclass(frozen=True)
class _Found:
    """A proved formula. Where it `is_shown`, the steps end in it."""

    value: Expr  # as the rules write it
    tree: Node
    breaks: tuple[Expr, ...]
    steps: list[Step]
    is_shown: bool


def _constant(problem: Problem) -> Node:
    return t.Name(next(name for name in ("C", "K", "c", "C_0") if name not in problem.letters))


def _whole(problem: Problem) -> Node:
    return integral(problem.tree, problem.variables[0])


def _nonzero(breaks: tuple[Expr, ...]) -> Phrase:
    return listed([maths("#1 ≠ 0", each) for each in breaks])


def _region(problem: Problem) -> Region:
    """A power that is not zero has a base that is not."""
    divisors = (each.expr for each in problem.natural if isinstance(each, Condition) and each.relation == "!=")
    return problem.signs.where(*problem.domain, *(Condition(each.base, "!=") for each in divisors if each.is_Pow))


@lru_cache(maxsize=256)
def _derived(f: Expr, x: Symbol, region: Region) -> Part | None:
    return derive(f, x, region)


def derivation_of(problem: Problem) -> Part | None:
    """By the rules, for an integrand with one formula."""
    return None if _has_cases(problem) else _derived(problem.expr, problem.variables[0], _region(problem))


@lru_cache(maxsize=256)
def antiderivative(problem: Problem) -> Antiderivative:
    """In the first variable."""
    if _has_cases(problem) and (pieces := _open_pieces(problem)):
        return _piece_by_piece(problem, pieces)
    found = _found(problem.expr, problem.variables[0], _region(problem), problem.tree)
    if found.breaks:
        return _mended(problem, found)
    return _result(problem, found.tree, _ended(found, problem))


def _result(problem: Problem, tree: Node, steps: list[Step], breaks: tuple[Expr, ...] = ()) -> Antiderivative:
    if any(isinstance(node, t.Power) and t.names(node.exponent) and t.names(node.base) for node in t.walk(tree)):
        tree = problem.with_formula(tree).tree
    found = Antiderivative(problem=problem, expr=to_sympy(tree), tree=tree, breaks=breaks)
    return replace(found, steps=(*steps[:-1], steps[-1] if breaks else steps[-1].establishing(found.answer)))


def _stating(rule: str, text: Phrase | str, problem: Problem, tree: Node) -> Step:
    return step(rule, text, equation(_whole(problem), plus(tree, _constant(problem))))


def _ended(found: _Found, problem: Problem) -> list[Step]:
    if found.is_shown:
        return ending_in(found.steps, plus(found.tree, _constant(problem)))
    text = say("Simplify, and let the constant of integration #1 take up what is constant:", _constant(problem))
    if found.steps[-1].rule == "antiderivative.check":
        text = say("Add the constant of integration:")
    return [*found.steps, _stating("antiderivative.result", text, problem, found.tree)]


def _found(f: Expr, x: Symbol, region: Region, typed: Node | None = None) -> _Found:
    for value, part in _candidates(f, x, region):
        tree = written(tidied(value, x), region)
        try:
            breaks = proved_breaks(to_sympy(tree), f, x, region)
        except Unsettled as unproved:
            if part is not None and isinstance(unproved, NeedsAssumption):
                raise
            continue
        if part is None:
            return _Found(value, tree, breaks, _by_algorithm(tree, typed or from_sympy(f), x), False)
        is_shown = tree == part.derivation.task.written(value)
        return _Found(tidied(value, x), tree, breaks, explained(part, typed), is_shown)
    reason = "none of the methods found a formula for an antiderivative of #1"
    if unsigned := [each for each in sorted(f.free_symbols - {x}, key=str) if not region.strict_sign(each)]:
        raise Unsettled(reason + ": it may help to assume the sign of #2", f, listed(unsigned))
    raise Unsettled(reason, f)


def _candidates(f: Expr, x: Symbol, region: Region) -> Iterator[tuple[Expr, Part | None]]:
    try:
        part = _derived(f, x, region)
    except NotElementary:
        raise NotElementary("#1 has no elementary antiderivative", f) from None
    if part is not None:
        yield part.value, part
    yield from ((value, None) for value in proposals(f, x))


def _by_algorithm(tree: Node, typed: Node, x: Symbol) -> list[Step]:
    text = say("None of the usual methods leads to this integral. Computer algebra proposes #1.", tree)
    check = chain(t.Derivative(tree, x.name), slope(to_sympy(tree), x), typed)
    return [step("antiderivative.algorithm", text), step("antiderivative.check", "Differentiating confirms it:", check)]


def _mended(problem: Problem, found: _Found) -> Antiderivative:
    x, region = problem.variables[0], _region(problem)
    zeros = {each: gaps.zeros_in_domain(each, problem) for each in found.breaks}
    breaks = tuple(each for each in found.breaks if zeros[each] != [])
    if not breaks:
        return _result(problem, found.tree, _ended(found, problem))
    places = listed([maths("#1 = 0", each) for each in breaks], " or ")
    flaw = say("This formula may fail where #1, though the integrand is defined there.", places)
    forms = (
        gaps.gapless_forms(found.value, x, problem.signs)
        if found.value.has(sp.tan, sp.sec, sp.cot, sp.csc, sp.sin, sp.cos)
        else ()
    )
    for tree in dict.fromkeys(written(tidied(form, x), region) for form in sorted(forms, key=size)):
        with suppress(Unsettled):
            left = proved_breaks(to_sympy(tree), problem.expr, x, region) if tree != found.tree else breaks
            if all(gaps.zeros_in_domain(each, problem) == [] for each in left):
                text = say("#1 This form has the same derivative, and holds there too:", flaw)
                return _result(problem, tree, [*found.steps, _stating("antiderivative.mend", text, problem, tree)])
    with suppress(Unsettled):
        if all(zeros[each] for each in breaks):
            points = problem.signs.ordered(at for each in breaks for at in zeros[each] or ())
            tree = from_sympy(gaps.joined(_cut_at(problem, to_sympy(found.tree), points), problem)[0])
            text = say("#1 Choose the constants on the two sides so that the result is continuous:", flaw)
            return _result(problem, tree, [*found.steps, _stating("antiderivative.join", text, problem, tree)])
    text = say("#1 It holds on each interval between such points, with a constant of its own.", flaw)
    return _result(problem, found.tree, [*_ended(found, problem), step("antiderivative.intervals", text)], breaks)


def _cut_at(problem: Problem, formula: Expr, points: list[Expr]) -> list[Piece]:
    profile = profile_of(problem)
    spans = (Interval(each.low, each.high) for each in profile.domain if not each.is_point)
    cells = (cell for span in spans for cell in cut(span, [at for at in points if span.surrounds(at, problem.signs)]))
    return [(cell, _on(cell, formula, problem)) for cell in cells if not cell.is_point]


def _on(cell: Interval, formula: Expr, problem: Problem) -> Expr:
    """With each sign as the number that it is there."""
    line = profile_of(problem).line
    return formula.xreplace({each: line.value(each, cell.sample) for each in formula.atoms(sp.sign)})


def _has_cases(problem: Problem) -> bool:
    f = problem.expr.replace(sp.log, lambda of: sp.log(of.args[0] if isinstance(of, sp.Abs) else of))
    return any(kink.node.has(problem.variables[0]) and not isinstance(kink.node, RealRoot) for kink in kinks(f))


def _open_pieces(problem: Problem) -> list[Piece]:
    """None where a sign changes for ever. The rules then take it for a constant."""
    try:
        return profile_of(problem).open_pieces
    except Unsettled:
        if problem.expr.has(sp.Piecewise, sp.Max, sp.Min):
            raise
        return []


def _piece_by_piece(problem: Problem, pieces: list[Piece]) -> Antiderivative:
    x, line = problem.variables[0], profile_of(problem).line
    rows = tuple((cell, formula) for cell, formula in pieces)
    steps = [
        step(
            "antiderivative.cases",
            "The integrand has one formula on each of these intervals:",
            Table((x, problem.label()), rows),
        )
    ]
    formulas: list[Piece] = []
    for cell, formula in pieces:
        found = _found(formula, x, _region(problem).where(*line.inside(cell)))
        first, *others = found.steps
        steps += [replace(first, text=say("On #1. #2", cell, first.text)), *others]
        value = to_sympy(found.tree)
        zeros = [line.zeros(each, cell) for each in found.breaks]
        if not all(each.is_finite for each in zeros):
            raise Unsettled("the antiderivative #1 would need mending at infinitely many points", found.tree)
        parts = cut(cell, line.signs.ordered(at for each in zeros for at in each.points))
        formulas += [(part, _on(part, value, problem)) for part in parts if not part.is_point]
    whole, shifted = gaps.joined(formulas, problem)
    text = "Choose the constant on each interval so that the pieces meet wherever they can:"
    steps.append(_stating("antiderivative.join", text if len(shifted) > 1 else "So", problem, from_sympy(whole)))
    if whole.has(sp.Piecewise) and not problem.expr.has(sp.Piecewise) and (short := gaps.with_bars(shifted, x)):
        with suppress(Unsettled):
            if (len(shifted) == 2 or size(short) < 0.7 * size(whole)) and not proved_breaks(
                short, problem.expr, x, _region(problem)
            ):
                whole = short
                steps.append(_stating("antiderivative.result", "As one formula, this is", problem, from_sympy(short)))
    return _result(problem, from_sympy(whole), steps)
