"""Which moves to make: a few school routes are tried, and the one that ends in the best form is kept."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from sympy import Expr

from symopt.algebra import function_moves, sum_moves
from symopt.algebra.bulk import bulk, has_sum_as_base, is_factored_polynomial, may_cancel, shares_a_factor
from symopt.algebra.sum_moves import FACTORING, PartMove, Rewrite
from symopt.algebra.terms import (
    Term,
    Tidied,
    factors_of,
    has_decimal,
    has_fraction_in_bracket,
    is_polynomial,
    is_product,
    is_sum,
    one_fraction,
    shorthand,
    summands,
    sums_in,
    tidied,
)
from symopt.caching import cached_property
from symopt.evidence import Move, Phrase, Unsettled, say
from symopt.notation import tree as t
from symopt.notation.authors_notation import Notation
from symopt.notation.from_sympy import from_sympy
from symopt.notation.shorthands import named
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals.compare.equality import Where, agrees
from symopt.reals.compare.identity import identical
from symopt.reals.conditions import Constraint
from symopt.reals.exact.constants import Signs
from symopt.reals.exact.polynomials import simplified
from symopt.reals.signs.positivity import Region

MOST_MOVES = 12  # on one route
MOST_TRIED_NODES = 1200  # in all the lines that are tried for one formula
MOST_NODES = 160  # a longer formula is left to computer algebra
LINE_COST, AT_SIGHT = 0.05, 2  # in units of `bulk`
AFTER_DETOUR, AFTER_ALGORITHM = 0.8, 0.6  # the share of the bulk that may be left, if these are to be worth it
FACTORING_RULES = ("algebra.common-factor", "algebra.squares", "algebra.cubes", "algebra.quadratic", "algebra.root")
BY_ALGORITHM = say("simplified by computer algebra")


def _denominator_once(node: Node) -> Rewrite | None:
    """Numeric fractions stay as coefficients until no bracket hides any, so that they come out together."""
    if is_sum(node) and not _has_fractions(node) and any(map(has_fraction_in_bracket, node.terms)):
        return None
    return sum_moves.common_denominator(node)


def _root_without_fractions(node: Node) -> Rewrite | None:
    """`sqrt(1 - x^2/9)` is `sqrt(9 - x^2)/3`."""
    if not (isinstance(node, t.Root) and node.index == 2 and is_sum(node.of)):
        return None
    terms = [Term.of(tidied(term).expr) for term in node.of.terms]
    common = math.lcm(*(term.scale.q for term in terms))
    if common == 1 or math.isqrt(common) ** 2 != common:
        return None
    whole = t.total([from_sympy(replace(term, scale=term.scale * common).expr) for term in terms])
    tree = t.Quotient(t.Root(whole), t.number(math.isqrt(common)))
    return Rewrite("algebra.clear-root", tree, say("write #1 as #2", node, tree))


COMBINING: tuple[PartMove, ...] = (
    function_moves.two_terms_as_one,
    sum_moves.common_factor,
    _denominator_once,
    sum_moves.multiply_out,
    function_moves.one_logarithm,
    *FACTORING,
)
SPREADING: tuple[PartMove, ...] = (sum_moves.multiply_out, *COMBINING)
FACTORS_FIRST: tuple[PartMove, ...] = (sum_moves.common_factor, *FACTORING, *COMBINING)


@dataclass(frozen=True)
class Derivation:
    """A formula, the lines that follow from it, and the tidied form that it has reached."""

    start: Node
    lines: tuple[Move, ...]
    reached: Tidied

    @classmethod
    def of(cls, tree: Node) -> Derivation:
        reached = tidied(tree)
        return cls(tree, _tidying(tree, reached), reached)

    @property
    def tree(self) -> Node:
        return self.reached.tree

    @cached_property
    def bulk(self) -> float:
        return bulk(self.tree) + (4 if may_cancel(self.reached.expr) else 0)

    @property
    def has_factored(self) -> bool:
        return any(move.rule in FACTORING_RULES for move in self.lines)

    def then(self, part: Node, rewrite: Rewrite) -> Derivation:
        if rewrite.rule == "algebra.common-factor" and is_polynomial(part) and len(sums_in(self.tree)) > 1:
            rewrite = replace(rewrite, note=say("#1 from #2", rewrite.note, part))
        shown = _put(self.tree, part, rewrite.tree)
        reached = tidied(shown)
        if rewrite.rule == "algebra.common-denominator":
            rewrite = replace(rewrite, note=_denominator_note(part, rewrite, shown))
        lines = self.lines[:-1] if self._ends_in_a_rearrangement else self.lines
        if earlier := rewrite.by_way_of:
            lines = (*lines, Move(earlier.rule, _put(self.tree, part, earlier.tree), earlier.note))
        if not reached.done:
            return Derivation(self.start, (*lines, Move(rewrite.rule, reached.tree, rewrite.note)), reached)
        return Derivation(
            self.start, (*lines, Move(rewrite.rule, shown, rewrite.note), *_tidying(shown, reached)), reached
        )

    @property
    def _ends_in_a_rearrangement(self) -> bool:
        """Such a line is worth showing only as the last one."""
        return len(self.lines) == 1 and not self.lines[0].note and bulk(self.start) <= self.bulk + AT_SIGHT

    def in_notation(self, notation: Notation) -> Derivation:
        """Without the lines that then only repeat the one above."""
        start = before = notation.applied(self.start)
        lines = []
        for move in self.lines:
            assert isinstance(move.line, Node)
            if (line := notation.applied(move.line)) != before:
                lines.append(Move(move.rule, before := line, move.note and notation.throughout(move.note)))
        return Derivation(start, tuple(lines), replace(self.reached, tree=before))

    def checked(self, signs: Signs) -> Derivation:
        """Cut off before the first line that is not proved equal to the one above it."""
        before, where = self.start, Where(tuple(each.tree for each in assumptions(signs)))
        for place, move in enumerate(self.lines):
            assert isinstance(move.line, Node)
            if not (identical(move.line, before) or _agrees(move.line, before, where, signs)):
                return Derivation(self.start, self.lines[:place], Tidied(before, tidied(before).expr))
            before = move.line
        return self


def _denominator_note(part: Node, rewrite: Rewrite, line: Node) -> Phrase:
    """The sum is named, unless its denominator is that of the whole line."""
    if set(factors_of(line)[1]) == set(factors_of(rewrite.tree)[1]):
        return rewrite.note
    if is_polynomial(part):
        return say("write #1 as #2", part, rewrite.tree)
    return say("#1 in #2", rewrite.note, part)


def _agrees(line: Node, before: Node, where: Where, signs: Signs) -> bool:
    if agrees(line, before, where):
        return True
    unsigned = function_moves.without_absolute_values(before, signs)  # by signs that are proved
    return unsigned is not None and identical(line, unsigned.tree)


def assumptions(signs: Signs) -> tuple[Constraint, ...]:
    return signs.constraints if isinstance(signs, Region) else ()


def _tidying(tree: Node, reached: Tidied) -> tuple[Move, ...]:
    if reached.tree == tree:
        return ()
    return (Move(reached.done[0][0] if reached.done else "algebra.tidy", reached.tree, reached.note),)


def _put(node: Node, part: Node, new: Node) -> Node:
    """With the new part in its place, and no fraction left directly within another."""
    if node == part:
        return one_fraction(new)
    if call := shorthand(node):
        return named(call.name, [_put(argument, part, new) for argument in call.arguments])
    changed = t.map_children(node, lambda child: _put(child, part, new))
    if changed == node:
        return node
    return t.Sum(tuple(summands(changed))) if is_sum(changed) else one_fraction(changed)


def _attempt(move: PartMove, part: Node) -> Rewrite | None:
    try:
        return move(part)
    except Unsettled:
        return None


def _open_sums(tree: Node) -> list[t.Sum]:
    """A polynomial in an exponent is finished."""
    exponents = (node.exponent for node in t.walk(tree) if isinstance(node, t.Power))
    bare = (each.of if isinstance(each, t.Negative) else each for each in exponents)
    finished = [each for each in bare if is_sum(each) and is_polynomial(each)]
    return [each for each in sums_in(tree) if each not in finished]


def followed(start: Derivation, moves: Sequence[PartMove], parts: Sequence[Node]) -> Iterator[Derivation]:
    """Makes the first move that applies, again and again, on these parts and on the sums that come of them."""
    current, seen, given = start, {start.tree}, parts
    for _ in range(MOST_MOVES):
        rewrites = ((part, _attempt(move, part)) for part in parts for move in moves)
        options = (current.then(part, rewrite) for part, rewrite in rewrites if rewrite)
        if (following := next((each for each in options if each.tree not in seen), None)) is None:
            return
        yield (current := following)
        seen.add(current.tree)
        others = {t.unordered(each) for each in sums_in(start.tree) if each not in given}
        parts = [each for each in _open_sums(current.tree) if t.unordered(each) not in others]


def _is_of_simple_terms(node: Node) -> bool:
    """Such as `2x - 8/x^2` and `1/x + cos(x)`, which are not put over one denominator."""
    factors = [factor for term in summands(node) for side in factors_of(term) for factor in side]
    return all(not t.names(f) or not (is_sum(f) or has_sum_as_base(f)) for f in factors)


def _has_one_denominator(node: t.Sum) -> bool:
    below = {frozenset(filter(t.names, factors_of(term)[1])) for term in node.terms}
    return len(below) == 1 and bool(below.pop())


def _routes(start: Derivation, signs: Signs) -> Iterator[Iterator[Derivation]]:
    """The likeliest first."""
    tree, sums = start.tree, _open_sums(start.tree)
    yield followed(start, [partial(function_moves.without_absolute_values, signs=signs)], [tree])
    for term in dict.fromkeys(summands(tree)):
        yield _after_clearing(start, term)
        yield followed(start, [_root_without_fractions], factors_of(term)[1])
        yield followed(start, [sum_moves.clear_exponential], [term])
    if shares_a_factor(start.reached.expr):
        yield followed(start, FACTORS_FIRST, [each for each in sums if each != tree] + sums[:1])
    fractions = [factors_of(term) for term in summands(tree) if factors_of(term)[1]] if is_sum(tree) else []
    numerators = [factor for top, _ in fractions for factor in top if is_sum(factor) and not is_polynomial(factor)]
    for each in dict.fromkeys([*numerators, *sums]):  # a fraction is simplified before it is added to another
        yield _on_a_sum(start, each)
    top, bottom = factors_of(tree)
    keeps_factors = start.has_factored and sum(1 for f in top if t.names(f)) > 1 and not any(map(t.names, bottom))
    may_spread = (bottom or sum(map(is_sum, top)) > 1) and not keeps_factors
    if is_product(tree) and may_spread and not any(map(has_sum_as_base, top)):
        yield followed(start, [sum_moves.split_fraction, sum_moves.multiply_out], [tree])
    yield followed(start, [sum_moves.minus_into_bracket], [tree])
    for term in dict.fromkeys(summands(tree)):
        yield followed(start, [function_moves.product_as_one], [term])


def _after_clearing(start: Derivation, fraction: Node) -> Iterator[Derivation]:
    is_over_a_number = not any(map(t.names, factors_of(fraction)[1]))
    if not is_over_a_number and (rewrite := sum_moves.clear_compound_fraction(fraction)):
        yield (cleared := start.then(fraction, rewrite))
        old = set(map(t.unordered, sums_in(start.tree)))
        new = [each for each in sums_in(cleared.tree) if t.unordered(each) not in old and each != cleared.tree]
        yield from followed(cleared, COMBINING, new)


def _has_fractions(node: t.Sum) -> bool:
    return any(t.names(factor) for term in node.terms for factor in factors_of(term)[1])


def _is_poorly_factored(node: Node) -> bool:
    """Out of a whole formula, a number alone is not worth taking, and nor is a factor that leaves fractions behind."""
    top, bottom = factors_of(node)
    rest = [factor for factor in top if not isinstance(factor, t.Number)]
    brackets = list(filter(is_sum, rest)) if is_product(node) else []
    if len(brackets) == 1 and not bottom:
        outside = [factor for factor in rest if factor not in brackets]
        # In several variables, letters stay with their terms, so that the entries of a gradient look alike.
        has_mixed_terms = len(t.names(node)) > 1 and not is_polynomial(brackets[0])
        if not outside or (has_mixed_terms and all(map(is_polynomial, outside))):
            return True
    return any(map(_has_fractions, brackets))


def _keeps_coefficients(start: Derivation, part: t.Sum) -> bool:
    """Numeric fractions come out of the whole formula only, and not from under a root or a power above the line."""
    top, bottom = factors_of(start.tree)
    if has_decimal(start.start):
        return True
    if any(isinstance(f, t.Power) and f.base == part and to_sympy(f.exponent).is_Integer for f in bottom):
        return False
    is_raised = any(has_sum_as_base(node) and node.parts[0] == part for node in t.walk(start.start))
    return is_raised or part not in (start.tree, *top, *bottom)


def _on_a_sum(start: Derivation, part: t.Sum) -> Iterator[Derivation]:
    moves = COMBINING
    stays_apart = part == start.tree and _is_of_simple_terms(part) and not _has_one_denominator(part)
    if stays_apart or (not _has_fractions(part) and _keeps_coefficients(start, part)):
        moves = tuple(move for move in moves if move is not _denominator_once)
    # Multiplying out would hide a common factor, which would then have to be found again.
    keeps_brackets = _is_of_simple_terms(part) or (sum_moves.has_common_factor(part) and not _has_fractions(part))
    routes = [moves] if keeps_brackets else [moves, SPREADING]
    options = (each for route in routes for each in followed(start, route, [part]))
    yield from (each for each in options if part != start.tree or not _is_poorly_factored(each.tree))


def _best(options: Iterable[Derivation]) -> Derivation:
    return min(options, key=lambda each: each.bulk + LINE_COST * len(each.lines))


@dataclass
class _Search:
    signs: Signs
    nodes_left: int = MOST_TRIED_NODES

    def _within_budget(self, route: Iterator[Derivation]) -> Iterator[Derivation]:
        while self.nodes_left > 0 and (following := next(route, None)):
            self.nodes_left -= t.node_count(following.tree)
            yield following

    def improved(self, start: Derivation) -> Derivation:
        for route in _routes(start, self.signs):
            if (best := _best([start, *self._within_budget(route)])) is not start:
                return self.improved(best)
        return start

    def by_detours(self, start: Derivation) -> Iterator[Derivation]:
        """Routes that begin with a move that makes the formula longer."""
        separate = partial(function_moves.separate_logarithms, signs=self.signs)
        for opening in (function_moves.by_sines_and_cosines, function_moves.double_angles, separate):
            if self.nodes_left > 0 and (rewrite := opening(start.tree)):
                opened = self.improved(start.then(start.tree, rewrite))
                if opened.bulk < AFTER_DETOUR * start.bulk:
                    yield opened


def _is_long(tree: Node) -> bool:
    return t.node_count(tree) > MOST_NODES or any(isinstance(node, t.Cases) for node in t.walk(tree))


def by_algorithm(start: Derivation, method: Callable[[Expr], Expr] = simplified) -> Derivation:
    expr = method(to_sympy(start.tree))
    tree = from_sympy(expr)
    if bulk(tree) >= bulk(start.tree):
        return start
    return Derivation(start.start, (*start.lines, Move("algebra.algorithm", tree, BY_ALGORITHM)), Tidied(tree, expr))


def _fully_factored(current: Derivation) -> Derivation:
    """No bracket of a product keeps a common factor."""
    for bracket in filter(is_sum, factors_of(current.tree)[0]) if is_product(current.tree) else ():
        if sum_moves.has_common_factor(bracket) and not _has_fractions(bracket):
            current = next(followed(current, [sum_moves.common_factor], [bracket]), current)
    return current


def simplification(start: Derivation, signs: Signs) -> Derivation:
    """On to the form that a textbook would box."""
    if is_polynomial(start.tree):
        return start.checked(signs)
    if _is_long(start.tree):
        return by_algorithm(start)
    best = start
    with suppress(Unsettled):
        search = _Search(signs)
        best = search.improved(start)
        best = _best([best, *search.by_detours(best)])
        # A last resort, which is to give something plainly shorter.
        if not (t.names(best.tree) and is_factored_polynomial(best.tree)):
            shortest = by_algorithm(best, signs.tidy if not t.names(best.tree) else simplified)
            best = shortest if shortest.bulk < AFTER_ALGORITHM * best.bulk else best
        best = _fully_factored(best)
    return best.checked(signs)
