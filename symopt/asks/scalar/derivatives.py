"""`derivative`, `gradient` and `hessian`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import ClassVar

import sympy as sp
from pydantic import StrictInt
from sympy import Expr, Symbol

from symopt.asks.base import Ask, Beliefs, Earlier, Place, about_function
from symopt.asks.scalar import claims
from symopt.asks.scalar.likeness import Likeness, as_hard, leaves_equations, likeness
from symopt.asks.scalar.subject import Setting
from symopt.calculus.derivatives import differentiation
from symopt.calculus.derivatives.rules import SLIPS, Engine
from symopt.calculus.results import Formula
from symopt.evidence import Phrase, Result, say
from symopt.grading.answers import (
    Value,
)
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.base import AnswerKind
from symopt.grading.kinds.formula import FormulaAnswer, NumberAnswer
from symopt.grading.kinds.matrix import MatrixAnswer, VectorAnswer
from symopt.grading.questions import Question
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree, from_sympy
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.reals.exact.polynomials import coefficients, derivative
from symopt.reals.problem import Point, Problem
from symopt.second_opinion import claims as second_opinion
from symopt.second_opinion import derivatives as measured

MOST_PLACES = 12
ORDINALS = {1: "the derivative", 2: "the second derivative", 3: "the third derivative"}
By = tuple[Symbol, ...]


def _at(tree: Node, problem: Problem, at: Point | None) -> Node:
    return tree if at is None else t.substitute(tree, {x.name: from_sympy(c) for x, c in problem.at(at).items()})


def _slips(problem: Problem, entries: list[By]) -> Iterator[tuple[str, list[Node], Phrase]]:
    """Each faulty rule, at each place and at all of them, in the last differentiation or the first."""
    order = len(entries[0])
    for stage in dict.fromkeys((order - 1, 0)):
        sources = [
            problem.tree if not stage else from_sympy(differentiation.differentiate(problem, by[:stage])[0])
            for by in entries
        ]
        engines = [Engine(by[stage].name) for by in entries]
        visited = [
            (node, rule.id)
            for engine, source in zip(engines, sources, strict=True)
            for node, rule, _ in engine.places(source)
        ]
        for slip in SLIPS:
            spots = list(dict.fromkeys(node for node, rule in visited if rule in slip.instead_of))[:MOST_PLACES]
            for spot in [*spots, *[None] * (len(spots) > 1)]:
                trees = [engine.derive(source, slip, spot) for engine, source in zip(engines, sources, strict=True)]
                if stage < order - 1:
                    trees = [
                        from_sympy(reduce(derivative, by[1:], expr))
                        for by, tree in zip(entries, trees, strict=True)
                        if not (expr := to_sympy(tree)).has(sp.zoo, sp.nan, sp.I)
                    ]
                if len(trees) == len(entries):
                    yield (
                        slip.code,
                        trees,
                        say(slip.what + ", and likewise elsewhere" * (spot is None), spot or spots[0]),
                    )


def _antiderivative(expr: Expr, x: Symbol) -> Expr | None:
    """Of a sum of powers, exponentials, sines and cosines of linear expressions."""
    if expr.has(sp.Piecewise):
        return None
    terms, wide = [], sp.expand(expr) if expr.is_polynomial(x) and not expr.is_Pow else expr
    for term in sp.Add.make_args(wide) if wide != 0 else ():
        scale, rest = term.as_independent(x, as_Add=False)
        inner = x if rest in (1, x) else rest.exp if rest.is_Pow and rest.exp.has(x) else rest.args[0]
        if len(line := coefficients(inner, x) or []) != 2 or rest.is_Mul:
            return None
        power = 0 if rest == 1 else 1 if rest == x else rest.exp if rest.is_Pow and inner == rest.base else None
        simple = {
            sp.exp: rest,
            sp.sin: -sp.cos(inner),
            sp.cos: sp.sin(inner),
            sp.Pow: rest / sp.log(rest.args[0]) if rest.is_Pow else None,
        }
        found = (
            simple.get(type(rest))
            if power is None
            else sp.log(inner)
            if power == -1
            else inner ** (power + 1) / (power + 1)
        )
        if found is None:
            return None
        terms.append(scale * found / line[1])
    return sp.Add(*terms)


def _mistakes(problem: Problem, entries: list[By], columns: int | None, at: Point | None) -> Iterator[Mistake]:
    def value(trees: list[Node]) -> Node:
        placed = [_at(tree, problem, at) for tree in trees]
        return placed[0] if columns is None else t.Matrix(tuple(placed), columns)

    def exactly(by: By) -> Node:
        return from_sympy(reduce(derivative, by, problem.expr))

    yield from (Mistake(code, value(trees), what) for code, trees, what in _slips(problem, entries))
    if at is not None:
        general = [exactly(by) for by in entries]
        yield Mistake(
            "unevaluated",
            general[0] if columns is None else t.Matrix(tuple(general), columns),
            say("the point has not been put in"),
        )
    if columns is not None:
        return
    (by,) = entries
    for order in {len(by) - 1, len(by) + 1, 1} - {len(by)}:
        what = "this is the derivative of another order" if order else "this is the function itself"
        yield Mistake("wrong-order", value([exactly((by * 2 + by)[:order])]), say(what))
    for x in (x for x in problem.variables + problem.parameters if x != by[-1]):
        for other in dict.fromkeys([(*by[:-1], x), (x,) * len(by)]):
            yield Mistake(
                "wrong-variable", value([exactly(other)]), say("this is the derivative with respect to #1", x)
            )
    if (integral := _antiderivative(problem.expr, by[0])) is not None:
        for constant in ([], [t.Name("C")], [t.Name("c")]):
            yield Mistake(
                "integrated",
                value([t.total([from_sympy(integral), *constant])]),
                say("the function was integrated, not differentiated"),
            )


def _believed(setting: Setting, answer: Value | None) -> list[Expr] | None:
    """A student's formulas, if they are real functions of the exercise's own names."""
    if not isinstance(answer, Node) or t.names(answer) - setting.names:
        return None
    exprs = [to_sympy(each) for each in (answer.entries if isinstance(answer, t.Matrix) else [answer])]
    return None if any(expr.has(sp.I, sp.zoo, sp.nan, sp.oo, -sp.oo) for expr in exprs) else exprs


def believed_slopes(problem: Problem, beliefs: Beliefs) -> Point | None:
    if beliefs.is_unrelated or not beliefs.slopes or all(slope is None for slope in beliefs.slopes):
        return None
    true = [differentiation.differentiate(problem, (x,))[0] for x in problem.variables]
    slopes = tuple(right if slope is None else slope for slope, right in zip(beliefs.slopes, true, strict=True))
    return slopes if all(as_hard(a, b, problem.variables) for a, b in zip(slopes, true, strict=True)) else None


def believed_hessian(problem: Problem, beliefs: Beliefs) -> sp.Matrix | None:
    """The student's own second derivatives, or those of their first, if they leave the task as hard as it was."""
    slopes, variables = believed_slopes(problem, beliefs), problem.variables
    own = beliefs.curvature
    if slopes and not beliefs.knows_curvature:
        own = sp.Matrix([[derivative(slope, x) for x in variables] for slope in slopes])
    if own is None or made_trivial(problem, beliefs):
        return None
    true = (differentiation.differentiate(problem, (x, y))[0] for x in variables for y in variables)
    is_as_hard = all(a.is_number and b.is_number or as_hard(a, b, variables) for a, b in zip(own, true, strict=True))
    return (own + own.T) / 2 if is_as_hard and not own.is_zero_matrix else None


def made_trivial(problem: Problem, beliefs: Beliefs) -> bool:
    """Whether a wrong derivative has made the rest easier, so that nothing that comes from it earns credit."""
    return any(slope is not None for slope in beliefs.slopes or ()) and believed_slopes(problem, beliefs) is None


class Derivatives(Ask):
    names: ClassVar[tuple[str, ...]] = ("gradient", "hessian")
    mistake_codes = (*(slip.code for slip in SLIPS), "integrated", "wrong-order", "wrong-variable")
    at: Place | None = None

    def _point(self, setting: Setting) -> Point | None:
        return None if self.at is None else setting.point(self.at, "at")

    def _entries(self, setting: Setting) -> list[By]:
        variables = setting.problem.variables
        return [(x,) for x in variables] if self.ask == "gradient" else [(x, y) for x in variables for y in variables]

    def _columns(self, setting: Setting) -> int | None:
        return 1 if self.ask == "gradient" else len(setting.problem.variables)

    def question(self, setting: Setting) -> Phrase:
        symbol = "∇" if self.ask == "gradient" else "∇^{2}"
        return say(
            f"Find the #1 ${symbol}#2$.", self.ask.replace("h", "H"), setting.problem.label(self._point(setting))
        )

    def expects(self, setting: Setting) -> Question:
        entries, columns = self._entries(setting), self._columns(setting)
        order, is_at_a_point = len(entries[0]), self.at is not None
        kind: AnswerKind = NumberAnswer() if is_at_a_point else FormulaAnswer()
        if columns is None:
            ordinal = {1: "slope|gradient|(first |1st )?", 2: "(second|2nd) "}.get(order, r"\w+(rd|th) ")
            called = f"value|{ordinal}(partial )?derivative"
        else:
            kind = VectorAnswer(len(entries)) if columns == 1 else MatrixAnswer(rows=columns, columns=columns)
            called = f"{self.ask}( matrix)?|derivative"
        return about_function(setting, kind, called=called, order=order, is_at_a_point=is_at_a_point)

    def solve(self, setting: Setting) -> Result:
        return (differentiation.gradient if self.ask == "gradient" else differentiation.hessian)(
            setting.problem, self._point(setting)
        )

    def claims(self, setting: Setting, result: Formula) -> Iterable[second_opinion.Claim]:
        trees = result.tree.entries if isinstance(result.tree, t.Matrix) else (result.tree,)
        by, at = (tuple(x.name for x in each) for each in self._entries(setting)), self._point(setting)
        entries = tuple(zip(by, trees, strict=True))
        return [measured.Derivatives(claims.posed(setting.problem), entries, at and claims.coordinates(at))]

    def key(self, setting: Setting, result: Formula) -> Key:
        return self.new_key(setting, result, result.tree, where=result.where)

    def mistakes(self, setting: Setting, result: Formula) -> Iterable[Mistake]:
        return _mistakes(setting.problem, self._entries(setting), self._columns(setting), self._point(setting))

    @property
    def _order(self) -> int:
        return 1 if self.ask == "gradient" else 2

    def gives(self) -> str | None:
        return {1: "slopes", 2: "curvature"}.get(self._order) if self.at is None else None

    def remember(self, setting: Setting, beliefs: Beliefs, earlier: Earlier) -> Beliefs:
        problem, entries, exprs = setting.problem, self._entries(setting), _believed(setting, earlier.wrong)
        variables, exprs = problem.variables, exprs if exprs and len(exprs) == len(entries) else None
        true = [differentiation.differentiate(problem, by)[0] for by in entries]
        alike = likeness(exprs, true, variables) if exprs and not earlier.is_explained else Likeness.ALIKE
        shows_work = earlier.is_right or (
            exprs and alike is Likeness.ALIKE and leaves_equations(exprs, true, variables)
        )
        beliefs = beliefs.updated(
            is_sketchy=beliefs.is_sketchy or (alike is Likeness.SKETCHY and not beliefs.has_attempted),
            has_attempted=beliefs.has_attempted or bool(shows_work),
        )
        if self._order == 1:
            slopes = dict(zip(variables, beliefs.slopes or [None] * len(variables), strict=True))
            slopes |= {by[0]: exprs[n] if exprs else None for n, by in enumerate(entries) if by[0] in variables}
            is_unrelated = beliefs.is_unrelated or alike is Likeness.UNRELATED
            return beliefs.updated(slopes=tuple(slopes.values()), is_unrelated=is_unrelated)
        if len(entries) == len(variables) ** 2:
            is_usable = exprs and alike is not Likeness.UNRELATED
            matrix = sp.ImmutableMatrix(len(variables), len(variables), exprs) if is_usable else None
            return beliefs.updated(curvature=matrix, knows_curvature=True)
        return beliefs

    def builds_on(self) -> tuple[str, ...]:
        if self.at is None:
            return ("slopes",) if self._order > 1 else ()
        return ("slopes", "curvature") if self._order == 2 else ("slopes",)

    def follows(self, setting: Setting, result: Formula, beliefs: Beliefs) -> Iterable[Value]:
        problem, entries, at = setting.problem, self._entries(setting), self._point(setting)
        slopes, order = believed_slopes(problem, beliefs), len(entries[0])
        if any(x not in problem.variables for by in entries for x in by) or (order == 1 and at is None):
            return
        place = problem.variables.index
        sources = [[reduce(derivative, by[1:], slopes[place(by[0])]) for by in entries]] if slopes else []
        if beliefs.curvature is not None and order == 2 and at is not None:
            sources.append([beliefs.curvature[place(by[0]), place(by[1])] for by in entries])
        for exprs in sources:
            try:
                trees = tuple(as_tree(problem.signs.value_at(expr, problem.at(at)) if at else expr) for expr in exprs)
            except balls.Undefined:
                continue
            yield trees[0] if (columns := self._columns(setting)) is None else t.Matrix(trees, columns)


class Derivative(Derivatives):
    names = ("derivative",)
    order: StrictInt | None = None
    wrt: str | list[str] | None = None

    @property
    def _order(self) -> int:
        names = self.wrt if isinstance(self.wrt, list) else (self.wrt or "").replace(",", " ").split()
        return self.order or len(names) or 1

    def _entries(self, setting: Setting) -> list[By]:
        return [setting.by(self.wrt, self.order)]

    def _columns(self, setting: Setting) -> None:
        return None

    def question(self, setting: Setting) -> Phrase:
        (by,), problem = self._entries(setting), setting.problem
        name = ORDINALS.get(len(by), "the derivative") if len(problem.variables) == 1 else "the partial derivative"
        return say("Find #1 #2.", name, differentiation.label(problem, by, self._point(setting)))

    def solve(self, setting: Setting) -> Result:
        return differentiation.derivative(setting.problem, self._entries(setting)[0], self._point(setting))
