"""A function whose gradient is affine: its normal equations, their solution, and its value there."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from operator import mul

import sympy as sp

from symopt.algebra.matrices import forms as m
from symopt.algebra.matrices import operations
from symopt.algebra.matrices.forms import Form
from symopt.algebra.matrices.rewriting import collected, linear_in, multiplied_out, substituted, unindexed
from symopt.algebra.matrices.writing import tree_of
from symopt.caching import cached_property
from symopt.calculus.matrices.derivatives import gradient, hessian
from symopt.calculus.matrices.optima.facts import Facts, Level
from symopt.calculus.matrices.optima.missing import Lacking
from symopt.evidence import Move, Phrase, Step, Unsettled, Working, equation, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.names import unused
from symopt.notation.tree import Node
from symopt.reals.domains import relation


class NotQuadratic(Unsettled):
    def __init__(self) -> None:
        super().__init__("the gradient is not affine, and no other method here finds where it is 0")


@dataclass(frozen=True)
class Quadratic:
    """Its gradient is `matrix · variable + constant`, or for a matrix `variable · matrix + constant`."""

    facts: Facts
    function: Form
    variable: Form
    matrix: Form
    constant: Form
    is_on_the_right: bool = False

    @classmethod
    def of(cls, facts: Facts, function: Form, name: str) -> Quadratic:
        variable = facts.form(t.Name(name))
        if any(isinstance(factor.core, m.Letter) and factor.is_symmetric for factor in variable.terms[0][0]):
            raise Unsettled("no method here optimizes over symmetric matrices")
        slopes = multiplied_out(gradient(function, variable))
        if name not in slopes.names:
            return cls(facts, function, variable, m.zero(variable.rows, variable.rows), slopes)
        if found := _affine(slopes, name):
            matrix, constant = found
            if variable.columns == 1 and not definite_side(facts, matrix, Level.WEAK):
                kept = unindexed(hessian(function, variable))  # its brackets may show it to be a square
                matrix = kept if name not in kept.names and definite_side(facts, kept, Level.WEAK) else matrix
            return cls(facts, function, variable, matrix, constant)
        turned = m.letter(name, variable.columns, variable.rows)
        if variable.columns != 1 and (found := _affine(substituted(slopes, {name: turned.T}).T, name)):
            return cls(facts, function, variable, found[0].T, found[1].T, is_on_the_right=True)
        raise NotQuadratic

    @property
    def name(self) -> str:
        (name,) = self.variable.names
        return name

    @cached_property
    def side(self) -> int:
        """1 if the matrix is positive definite, -1 if it is negative definite, and 0 if neither is known."""
        return definite_side(self.facts, self.matrix)

    @cached_property
    def _normal(self) -> tuple[Form, Form]:
        """The matrix and the right side, divided by the plainest coefficient of a product."""
        sizes = {*self.facts.model.dimensions.sizes}
        scales = [scale for factors, scale in self.matrix.terms if factors or not self.matrix.terms[1:]]
        scale = min(scales, key=lambda each: len(m.names_in(each) - sizes), default=sp.S.One)
        if self.matrix.is_scalar or self.matrix.terms[:1] and not self.matrix.terms[0][0] or not self.facts.sign(scale):
            scale = sp.factor_terms(scale).as_coeff_Mul()[0]
        return tidied(self.matrix.scaled(1 / scale)), collected(tidied(self.constant.scaled(-1 / scale)))

    def _applied(self, matrix: Form, to: Form) -> Form:
        return to * matrix if self.is_on_the_right else matrix * to

    @property
    def _is_of_invertibles(self) -> bool:
        """A product such as A^T A, whose factors can be inverted one by one."""
        (factors, _), *others = self._normal[0].terms
        return not others and len(factors) > 1 and all(self.facts.is_invertible(m.of_factors((x,))) for x in factors)

    def require_one_point(self) -> None:
        if not self.facts.is_invertible(self.matrix):
            raise Lacking("the gradient is 0 at exactly one point only if #1 is invertible", tree_of(self._normal[0]))

    @cached_property
    def point(self) -> Form:
        """Where the gradient is 0."""
        self.require_one_point()
        matrix, right = self._normal
        found = right if right.is_zero else self._applied(operations.inverse(matrix), right)
        if self._is_of_invertibles:
            undone = (operations.inverse(m.of_factors((each,))) for each in reversed(matrix.terms[0][0]))
            return multiplied_out(self._applied(reduce(mul, undone), right).scaled(1 / matrix.terms[0][1]))
        return min(found, tidied(multiplied_out(found)), key=_length) if _is_plain(matrix) else found

    @property
    def value(self) -> Form:
        """At that point: a quadratic falls by half of what its linear part does."""
        at_zero = substituted(self.function, {self.name: m.zero(*self.variable.shape)})
        return tidied(at_zero + operations.trace(self.constant.T * self.point).scaled(sp.S.Half))

    @property
    def why_definite(self) -> list[Step]:
        return [] if _is_plain(self.matrix) else [definite_step(self.facts, self.matrix, self.side, Level.STRICT)]

    def solving_steps(self, slopes: Node) -> list[Step]:
        matrix, right = self._normal
        normal = relation(tree_of(self._applied(matrix, self.variable)), "=", tree_of(right))
        solved = relation(tree_of(self.variable), "=", tree_of(self.point))
        start = relation(slopes, "=")
        gather = Move("equation.gather", normal, say("gather the terms in #1", tree_of(self.variable)))
        if _is_plain(matrix):
            divide = [Move("equation.isolate", solved, say("divide"))] if solved != normal else []
            return [step("solve.gradient", "Set the gradient to zero:", Working(start, (gather, *divide)))]
        side = definite_side(self.facts, matrix)
        why = [definite_step(self.facts, matrix, side, Level.STRICT)] if side else []
        text = (
            say("So it is invertible, and") if side else say("By the assumptions #1 is invertible, so", tree_of(matrix))
        )
        return [
            step("solve.gradient", "Set the gradient to zero:", Working(start, (gather,))),
            *why,
            step("quadratic.point", text, equation(solved.members[0], solved.members[1])),
        ]


def _is_plain(matrix: Form) -> bool:
    """A multiple of the identity."""
    return all(not chain for chain, _ in matrix.terms)


def _length(form: Form) -> int:
    return t.node_count(tree_of(form))


def _affine(slopes: Form, name: str) -> tuple[Form, Form] | None:
    """Sums over an index are kept, unless they would have to be inverted."""
    found = linear_in(slopes, name) or linear_in(unindexed(slopes), name)
    if found is None or _is_plain(found[0]):
        return found
    return multiplied_out(unindexed(found[0])), multiplied_out(unindexed(found[1]))


def definite_side(facts: Facts, matrix: Form, at_least: Level = Level.STRICT) -> int:
    return next((side for side in (1, -1) if facts.definiteness(matrix.scaled(side)) >= at_least), 0)


def tidied(form: Form) -> Form:
    """With each coefficient in its shortest form."""

    def shortest(scale: sp.Expr) -> sp.Expr:
        wide = multiplied_out(m.scalar(scale)).value
        return min(wide, sp.factor_terms(wide), sp.factor(wide), scale, key=lambda each: _length(m.scalar(each)))

    terms = ((chain, shortest(scale)) for chain, scale in form.terms)
    return Form(*form.shape, tuple(term for term in terms if term[1] != 0))


def definite_step(facts: Facts, matrix: Form, side: int, level: Level, called: Node | None = None) -> Step:
    """Why the matrix is definite or semidefinite."""
    name = unused("v z p q", {*facts.model.names})
    v, shown = m.letter(name, matrix.rows), called or tree_of(matrix)
    kind = f"{'positive' if side > 0 else 'negative'} {'definite' if level is Level.STRICT else 'semidefinite'}"
    if isinstance(tree_of(matrix), t.Name) and not called:
        return step("quadratic.definite", say("By assumption, #1 is #2.", shown, kind))
    if len(matrix.terms) == 1 and len(matrix.terms[0][0]) < 2 and not _has_sum(matrix):
        return step("quadratic.definite", say("#1 is #2#3.", shown, kind, _because(facts, matrix, level)))
    terms = [tree_of(_along(Form(*matrix.shape, (term,)), v)) for term in matrix.terms]
    sign = {(1, True): ">", (1, False): "≥", (-1, True): "<", (-1, False): "≤"}[side, level is Level.STRICT]
    line = maths(f"#1 = #2 {sign} 0", t.Product((t.Transpose(t.Name(name)), shown, t.Name(name))), t.total(terms))
    scope = maths("#1 ≠ 0", t.Name(name)) if level is Level.STRICT else t.Name(name)
    text = "For every #1, #2#3. So #4 is #5."
    return step("quadratic.definite", say(text, scope, line, _because(facts, matrix, level), shown, kind))


def _has_sum(matrix: Form) -> bool:
    return any(isinstance(factor.core, m.Summed) for chain, _ in matrix.terms for factor in chain)


def _along(term: Form, v: Form) -> Form:
    match term.terms:
        case [((m.Factor(m.Summed(of, index, size)),), scale)]:
            return operations.summed(v.T * of * v, index, size).scaled(scale)
    return v.T * term * v


def _because(facts: Facts, matrix: Form, level: Level) -> Phrase:
    """The assumptions about the letters in it."""
    model = facts.model
    stated: list[object] = [
        say("#1 #2 #3", t.Name(name), "has" if "rank" in said else "is", said)
        for name, said in model.statement.properties
        if name in matrix.names and (level is Level.STRICT or "definite" in said) and said != "symmetric"
    ]
    stated += [each for each in model.assumptions if t.names(each) <= {*matrix.names, *model.free_indices(each)}]
    return say(", since #1", listed(stated)) if stated else Phrase("")
