"""Convexity by the composition rules. A vector counts as convex if each of its entries is."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from symopt.algebra.matrices import forms as m
from symopt.algebra.matrices.rewriting import multiplied_out, same
from symopt.algebra.matrices.writing import tree_of
from symopt.calculus.convexity.composition import WORD, Composer
from symopt.calculus.matrices.derivatives import hessian
from symopt.calculus.matrices.optima.affine import is_affine, scalar_view, spread_over
from symopt.calculus.matrices.optima.entries import entry
from symopt.calculus.matrices.optima.facts import Facts, Level
from symopt.calculus.matrices.optima.quadratics import Quadratic, definite_step
from symopt.evidence import Phrase, Step, Unsettled, chain, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.functions import KNOWN
from symopt.notation.tree import Node
from symopt.reals.domains import relation

Reasons = list[Step] | None
_ROUGH = (t.Root, t.Cases, t.Norm)


@dataclass(frozen=True)
class Rules:
    """`reasons(node, 1)` shows that it is convex, on a convex domain, and `reasons(node, -1)` concave."""

    facts: Facts

    def reasons(self, node: Node, sign: int) -> Reasons:
        if is_affine(node, self.facts):
            return []
        for rule in (
            self._linear,
            self._norm,
            self._of_definite,
            self._composed,
            self._ridge,
            self._log_sum,
            self._hessian,
            self._matrix_quadratic,
        ):
            try:
                if (found := rule(node, sign)) is not None:
                    return found
            except Unsettled:
                continue
        return None

    def is_convex_set(self, condition: Node) -> bool:
        match condition:
            case t.Relation((left, right), ("=",)):
                return is_affine(t.difference(left, right), self.facts)
            case t.Relation((left, right), ("<" | "<=" | ">" | ">=" as sign,)):
                return self.reasons(t.difference(left, right), 1 if sign[0] == "<" else -1) is not None
        return False

    def _from_parts(self, node: Node, sign: int, parts: Iterable[tuple[Node, int]], why: Phrase | None) -> Reasons:
        """If each part has the curvature that comes with it."""
        steps: list[Step] = []
        for part, own in parts:
            if (found := self.reasons(part, own)) is None:
                return None
            steps += [each for each in found if each not in steps]
        return [*steps, _because(node, sign, why)] if why else steps

    def _side(self, node: Node) -> int:
        return self.facts.sign(entry(self.facts.form(node)), Level.WEAK)

    def _linear(self, node: Node, sign: int) -> Reasons:
        match node:
            case t.Transpose(of):
                return self.reasons(of, sign)
            case t.Sum(parts):
                terms = "terms" if all(not is_affine(each, self.facts) for each in parts) else "and affine terms"
                return self._from_parts(
                    node, sign, [(e, sign) for e in parts], say("a sum of #1 #2", WORD[sign], terms)
                )
            case t.IndexSum(of) | t.Call("mean" | "tr", (of,)):
                return self._from_parts(node, sign, [(of, sign)], say("a sum of #1 terms", WORD[sign]))
        if not (spread := spread_over(node, self.facts)):
            return None
        inner, weights = spread
        side = -1 if isinstance(node, t.Negative) else 1
        for each in weights:
            side *= self._side(each)
        if not side:
            return None
        is_sum = any(self.facts.model.dimensions.shape(each).sizes for each in weights)
        how = "a sum of #1 terms with #2 weights" if is_sum else "a #2 multiple of a #1 function"
        why = say(how, WORD[sign * side], "nonnegative" if side > 0 else "nonpositive")
        is_plain = side > 0 and all(t.rational(each) for each in weights)
        return self._from_parts(node, sign, [(inner, sign * side)], None if is_plain else why)

    def _norm(self, node: Node, sign: int) -> Reasons:
        match node:
            case t.Norm(t.Name()) if sign > 0:
                return [_because(node, 1, say("a norm"))]
            case t.Norm(of) if sign > 0 and is_affine(of, self.facts):
                return [_because(node, 1, say("a norm of the affine #1", of))]
            case t.Norm(of) if sign > 0 and self._side(of) > 0:
                return self._from_parts(node, 1, [(of, 1)], say("a norm of nonnegative convex entries"))
            case t.Root(of, 2) | t.Power(of, t.Quotient(t.ONE, t.TWO)) if sign > 0 and self._is_squared_norm(of):
                return [_because(node, 1, say("the Euclidean norm of a vector with affine entries"))]
            case t.Call("tr", (t.Power(of, t.TWO) | t.Product((of, _)) as square,)) if sign > 0:
                is_square = isinstance(square, t.Power) or square.parts[1] == of
                if is_square and is_affine(of, self.facts) and same(form := self.facts.form(of), form.T):
                    return [_because(node, 1, say("the squared Frobenius norm of the symmetric, affine #1", of))]
        return None

    def _is_squared_norm(self, node: Node) -> bool:
        match node:
            case _ if not self.facts.varies(node):
                return self._side(node) > 0
            case t.Power(t.Norm(of, "2" | "F") | of, t.TWO):
                return is_affine(of, self.facts) and not self.facts.model.dimensions.shape(node).sizes
            case t.Sum() | t.IndexSum():
                return all(map(self._is_squared_norm, node.parts[: 1 if isinstance(node, t.IndexSum) else None]))
            case t.Product((t.Transpose(left), *middle, right)) if left == right and is_affine(right, self.facts):
                between = t.product(middle)
                is_form = not self.facts.varies(between) and self.facts.definiteness(self.facts.form(between))
                return not middle or bool(is_form)
        spread = None if isinstance(node, t.Negative) else spread_over(node, self.facts)
        return spread is not None and self._is_squared_norm(spread[0]) and all(self._side(e) > 0 for e in spread[1])

    def _of_definite(self, node: Node, sign: int) -> Reasons:
        match node:
            case t.Call("ln", (t.Call("det", (of,)),)) if sign < 0:
                outer = maths(r"\ln \operatorname{det}")
            case t.Call("tr", (t.Power(of, power),)) if sign > 0 and t.rational(power) == -1:
                outer = say("the trace of the inverse")
            case _:
                return None
        if not is_affine(of, self.facts) or self.facts.definiteness(self.facts.form(of)) < Level.STRICT:
            return None
        text = "#1 is #2: #3 is #2 on the positive definite matrices, and #4 is affine and positive definite."
        return [step("convex.rule", say(text, node, WORD[sign], outer, of))]

    def _composed(self, node: Node, sign: int) -> Reasons:
        inner = [part for part in dict.fromkeys(node.parts) if self.facts.varies(part)]
        if not isinstance(node, t.Power | t.Root | t.Quotient | t.Call) or not (
            view := scalar_view(node, self.facts, inner)
        ):
            return None
        if not all(
            self.facts.proves(e) or self.is_convex_set(e)
            for e in self.facts.own_requirements(node)
            if self.facts.varies(e)
        ):
            return None
        problem = view.problem
        region = problem.signs.where(*problem.domain)
        scale, outer = problem.expr.as_independent(*problem.variables, as_Add=False)
        side = 1 if scale == 1 else region.strict_sign(scale) or 0
        curvature, monotone, arguments = Composer(problem.variables, region, {}).outer(outer)
        if curvature * side != sign or not all(
            e in problem.variables or e.free_symbols.isdisjoint(problem.variables) for e in arguments
        ):
            return None
        if all(isinstance(each, t.Name | t.Indexed) for each in inner):
            return [step("convex.rule", say("#1 is a standard #2 function.", node, WORD[sign]))]
        if all(is_affine(each, self.facts) for each in inner):
            why = say("the #1 function #2 applied to the affine #3", WORD[sign], view.shown, listed(inner))
            return [_because(node, sign, why)]
        if not (trend := monotone * side):
            return None
        text = "#1 applied to the #2 #3, and #1 is #4 and #5 on the values that it gets"
        why = say(
            text, view.shown, WORD[sign * trend], listed(inner), WORD[sign], "increasing" if trend > 0 else "decreasing"
        )
        return self._from_parts(node, sign, [(each, sign * trend) for each in inner], why)

    def _ridge(self, node: Node, sign: int) -> Reasons:
        """A function of one or two numbers, each of which is affine."""
        if not (view := scalar_view(node, self.facts)) or (proof := view.curved(sign)) is None:
            return None
        text = "#1 is #2, as it #3 #4 at the affine #5, and #6 is #2."
        verb = "adds up values of" if view.is_summed else "is"
        defined = maths("#1 = #2", view.problem.label(), view.shown)
        return [
            step(
                "convex.rule",
                say(text, node, WORD[sign], verb, defined, view.definitions, view.problem.symbol),
                substeps=proof,
            )
        ]

    def _log_sum(self, node: Node, sign: int) -> Reasons:
        match node:
            case t.Call("ln", (of,)) if sign > 0 and (exponents := self._exponents(of)):
                why = say("the logarithm of a sum of exponentials of convex functions")
                return self._from_parts(node, 1, [(each, 1) for each in exponents], why)
        return None

    def _exponents(self, node: Node) -> list[Node] | None:
        """Of a sum of exponentials with positive weights."""
        match node:
            case _ if not self.facts.varies(node):
                return [t.ZERO] if self.facts.proves(relation(node, ">")) else None
            case t.Power(t.E, exponent) | t.Call("exp", (exponent,)):
                return [exponent]
            case t.IndexSum(of) | t.Call("mean", (of,)):
                return self._exponents(of)
            case t.Negative():
                return None
        spread, terms = spread_over(node, self.facts), node.terms if isinstance(node, t.Sum) else ()
        parts = [spread[0], *spread[1]] if spread else terms
        found = [self._exponents(part) for part in parts]
        return [each for own in found for each in own or ()] if parts and all(found) else None

    def _hessian(self, node: Node, sign: int) -> Reasons:
        matrix = self._hessian_of(node)
        if matrix is None or not (level := self.facts.definiteness(matrix.scaled(sign))):
            return None
        found = step("convex.hessian", say("The Hessian of #1 is", node), chain(t.Name("H"), tree_of(matrix)))
        definite = definite_step(self.facts, matrix, sign, level, t.Name("H"))
        return [found, definite, step("convex.rule", say("So #1 is #2.", node, WORD[sign]))]

    def _matrix_quadratic(self, node: Node, sign: int) -> Reasons:
        facts, (name, *others) = self.facts, self.facts.model.variables
        if others or not facts.model.letters[name].is_matrix or any(map(facts.varies, facts.requirements(node))):
            return None
        found = Quadratic.of(facts, m.scalar(facts.form(node).value), name)
        if not is_smooth(node) or not (level := facts.definiteness(found.matrix.scaled(sign))):
            return None
        text = "#1 is a quadratic in each #2 of #3 apart, always with the Hessian #4."
        lead = say(text, node, "row" if found.is_on_the_right else "column", t.Name(name), tree_of(found.matrix))
        last = step("convex.rule", say("So #1 is #2.", node, WORD[sign]))
        return [step("convex.hessian", lead), definite_step(facts, found.matrix, sign, level), last]

    def _hessian_of(self, node: Node) -> m.Form | None:
        """Of a number that is smooth on the whole domain, as a function of one vector."""
        facts, (name, *others) = self.facts, self.facts.model.variables
        if others or facts.model.dimensions.shape(node).sizes or not is_smooth(node):
            return None
        if not facts.proves(*filter(facts.varies, facts.requirements(node))):
            return None
        if facts.model.letters[name].is_matrix:
            return None
        matrix = hessian(facts.form(node), facts.form(t.Name(name)))
        return matrix if name not in matrix.names or name in (wide := multiplied_out(matrix)).names else wide

    def strictly(self, node: Node, sign: int) -> Reasons:
        """Of a node that has this curvature: its Hessian is definite, or else that of one of its terms."""
        facts = self.facts
        with suppress(Unsettled):
            if (matrix := self._hessian_of(node)) and facts.definiteness(matrix.scaled(sign)) is Level.STRICT:
                reasons = (self._hessian(node, sign) or [])[:-1]
                whole = "" if node == facts.model.tree else ", and so is its sum with the other terms"
                return [*reasons, step("convex.strict", say("So #1 is strictly #2#3.", node, WORD[sign], whole))]
        if isinstance(node, t.Sum) and self._linear(node, sign) is not None:
            return next(filter(None, (self.strictly(term, sign) for term in node.terms)), None)
        return None


def _because(node: Node, sign: int, why: Phrase) -> Step:
    return step("convex.rule", say("#1 is #2, as it is #3.", node, WORD[sign], why))


def is_smooth(node: Node) -> bool:
    """Wherever it has a value."""
    match node:
        case t.Power(t.Norm(of, "2" | "F"), t.Number(power)) if power % 2 == 0:
            return is_smooth(of)
        case t.Power(base, exponent) if base != t.E and (t.rational(exponent) or 0.5) % 1:
            return False
        case t.Call(name) if name in KNOWN and (KNOWN[name].switch or KNOWN[name].many or "=" in KNOWN[name].domain):
            return False
    return not isinstance(node, _ROUGH) and all(map(is_smooth, node.parts))
