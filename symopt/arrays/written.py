"""The gradient of a function of vectors, written in the function's own notation."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import sympy as sp
from sympy import Expr

from symopt.arrays.stable import slope
from symopt.arrays.sums import Decomposition, Input, Sum
from symopt.evidence import Phrase, Step, equation, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.notation.names import unused
from symopt.notation.printer import to_text
from symopt.notation.symbolic import symbol, to_sympy
from symopt.notation.tree import Node
from symopt.reals.exact.polynomials import factored, size
from symopt.reals.kinks import kinks


def _written(expr: Expr, meanings: dict[sp.Symbol, Node]) -> Node:
    return t.substitute(from_sympy(expr), {x.name: node for x, node in meanings.items()})


def _split(expr: Expr) -> tuple[Expr, ...]:
    """A constant factor, and the rest."""
    return tuple(
        min(factored(expr), expr, key=lambda form: size(form) - 4 if form.is_Mul else size(form)).as_coeff_Mul()
    )


def _scaled(scale: Expr, meanings: dict[sp.Symbol, Node], factors: list[Node]) -> Node:
    is_negative = scale.could_extract_minus_sign()
    size = -scale if is_negative else scale
    term = t.product([factor for factor in (_written(size, meanings), *factors) if factor != t.ONE])
    return t.Negative(term) if is_negative else term


class WrittenGradient(NamedTuple):
    form: Phrase
    steps: tuple[Step, ...]
    formulas: dict[str, Node]  # by variable, where its gradient is one formula of matrix algebra


def written_gradient(parts: Decomposition) -> WrittenGradient:
    statement, steps = parts.statement, []
    name, sums = t.Name(statement.name), {x: own.written for x, own in parts.sums.items()}
    k = unused("k j l", t.names(statement.formula) | {own.index for own in parts.sums.values()})
    terms: dict[str, list[tuple[Node, Phrase | None]]] = {variable: [] for variable in statement.variables}
    has_entrywise_product = False
    for total, own in parts.sums.items():
        meanings = {x: each.written for x, each in own.inputs.items()}
        for x in own.varying:
            inner, each = slope(own.summand, x), own.inputs[x]
            if own.summand != x:
                by = maths(r"\frac{∂}{∂#1}\left[#2\right]", _bracketed(each.written), _written(own.summand, meanings))
                text = "Differentiate the summand once" + (":" if own.index else ", entry by entry:")
                steps.append(step("diff.summand", text, equation(by, _written(inner, meanings))))
            constant, rest = _split(inner)
            weight = _written(rest, meanings)
            if _multiplies_vectors(rest, own):
                weight, has_entrywise_product = t.Group((weight,), "()"), True
            body, where = _back(own, each, weight, k)
            terms[each.variable].append((_scaled(slope(parts.outer, total) * constant, sums, body), where))
    lines, formulas = [], {}
    for variable, found in terms.items():
        by_coordinate = any(where for _, where in found)
        if by_coordinate and variable in parts.shapes.last:
            pieces = [say("#1 #2", term, where or say("(its entry #1)", t.Name(k))) for term, where in found]
            verb = "adds up those that apply of" if pieces[1:] else "is"
            lines.append(say(r"$\frac{∂#1}{∂#2}$ #3 #4", name, t.Indexed(variable, t.Name(k)), verb, listed([*pieces])))
        else:
            operator = r"∇_{#2}\,#1" if variable in parts.shapes.last else r"\frac{∂#1}{∂#2}"
            formulas[variable] = t.total([term for term, _ in found])
            lines.append(maths(operator + " = #3", name, t.Name(variable), formulas[variable]))
    text = "By the chain rule, each term passes its derivative back to the coordinates that it reads."
    form = listed(lines, "; ")
    if has_entrywise_product:
        form = say("#1, where vectors multiply and divide entry by entry", form)
    if kinks(sp.Tuple(parts.outer, *(own.summand for own in parts.sums.values()))):
        form = say("#1, away from the kinks", form)
    plain = {x: each for x, each in formulas.items() if not has_entrywise_product and "ones" not in t.names(each)}
    return WrittenGradient(form, (*steps, step("diff.collect", text)), plain)


def _multiplies_vectors(expr: Expr, own: Sum) -> bool:
    vectors = [] if own.index else [x for x, each in own.inputs.items() if not each.is_one_number]
    return any(sum(factor.has(*vectors) for factor in product.args) > 1 for product in expr.atoms(sp.Mul))


def _bracketed(node: Node) -> Node:
    return t.Group((node,), "()") if isinstance(node, t.Product) else node


def _back(own: Sum, each: Input, weight: Node, k: str) -> tuple[list[Node], Phrase | None]:
    """The factors of one input's share of the gradient, and for which coordinates k if it is given by coordinate."""
    is_entry = isinstance(each.written, t.Indexed) or to_text(each.written) != each.variable and each.matrix is None

    def summed(body: Node) -> Node:
        return replace(own.written, body=body) if isinstance(own.written, t.IndexSum) else body

    if each.is_one_number and not own.index and own.count not in (None, 1):
        factors = [t.Transpose(t.Name("ones")), weight]  # the sum of the entries
        if each.transposed is not None:
            return [*factors, each.transposed], None
        return factors, say("for #1 alone", each.written) if is_entry else None
    if each.transposed is not None:
        factors = [f for f in (weight, each.transposed) if f != t.ONE]
        return ([summed(t.product(factors))] if own.index else factors[::-1]), None
    index = each.written.index if isinstance(each.written, t.Indexed) else t.ZERO
    if own.index in t.names(index) and isinstance(own.written, t.IndexSum):
        shift = to_sympy(index) - symbol(own.index)
        first, last = (from_sympy(to_sympy(end) + shift) for end in (own.written.first, own.written.last))
        return [_reindexed(weight, own.index, symbol(k) - shift)], say("for $#1 ≤ #2 ≤ #3$", first, t.Name(k), last)
    return [summed(weight)], say("for #1 alone", each.written) if is_entry else None


def _reindexed(node: Node, index: str, value: Expr) -> Node:
    if isinstance(node, t.Indexed):
        return t.Indexed(node.name, from_sympy(to_sympy(node.index).xreplace({symbol(index): value})))
    if node == t.Name(index):
        return from_sympy(value)
    return t.map_children(node, lambda child: _reindexed(child, index, value))
