"""Moves that use what is known of functions: trigonometric identities, laws of logarithms and absolute values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import sympy as sp
from sympy import Expr

from symopt.algebra.sum_moves import Rewrite
from symopt.algebra.terms import Term, is_product, is_sum, shorthand, terms_of, tidied
from symopt.evidence import Phrase, listed, maths, say
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.notation.functions import KNOWN
from symopt.notation.reader import formula_in_u
from symopt.notation.symbolic import Shorthand, table_formula, to_sympy
from symopt.notation.tree import Node
from symopt.reals.bounds import float_intervals
from symopt.reals.exact.constants import Signs

# Two terms, and the one that they add up to.
TWO_TERMS = (
    ("sin(u)^2 + cos(u)^2", "1"),
    ("1 - sin(u)^2", "cos(u)^2"),
    ("1 - cos(u)^2", "sin(u)^2"),
    ("sec(u)^2 - tan(u)^2", "1"),
    ("1 + tan(u)^2", "sec(u)^2"),
    ("sec(u)^2 - 1", "tan(u)^2"),
    ("csc(u)^2 - cot(u)^2", "1"),
    ("1 + cot(u)^2", "csc(u)^2"),
    ("csc(u)^2 - 1", "cot(u)^2"),
    ("cosh(u)^2 - sinh(u)^2", "1"),
    ("1 + sinh(u)^2", "cosh(u)^2"),
    ("cosh(u)^2 - 1", "sinh(u)^2"),
    ("1 - tanh(u)^2", "sech(u)^2"),
    ("cos(u)^2 - sin(u)^2", "cos(2u)"),
    ("2cos(u)^2 - 1", "cos(2u)"),
    ("1 - 2sin(u)^2", "cos(2u)"),
)
# A product, and the one function that it is.
PRODUCTS = (
    ("sin(u)/cos(u)", "tan(u)"),
    ("cos(u)/sin(u)", "cot(u)"),
    ("sinh(u)/cosh(u)", "tanh(u)"),
    ("2sin(u)cos(u)", "sin(2u)"),
    ("1/cos(u)", "sec(u)"),
    ("1/sin(u)", "csc(u)"),
)
DOUBLE_ANGLES = {"sin": "2sin(u)cos(u)", "cos": "cos(u)^2 - sin(u)^2"}
WAVES = ("sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh")


def _calls(node: Node, *names: str) -> list[t.Call]:
    found = [node]
    for each in found:  # grows as it goes
        found += (shorthand(each) or each).parts
    calls = (each for each in found if isinstance(each, t.Call) and each.name in names and not shorthand(each))
    return list(dict.fromkeys(calls))


def _at(formula: str, angle: Node) -> Node:
    return t.substitute(formula_in_u(formula), {"u": angle})


def _identities(table: tuple[tuple[str, str], ...], node: Node) -> Iterator[tuple[Expr, Expr, Phrase]]:
    """The rows whose functions are all in the node, at each of its angles."""
    calls = _calls(node, *WAVES)
    for angle in dict.fromkeys(call.arguments[0] for call in calls):
        present, value = {call.name for call in calls if call.arguments[0] == angle}, tidied(angle).expr
        for left, right in table:
            if all(call.name in present for call in _calls(formula_in_u(left), *WAVES)):
                one = table_formula(right, value)
                yield table_formula(left, value), one, maths("#1 = #2", _at(left, angle), one)


def two_terms_as_one(node: Node) -> Rewrite | None:
    """Such as sin^2 + cos^2 = 1, also where both terms have a further factor."""
    for left, right, note in _identities(TWO_TERMS, node) if is_sum(node) else ():
        whole = tidied(node).expr
        terms = sp.Add.make_args(whole)
        for term in terms_of(whole) if left.is_Add else ():
            first, second = terms_of(left)
            rest = term * first.inverse
            is_whole = all(rest.powers.get(base, sp.S.Zero).is_nonnegative for base in first.powers)
            if is_whole and (partner := (rest * second).expr) in terms:
                others = sp.Add(*(each for each in terms if each not in (term.expr, partner)))
                return Rewrite("algebra.identity", from_sympy(others + Term.of(rest.expr, right).expr), note)
    return None


def product_as_one(node: Node) -> Rewrite | None:
    """Such as sin/cos = tan, where that leaves no other such function in the product."""
    for left, right, note in _identities(PRODUCTS, node) if is_product(node) else ():
        term, pattern = Term.of(tidied(node).expr), Term.of(left)
        counts = {term.powers.get(base, sp.S.Zero) / exponent for base, exponent in pattern.powers.items()}
        is_alone = len(_calls(node, *WAVES)) == len(pattern.powers)
        if is_alone and len(counts) == 1 and (count := counts.pop()).is_Integer and count > 0:
            return Rewrite("algebra.identity", from_sympy(Term.of(term.expr, left**-count, right**count).expr), note)
    return None


def _with_meanings(rule: str, node: Node, meanings: Mapping[Node, Node]) -> Rewrite | None:
    if not meanings:
        return None
    for call, meaning in meanings.items():
        node = t.replaced(node, call, meaning)
    return Rewrite(rule, node, listed([maths("#1 = #2", *pair) for pair in meanings.items()]))


def by_sines_and_cosines(node: Node) -> Rewrite | None:
    calls = _calls(node, "tan", "cot", "sec", "csc")
    if len(_calls(node, *WAVES)) < 2:
        return None
    return _with_meanings("algebra.sines", node, {c: _at(KNOWN[c.name].same_as, c.arguments[0]) for c in calls})


def double_angles(node: Node) -> Rewrite | None:
    """Where the single angle is there too."""
    halves = {2 * tidied(call.arguments[0]).expr: call.arguments[0] for call in _calls(node, *WAVES)}
    doubles = {call: halves.get(tidied(call.arguments[0]).expr) for call in _calls(node, *DOUBLE_ANGLES)}
    meanings: dict[Node, Node] = {call: _at(DOUBLE_ANGLES[call.name], half) for call, half in doubles.items() if half}
    return _with_meanings("algebra.double-angle", node, meanings)


def one_logarithm(node: Node) -> Rewrite | None:
    if not is_sum(node) or len(_calls(node, "ln")) < 2:
        return None
    terms = [term.as_coeff_Mul() for term in sp.Add.make_args(tidied(node).expr)]
    logarithms = [(scale, rest) for scale, rest in terms if isinstance(rest, sp.log) and scale.is_Integer]
    if len(logarithms) < 2 or any(abs(scale) > 12 for scale, _ in logarithms):
        return None
    inside = Term.of(*(rest.args[0] ** scale for scale, rest in logarithms)).expr
    others = [from_sympy(scale * rest) for scale, rest in terms if (scale, rest) not in logarithms]
    combined = t.total([t.Call("ln", (from_sympy(inside),)), *others])
    return Rewrite("algebra.logarithms", combined, say("use the laws of logarithms"))


def known_sign(expr: Expr, signs: Signs) -> int:
    """0 where it is not plain."""
    return 0 if expr.has(Shorthand) else float_intervals.span(expr, signs.box).sign or 0


def logarithm_of(node: Node, signs: Signs) -> Node:
    """The logarithm of the node's size, as a sum. A factor whose sign is open gets an absolute value."""
    term, logarithms = Term.of(tidied(node).expr), list[Node]()
    for part, sign in ((term.scale.p, 1), (term.scale.q, -1)):
        if abs(part) != 1:
            logarithms.append(from_sympy(sign * sp.log(abs(part))))
    for base, exponent in sorted(term.powers.items(), key=lambda each: each[1].could_extract_minus_sign()):
        must_be_positive = not (exponent.is_Rational and exponent.q % 2) or isinstance(base, sp.Abs)
        size = base if must_be_positive or known_sign(base, signs) > 0 else sp.Abs(base)
        logarithms.append(from_sympy(Term.of(exponent, sp.log(size)).expr))
    return t.total(logarithms)


def separate_logarithms(node: Node, signs: Signs) -> Rewrite | None:
    for call in _calls(node, "ln"):
        (inside,) = call.arguments
        if isinstance(inside, t.Product | t.Quotient | t.Power | t.Root) and t.names(inside):
            separated = t.replaced(node, call, logarithm_of(inside, signs))
            return Rewrite("algebra.logarithms", separated, say("use the laws of logarithms"))
    return None


def without_absolute_values(node: Node, signs: Signs) -> Rewrite | None:
    """The root of a square is one too."""
    sizes: dict[Node, Node] = {call: call.arguments[0] for call in _calls(node, "abs")}
    for each in t.walk(node):
        match each:
            case t.Root(t.Power(base, t.TWO), 2):
                sizes[each] = base
    meanings = {}
    for size, inside in sizes.items():
        if sign := known_sign(to_sympy(inside), signs):
            meanings[size] = inside if sign > 0 else t.Negative(inside)
    return _with_meanings("algebra.absolute-value", node, meanings)
