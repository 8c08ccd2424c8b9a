"""A derivative's working as steps that run forwards: the parts, their derivatives, the rule, and the algebra."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sympy import Expr

from symopt.algebra.bulk import bulk
from symopt.algebra.decimals import with_decimals
from symopt.algebra.simplifying import AT_SIGHT
from symopt.algebra.terms import is_sum, summands, sums_in
from symopt.calculus.derivatives.rules import times
from symopt.calculus.derivatives.working import INNER, Differentiator, Method, Slope, Use
from symopt.evidence import Chain, Move, Phrase, Step, Working, chain, equation, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.notation.symbolic import symbol, to_sympy
from symopt.notation.tree import Node

LETTERS = ("uv", "pq", "gh", "rs", "UV", "PQ")
FORMULAS = {
    Method.PRODUCT: ("#1 #2", "(#1 #2)' = #1' #2 + #1 #2'"),
    Method.QUOTIENT: ("#1/#2", r"(#1/#2)' = (#1' #2 - #1 #2')/#2^{2}"),
}


def _methods(slope: Slope) -> Phrase:
    return listed(list(dict.fromkeys(use.method.value for use in slope.uses)))


def _shown(label: object, slope: Slope, note: Phrase | None = None) -> Chain | Working:
    """On one line, unless there is something to say beside a line."""
    start, lines = slope.derivation.start, slope.derivation.lines
    if not slope.uses and len(lines) == 1 and not lines[0].note:
        return chain(label, slope.tree)
    if not note and not any(move.note for move in lines):
        return chain(label, start, *(move.line for move in lines))
    if len(lines) == 1 and not lines[0].note and _is_one_chain(slope) and bulk(start) <= bulk(slope.tree) + AT_SIGHT:
        return Working(label, (Move("diff.rule", slope.tree, note),), "=")
    named = (move if move.note else replace(move, note=say("multiply the factors")) for move in lines)
    return Working(label, (Move("diff.rule", start, note), *named), "=")


def _hard_pieces(slope: Slope) -> Iterator[Slope]:
    """Those that need working of their own, each after those that it needs."""
    for piece in (piece for use in slope.uses for piece in use.pieces if not piece.is_at_sight):
        yield from _hard_pieces(piece)
        yield piece


def _pieces(slope: Slope) -> list[Slope]:
    return [*(piece for use in slope.uses for piece in use.pieces), *_hard_pieces(slope)]


def _is_one_chain(slope: Slope) -> bool:
    return all(use.method is Method.CHAIN and use.pieces[0].is_at_sight for use in slope.uses)


def _needs_a_line(piece: Slope) -> bool:
    """The factor that a bracket such as `12 - 2x` gives is easily lost, so it is shown."""
    inners = (use.pieces[0] for use in piece.uses if use.outer)
    return not piece.is_at_sight or any(is_sum(inner.of) and inner.tree != t.ONE for inner in inners)


def _rules_used(slope: Slope) -> Phrase:
    if not is_sum(slope.of):
        return say("by #1", _methods(slope))
    if len(slope.uses) > 1:
        return say("term by term, with #1", _methods(slope))
    return say("term by term, with #1 for #2", _methods(slope), slope.uses[0].on)


def entry(label: Phrase, slope: Slope, x: str) -> list[Chain | Working]:
    """The lines for one partial derivative, with each rule named beside the line that uses it."""

    def lines(name: object, own: Slope) -> Chain | Working:
        return _shown(name, own, say("by #1", _methods(own)) if own.uses else None)

    if slope.multiplied_out:
        opened = Move("diff.rule", t.Derivative(slope.multiplied_out, x, partial=True), say("multiply out first"))
        return [Working(label, (opened, Move("diff.rule", slope.tree)), "=")]
    pieces = dict.fromkeys(each for each in _hard_pieces(slope) if not _is_one_chain(each))
    return [*(lines(t.Derivative(each.of, x, partial=True), each) for each in pieces), lines(label, slope)]


@dataclass(frozen=True)
class Wording:
    """For a function of one variable."""

    by: Differentiator
    function: Phrase  # what is differentiated, such as f'(x)
    label: Phrase  # and its derivative
    taken: frozenset[str]  # the letters that have a meaning
    earlier: tuple[Slope, ...]  # the derivatives of lower order

    def steps(self, slope: Slope) -> list[Step]:
        if opened := slope.multiplied_out:
            first = step("diff.multiply-out", "Multiply out first:", chain(self.function, slope.of, opened))
            return [first, *self.steps(replace(slope, of=opened, multiplied_out=None))]
        if not slope.uses:
            text = "Differentiate term by term:" if is_sum(slope.of) else "Differentiate:"
            return [step("diff", text, self._by_powers(slope) or _shown(self.label, slope))]
        (use, *others), letters = slope.uses, self._letters
        if use.as_power and use.on is slope.of and slope.is_at_sight:
            return [self._by_power_rule(slope, use)]
        is_outer_plain = not (use.outer and sums_in(use.outer[1]))  # unlike that of arcsin, which is worth stating
        if others or (slope.is_at_sight and is_outer_plain) or use.method is Method.CASES or not letters:
            return self._unnamed(self.label, slope)
        if use.method is Method.LOGARITHMS:
            return self._by_logarithms(slope, use, letters[0])
        return self._named(slope, use, letters)

    @property
    def _letters(self) -> list[Node]:
        return [t.Name(letter) for letter in next((each for each in LETTERS if self.taken.isdisjoint(each)), "")]

    def _is_known(self, piece: Slope) -> bool:
        return any(piece.of == each.of for slope in self.earlier for each in _pieces(slope) if _needs_a_line(each))

    def _by_powers(self, slope: Slope) -> Chain | None:
        """Where the power rule shows only once roots and fractions are written as powers."""
        x, terms = t.Name(self.by.x), [term for term in summands(slope.of) if self.by.varies(term)]
        powers = [power for power in map(self.by.as_power, terms) if power]
        if len(powers) < len(terms) or all(
            n in (-1, 0) or not n.is_Rational or (n.q == 1 and n > 0) for _, n in powers
        ):
            return None

        def written(pairs: Sequence[tuple[Expr, Expr]]) -> Node:
            raised = (from_sympy(symbol(x.name) ** n) if n in (0, 1) else t.Power(x, from_sympy(n)) for _, n in pairs)
            total = t.total(
                [times(from_sympy(c), power) for (c, _), power in zip(pairs, raised, strict=True) if c != 0]
            )
            return with_decimals(total) if self.by.writes_decimals else total

        before, after = written(powers), written([(c * n, n - 1) for c, n in powers])
        rewritten = [] if self.earlier or before == t.total(terms) else [t.Derivative(before, self.by.x)]
        return chain(self.label, *rewritten, after, slope.tree)

    def _by_power_rule(self, slope: Slope, use: Use) -> Step:
        """For a power of a linear bracket."""
        (inner,) = use.pieces
        opening = (
            say("Use") if use.as_power == slope.of else say("Write #1 as #2, and use", self.function, use.as_power)
        )
        text = say("#1 the power rule. The inner derivative is #2:", opening, inner.tree)
        return step("diff.power", text, _shown(self.label, slope))

    def _unnamed(self, label: object, slope: Slope, rule: str = "diff") -> list[Step]:
        def part(each: Slope) -> Step:
            text = say("Differentiate the part #1 #2:", each.of, _rules_used(each))
            return step("diff.part", text, _shown(t.Derivative(each.of, self.by.x), each))

        pieces = dict.fromkeys(each for each in _hard_pieces(slope) if not self._is_known(each))
        powers = [use for each in (*pieces, slope) for use in each.uses if use.method is Method.LOGARITHMS]
        text = "The derivative of #1 is itself times the derivative of its logarithm, #2#3."
        logarithms = [
            step("diff.logarithms", say(text, use.on, use.pieces[0].of, _where_positive(use.on))) for use in powers
        ]
        last = step(rule, say("Find #1 #2:", label, _rules_used(slope)), _shown(label, slope))
        return [*logarithms, *map(part, pieces), last]

    def _named(self, slope: Slope, use: Use, letters: list[Node]) -> list[Step]:
        names = list(zip(letters, use.pieces, strict=False))
        if use.outer:
            outer, outer_slope = (self._with_letter(each, letters[0]) for each in use.outer)
            derived = times(outer_slope, t.Derivative(letters[0], ""))
            shape, formula = maths("#1", outer), maths("#1 = #2", t.Derivative(_bracketed(outer), ""), derived)
        else:
            shape, formula = (maths(template, *letters) for template in FORMULAS[use.method])
        meanings = listed([maths("#1 = #2", letter, piece.of) for letter, piece in names])
        whole = self.function if use.on is slope.of else use.on
        steps = [step("diff.parts", say("For #4, write #1 as #2, with #3.", whole, shape, meanings, use.method.value))]
        easy = []
        for letter, piece in names:
            value = maths("#1' = #2", letter, piece.tree)
            if self._is_known(piece):
                easy.append(say("#1 (found above)", value))
            elif _needs_a_line(piece):
                steps += self._unnamed(maths("#1'", letter), piece, "diff.part")
            else:
                easy.append(value)
        known = say("Here #1. ", listed(easy)) if easy else ""
        text = say("#1By the rule #2:", known, formula)
        return [*steps, step("diff", text, _shown(self.label, slope))]

    def _with_letter(self, tree: Node, letter: Node) -> Node:
        return self.by.notation.applied(t.substitute(tree, {INNER.name: letter}))

    def _by_logarithms(self, slope: Slope, use: Use, letter: Node) -> list[Step]:
        (piece,) = use.pieces
        name, derived, opening = self.function, self.label, say("Take logarithms")
        if use.on is not slope.of:
            name, derived = maths("#1", letter), maths("#1'", letter)
            opening = say("Put $#1 = #2$, and take logarithms", letter, use.on)
        if isinstance(use.on, t.Power):
            logarithm, where, closing = maths(r"\ln(#1)", name), _where_positive(use.on), say("")
        else:
            logarithm, where = maths(r"\ln|#1|", name), say(" where $#1 ≠ 0$", name)
            closing = say(", and use one denominator, so that the result also holds where $#1 = 0$", name)
        *earlier, last = self._unnamed(maths(r"\frac{#1}{#2}", derived, name), piece, "diff.part")
        rules = say(", the right by #1", _methods(piece)) if piece.uses else say("")
        return [
            step("diff.logarithms", say("#1#2:", opening, where), equation(logarithm, piece.of)),
            *earlier,
            step("diff.logarithms", say("Differentiate both sides#1:", rules), *last.shown),
            step("diff", say("Multiply by #1 to get #2#3:", name, derived, closing), _shown(self.label, slope)),
        ]


def _where_positive(power: Node) -> Phrase:
    """The logarithm of a power needs a positive base."""
    if not isinstance(power, t.Power) or to_sympy(power.base).is_positive:
        return say("")
    return say(", for $#1 > 0$", power.base)


def _bracketed(node: Node) -> Node:
    return t.Group((node,), "()")
