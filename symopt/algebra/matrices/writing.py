"""A form as a tree, the way that a book prints it."""

from __future__ import annotations

import sympy as sp
from sympy import Expr

from symopt.algebra.matrices import forms as m
from symopt.algebra.matrices import operations
from symopt.algebra.matrices.forms import Atom, Chain, Factor, Form, Size
from symopt.algebra.matrices.reading import Sigmoid
from symopt.evidence import Unsettled
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.notation.names import unused
from symopt.notation.printer import to_text
from symopt.notation.symbolic import Shorthand, symbol
from symopt.notation.tree import Node

PLACEHOLDER = "zzz"  # sorts after every letter, and is no name that can be typed


def tree_of(form: Form) -> Node:
    if form.is_scalar:
        return value_tree(form.value)
    terms: list[Node] = []
    for chain, scale in form.terms:
        is_broadcast = len(form.terms) > 1 and form.columns == 1 and chain == m.ones(form.rows).terms[0][0]
        term = value_tree(scale) if is_broadcast else _term(chain, scale, form.rows)
        terms += term.terms if isinstance(term, t.Sum) and not t.name_of(term) else [term]
    if terms and isinstance(terms[0], t.Negative):
        terms.sort(key=lambda term: isinstance(term, t.Negative))
    return t.total(terms)


def _term(chain: Chain, scale: Expr, rows: Size) -> Node:
    if (scale := sp.factor_terms(scale)).could_extract_minus_sign() and not scale.is_Add:
        return t.Negative(_term(chain, -scale, rows))
    factors = _chain(chain) if chain else [t.Identity(rows)]
    in_front = value_tree(scale)
    if isinstance(in_front, t.Quotient) and not t.name_of(in_front):
        is_light = len(factors) == 1 and not isinstance(factors[0], t.IndexSum | t.Identity | t.Quotient)
        is_plain = not any(isinstance(factor, t.IndexSum | t.Sum | t.Quotient) for factor in factors)
        if is_light or (is_plain and m.atoms_in(sp.denom(scale))):
            return t.Quotient(t.product([*_scalars(in_front.top), *factors]), in_front.bottom)
    if len(factors) == 1 and isinstance(factors[0], t.Quotient) and not t.name_of(factors[0]):
        top, bottom = factors[0].parts
        if not isinstance(in_front, t.Quotient):
            return t.Quotient(t.product([*_scalars(in_front), *_scalars(top)]), bottom)
    return t.product([*_scalars(in_front), *factors])


def _scalars(node: Node) -> list[Node]:
    """The factors. An inner product stays one factor."""
    if isinstance(node, t.Product) and not isinstance(node.factors[0], t.Transpose):
        return list(node.factors)
    return [] if node == t.ONE else [node]


def _chain(chain: Chain) -> list[Node]:
    match chain:
        case ():
            return []
        case (Factor(m.Unit(index), True), array, *rest):
            row = _row(array, index)
            return [row if array.shape[1] == 1 else t.Transpose(row), *_chain(tuple(rest))]
        case (array, Factor(m.Unit(index), False), *rest):
            return [_row(array.T, index), *_chain(tuple(rest))]
    core = _core(chain[0])
    return [t.Transpose(core) if chain[0].flipped else core, *_chain(chain[1:])]


def _row(array: Factor, index: str) -> Node:
    if not isinstance(array.core, m.Letter | m.Bracket) or not array.core.name or array.flipped:
        raise Unsettled("a row or a column in the result has no name")
    name = array.core.name
    return t.Indexed(name if array.shape[1] == 1 else name[0].lower() + name[1:], t.Name(index))


def _core(factor: Factor) -> Node:
    match factor.core:
        case m.Letter(name):
            return t.Name(name)
        case m.Bracket(of, name):
            return t.Name(name) if name else tree_of(of)
        case m.Inverse(of):
            return t.Power(tree_of(of), t.number(-1))
        case m.Entrywise(sp.S.One, rows, columns):
            return t.Ones(rows) if columns == 1 else t.Product((t.Ones(rows), t.Transpose(t.Ones(columns))))
        case m.Entrywise(formula, rows, columns):
            return value_tree(formula, None if columns == 1 else tree_of(m.ones(rows, columns)))
        case m.Diagonal(of):
            return t.Call("diag", (tree_of(of),))
        case m.Summed(of, index, size):
            return _index_sum(tree_of(of), index, size)
    raise Unsettled("a unit vector in the result has no name")


def _index_sum(body: Node, index: str, size: Size) -> Node:
    """A sum within the body gets an index of its own."""
    taken = {index, *t.names(body), *(each.index for each in t.walk(body) if isinstance(each, t.IndexSum))}

    def renamed(node: Node) -> Node:
        if isinstance(node, t.IndexSum) and node.index == index:
            other = unused("j k l", taken)
            return t.IndexSum(t.substitute(node.body, {index: t.Name(other)}), other, node.first, node.last)
        return t.map_children(node, renamed)

    return t.IndexSum(renamed(body), index, t.ONE, from_sympy(m.size_value(size)))


def _atom(atom: Atom) -> Node:
    """For a squared norm, the norm."""
    match atom.meaning:
        case m.Trace(chain) if root := m.gram_root(chain):
            return t.Norm(t.product(_chain(root)), "2" if root[-1].shape[1] == 1 else "F")
        case m.Trace((Factor(m.Entrywise(sp.S.One)), Factor(m.Entrywise(sp.Abs(args=(inside,)), rows)))):
            return t.Norm(tree_of(operations.of_entries(inside, rows)), "1")
        case m.Trace(chain):
            inside = t.product(_chain(chain))
            return inside if chain[0].shape[0] == 1 else t.Call("tr", (inside,))
        case m.Determinant(of):
            return t.Call("det", (tree_of(of),))
        case m.Total(body, index, size):
            return _index_sum(value_tree(body), index, size)
    return tree_of(atom.meaning.of)


def value_tree(expr: Expr, ones: Node | None = None) -> Node:
    """A coefficient, or the formula of an `Entrywise`, with the matrix of ones if its operands are matrices."""
    trees = {atom: _atom(atom) for atom in m.atoms_in(expr)}
    order = sorted(
        trees, key=lambda x: (not isinstance(trees[x], t.Indexed), isinstance(trees[x], t.IndexSum), to_text(trees[x]))
    )
    names = {atom: f"{PLACEHOLDER}{place}" for place, atom in enumerate(order)}
    plain = expr.xreplace({atom: _stand_in(atom, name) for atom, name in names.items()})
    tree = _arranged(from_sympy(plain.replace(Sigmoid, lambda u: Shorthand(symbol("sigmoid"), u))))
    tree = _with_sums_last(tree, {t.Name(names[atom]) for atom in order if isinstance(trees[atom], t.IndexSum)})
    if arrays := {names[atom] for atom in m.entries_in(expr)}:
        tree = _entry_by_entry(tree, arrays, ones)
    return t.substitute(tree, {name: trees[atom] for atom, name in names.items()})


def _stand_in(atom: Atom, name: str) -> Expr:
    return sp.Symbol(name, nonnegative=True) ** 2 if atom.is_nonnegative else symbol(name)


def _arranged(node: Node) -> Node:
    """`1 + e^u`, and `x_i^T w + b - y_i`."""
    node = t.map_children(node, _arranged)
    if not isinstance(node, t.Sum) or t.name_of(node):
        return node

    def rank(term: Node) -> int:
        if isinstance(term, t.Negative):
            return 3
        if term == t.ONE:
            return 0
        return 1 if any(name.startswith(PLACEHOLDER) for name in t.names(term)) else 2

    is_short = len(node.terms) <= 3 and any(name.startswith(PLACEHOLDER) for name in t.names(node))
    return t.Sum(tuple(sorted(node.terms, key=rank))) if is_short else node


def _with_sums_last(node: Node, sums: set[Node]) -> Node:
    """1/n times a sum, and not the sum over n."""
    match node := t.map_children(node, lambda part: _with_sums_last(part, sums)):
        case t.Quotient(top, bottom) if not sums.intersection(t.walk(bottom)):
            *others, last = top.factors if isinstance(top, t.Product) else (top,)
            if last in sums:
                return t.Product((t.Quotient(t.product(others), bottom), last))
    return node


def _entry_by_entry(node: Node, arrays: set[str], ones: Node | None) -> Node:
    """A product of arrays, or a whole power of a matrix, would be read as a matrix product."""

    def odot(factors: list[Node]) -> Node:
        return t.Call("odot", tuple(factors))

    match node := t.map_children(node, lambda part: _entry_by_entry(part, arrays, ones)):
        case t.Product(factors) if len(own := [each for each in factors if t.names(each) & arrays]) > 1:
            return t.product([*(each for each in factors if each not in own), odot(own)])
        case t.Power(base, t.Number(times)) if ones and t.names(base) & arrays and times.denominator == 1:
            return odot([base] * int(times))
        case t.Sum(terms) if ones and any(isinstance(x, t.Call) and x.name == "odot" for x in t.walk(node)):
            return t.Sum(tuple(x if t.names(x) & arrays else t.product([*_scalars(x), ones]) for x in terms))
    return node
