"""The steps of a gradient or a Hessian: each piece by its own rule, from the inside outwards, and then the whole."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

import sympy as sp
from sympy import Expr

from symopt.algebra.matrices import forms as m
from symopt.algebra.matrices.forms import Atom, Core, Form
from symopt.algebra.matrices.writing import tree_of, value_tree
from symopt.calculus.matrices import wording
from symopt.calculus.matrices.derivatives import Rules, finished, tidied
from symopt.evidence import Chain, Move, Phrase, Step, Unsettled, Working, chain, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.names import unused
from symopt.notation.symbolic import symbol
from symopt.notation.tree import Node

Layer = tuple[Core | m.Determinant, Form, Form]  # a whole, its inner part, and the gradient by that part


@dataclass(frozen=True)
class _Noting(Rules):
    layers: list[Layer] = field(default_factory=list)

    def into(self, whole: Core | m.Determinant, inner: Form, outer: Form) -> Form:
        self.layers.append((whole, inner, outer))
        return super().into(whole, inner, outer)


def operator(variable: Form, of: object) -> Phrase:
    """The derivative of a formula, written down and not carried out."""
    if isinstance(of, t.Sum | t.Negative | t.Product | t.IndexSum | t.Quotient) and not t.name_of(of):
        of = t.Group((of,), "()")
    return maths(r"\frac{∂}{∂#1} #2" if variable.is_scalar else r"∇_{#1} #2", tree_of(variable), of)


@dataclass
class Derivation:
    rules: Rules
    taken: set[str]  # the names that a piece may not be given
    explained: set[Expr] = field(default_factory=set)

    def of_value(self, value: Expr, label: object) -> Iterator[Step]:
        """The last step shows the label, and the gradient."""
        pieces = [each for each in self.rules.varying(value) if isinstance(each, Atom)]
        if pieces == [value]:
            yield from self._of_atom(pieces[0], label)
            return
        for atom in pieces:
            if atom not in self.explained:
                self.explained.add(atom)
                yield from self._of_atom(atom, self._label(atom))
        yield from self._of_whole(value, pieces, label)

    def _label(self, value: Expr) -> Phrase:
        return operator(self.rules.variable, value_tree(value))

    def _of_whole(self, value: Expr, pieces: list[Atom], label: object) -> Iterator[Step]:
        rules, found = self.rules, self.rules.gradient(value)
        slopes = {each: rules.slope(value, each) for each in rules.varying(value)}
        if not slopes:
            yield step(
                "matrix.constant", say("It does not depend on #1:", tree_of(rules.variable)), chain(label, t.ZERO)
            )
        elif not pieces:
            yield step("matrix.scalar", wording.of_scalar(tree_of(rules.variable)), worked(label, found))
        elif all(not rules.varying(slopes[atom]) for atom in pieces):
            yield step("matrix.linear", wording.linear(value, rules), worked(label, found))
        else:
            yield from self._by_the_chain_rule(value, pieces, label)

    def _by_the_chain_rule(self, value: Expr, pieces: list[Atom], label: object) -> Iterator[Step]:
        names = {atom: symbol(_own_name(atom) or self._fresh("s q p h")) for atom in pieces}
        outer = value.xreplace(names)
        meanings = [maths("#1 = #2", name, value_tree(atom)) for atom, name in names.items() if not _own_name(atom)]
        text = "With #1, this is #2. Differentiate that:" if meanings else "Differentiate the outer function:"
        slopes = [
            chain(operator(m.scalar(name), value_tree(outer)), value_tree(self.rules.slope(value, x).xreplace(names)))
            for x, name in ((x, names.get(x, x)) for x in self.rules.varying(value))
        ]
        yield step("matrix.outer", say(text, listed([*meanings]), value_tree(outer)), *slopes)
        yield step(
            "matrix.chain", wording.chain_rule(self.rules, len(slopes)), worked(label, self.rules.gradient(value))
        )

    def _fresh(self, wanted: str) -> str:
        self.taken.add(name := unused(wanted, self.taken))
        return name

    def _of_atom(self, atom: Atom, label: object) -> Iterator[Step]:
        match atom.meaning:
            case m.Trace((m.Factor(m.Bracket(of)),)) if of.is_scalar:
                yield from self.of_value(of.value, label)
            case m.Total(body, index, _):
                yield from self._of_total(atom, body, index, label)
            case _:
                yield from self._of_product(atom, label)

    def _of_total(self, atom: Atom, body: Expr, index: str, label: object) -> Iterator[Step]:
        rules, found = self.rules, self.rules.of_symbol(atom)
        entries = [each for each in rules.varying(body) if isinstance(value_tree(each), t.Indexed)]
        if entries == rules.varying(body) and all(each.names == {index, rules.name} for each in entries):
            (entry,) = entries
            slope = chain(operator(m.scalar(entry), value_tree(body)), value_tree(rules.slope(body, entry)))
            yield step("matrix.entry", say("The entry #1 is in one term of the sum only:", value_tree(entry)), slope)
            yield step("matrix.entries", "These are the entries of the gradient:", worked(label, found))
            return
        try:
            first, *others = self.of_value(body, self._label(body))
        except Unsettled:  # one term's gradient has a unit vector in it, which has no name
            yield step("matrix.sum", "Differentiate each term of the sum, and add them up:", worked(label, found))
            return
        yield step(first.rule, say("Take one term of the sum. #1", first.text), *first.shown)
        yield from others
        yield step("matrix.sum", "The derivative of a sum is the sum of the derivatives:", worked(label, found))

    def _of_product(self, atom: Atom, label: object) -> Iterator[Step]:
        """Inner parts get names, as long as all of the gradient passes through them."""
        noting = _Noting(self.rules.variable)
        found = noting.of_symbol(atom)
        layers = [
            (whole, inner, outer)
            for whole, inner, outer in noting.layers
            if inner != self.rules.variable and self.rules.back(inner, outer) == found
        ]
        if not layers:
            rule, text = wording.of_atom(atom, self.rules)
            others = (wording.through(whole) for whole, _, _ in noting.layers if whole != atom.meaning)
            yield step(rule, wording.sentences(text, *others), worked(label, found))
            return
        named = list[tuple[Node, Node]]()
        for whole, inner, outer in layers:
            part, own = tree_of(inner), whole.name if isinstance(whole, m.Bracket) else ""
            if named and named[-1][1] == t.Name(own):  # the layer before has the gradient by this name
                continue
            wanted = "u z v p" if inner.columns == 1 else "U Z V P"
            name = part if isinstance(part, t.Name) else t.Name(own or self._fresh(wanted))
            rule, text = ("matrix.back", say("")) if named else wording.of_atom(atom, self.rules)
            named.append((part, name))
            naming = "Here $#1 = #2$." if own else "Let $#1 = #2$."
            meaning = say("" if part == name else naming, name, part)
            by = operator(m.letter(name.name, *inner.shape), _with(value_tree(atom), named[:1]))
            line = chain(by, _with(tree_of(finished(outer)), named))
            yield step(rule, wording.sentences(meaning, text, wording.through(whole)), line)
        yield step("matrix.back", wording.back(layers[-1][1], named[-1][1], self.rules), worked(label, found))

    def of_jacobian(self, vector: Form, label: object) -> Iterator[Step]:
        rules = self.rules
        terms = [Form(*vector.shape, (term,)) for term in vector.terms]
        lines = [
            chain(
                maths(r"\frac{∂}{∂#1} #2", tree_of(rules.variable), t.Group((tree_of(term),), "()")),
                tree_of(rules.jacobian(term)),
            )
            for term in terms
            if rules.name in term.names
        ]
        found, text = rules.jacobian(vector), wording.jacobian(vector, rules)
        if len(lines) < 2:
            yield step("matrix.jacobian", text, worked(label, found))
        else:
            yield step("matrix.jacobian", text, *lines)
            yield step("matrix.linear", "Add these up:", worked(label, found))


def _own_name(atom: Atom) -> str:
    return tree.name if isinstance(tree := value_tree(atom), t.Name) else ""


def _with(tree: Node, names: list[tuple[Node, Node]]) -> Node:
    for part, name in names:
        tree = t.replaced(tree, part, name)
    return tree


def worked(label: object, form: Form) -> Chain | Working:
    raw, short = tree_of(tidied(form)), tree_of(finished(form))
    number, rest = sp.factor_terms(form.value).as_coeff_Mul() if form.is_scalar else (1, sp.S.One)
    if rest.is_Add and number > 1:  # SymPy would multiply it out
        return chain(label, t.Product((value_tree(number), value_tree(rest))))
    if t.unordered(raw) == t.unordered(short):
        return chain(label, short)
    return Working(label, (Move("matrix.rule", raw), Move("matrix.collect", short, say("collect the terms"))), "=")
