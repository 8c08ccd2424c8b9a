"""The rules of matrix calculus, as a course states them."""

from __future__ import annotations

from dataclasses import replace

from sympy import Expr

from symopt.algebra.matrices import forms as m
from symopt.algebra.matrices.forms import Atom, Core, Form
from symopt.algebra.matrices.rewriting import Rewriting
from symopt.algebra.matrices.writing import tree_of
from symopt.calculus.matrices.derivatives import Rules
from symopt.evidence import Phrase, listed, say
from symopt.notation.tree import Node

LINEAR = {  # by whether the factor is a vector, and whether the product is a number
    (True, True): r"For a linear function, $∇_u (cᵀ u) = c$.",
    (False, True): r"For a linear function, $∇_U (pᵀ U q) = p qᵀ$.",
    (False, False): r"For a trace, $∇_U \operatorname{tr}(M U) = Mᵀ$, and factors may move from its end to its start.",
}
QUADRATIC = {  # by whether the factor is a vector, and whether the matrix is symmetric
    (True, True): r"For a quadratic form with a symmetric matrix, $∇_u (uᵀ M u) = 2 M u$.",
    (True, False): r"For a quadratic form, $∇_u (uᵀ M u) = (M + Mᵀ) u$.",
}
THROUGH = {
    m.Inverse: r"An inverse changes by $d(U^{-1}) = -U^{-1} (dU) U^{-1}$.",
    m.Entrywise: "A function that acts entry by entry multiplies each entry of the gradient by its derivative there.",
    m.Diagonal: "A diagonal matrix passes on the diagonal of the gradient.",
}


def sentences(*parts: Phrase) -> Phrase:
    """One after the other, leading to a display."""
    *first, last = (each for each in dict.fromkeys(parts) if each.template)
    slots = " ".join(f"#{place + 1}" for place in range(len(first) + 1))
    return Phrase(slots, (*first, replace(last, template=last.template.removesuffix(".") + ":")))


def through(whole: Core | m.Determinant) -> Phrase:
    return say(THROUGH.get(type(whole), ""))


def of_atom(atom: Atom, rules: Rules) -> tuple[str, Phrase]:
    """The rule for the outermost operation, and its statement."""
    if not isinstance(atom.meaning, m.Trace):
        return "matrix.determinant", say(r"By Jacobi's formula, $∇_U \det U = (\det U) (U^{-1})ᵀ$.")
    chain = atom.meaning.chain
    first, *others = places = rules.places(chain)
    is_vector, is_number = 1 in chain[first].shape, chain[0].shape[0] == 1
    if not others and any(isinstance(x.core, m.Entrywise) and x.core.formula == 1 for x in chain):
        return "matrix.linear-form", say("In a sum of entries, each entry has the derivative 1.")
    if not others:
        return "matrix.linear-form", say(LINEAR[is_vector, is_number])
    if m.gram_root(chain) and len(chain) == 2:
        return "matrix.norm", say("A squared norm is the sum of the squares of the entries, so each entry is doubled.")
    if is_vector and places == [0, len(chain) - 1] and chain[-1] == chain[0].T:
        return "matrix.quadratic", say(QUADRATIC[True, m.transposed(chain) == chain])
    rule = "By the product rule, take each factor that holds #1 in turn, with the others fixed, and add the results."
    return "matrix.product", say(rule, tree_of(rules.variable))


def back(inner: Form, name: Node, rules: Rules) -> Phrase:
    """From the gradient by an inner part to that by the variable."""
    variable = tree_of(rules.variable)
    if rules.variable.is_scalar:
        return say(
            "By the chain rule, multiply each entry by that of the derivative of #1 by #2, and add up:", name, variable
        )
    if rules.variable.columns != 1 and inner.columns == 1:
        rule = "By the chain rule, a product $M #1 q$ within #2 turns that gradient $g$ into $Mᵀ g qᵀ$:"
        return say(rule, variable, name)
    if inner.columns != 1:
        rule = r"By the chain rule, a product $M #1 N$ within #2 turns that gradient $G$ into $Mᵀ G Nᵀ$:"
        return say(rule, variable, name)
    jacobian = rules.jacobian(inner)
    rule = r"The Jacobian $\frac{∂#1}{∂#2}$ is #3. By the chain rule, its transpose multiplies that gradient:"
    return say(rule, name, variable, tree_of(jacobian))


def of_scalar(variable: Node) -> Phrase:
    return say("Differentiate with respect to #1, with all else held fixed:", variable)


def linear(value: Expr, rules: Rules) -> Phrase:
    if not value.as_independent(*rules.varying(value), as_Add=False)[1].is_Add:
        return say("A constant factor stays in front:")
    return say("Differentiate term by term, keeping the constant factors:")


def chain_rule(rules: Rules, count: int) -> Phrase:
    slope = "derivative" if rules.variable.is_scalar else "gradient"
    if count == 1:
        return say(f"By the chain rule, multiply by the {slope} of the inner function:")
    return say(f"By the chain rule, multiply each by the {slope} of its inner function, and add:")


class _Kinds(Rewriting):
    """Which rules of the Jacobian a vector calls for."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.needed = rules, list[str]()

    def form(self, form: Form) -> Form:
        for chain, scale in form.terms if form.columns == 1 != form.rows else ():
            if self.rules.varying(scale):
                self.needed.append(
                    r"a number $s$ times a vector $v$ with Jacobian $J$ has the Jacobian $s J + v (∇s)ᵀ$"
                )
            for place in self.rules.places(chain):
                self.needed.append(_JACOBIANS.get(type(chain[place].core), ""))
                if isinstance(core := chain[place].core, m.Bracket | m.Summed):
                    self.form(core.of)
        return form


_JACOBIANS = {
    m.Letter: "$M #1$ has the Jacobian $M$",
    m.Entrywise: r"an entrywise function $g(v)$ has $\operatorname{diag}(g'(v))$ times the Jacobian of $v$",
    m.Summed: "a sum is differentiated term by term",
}


def jacobian(vector: Form, rules: Rules) -> Phrase:
    kinds, variable = _Kinds(rules), tree_of(rules.variable)
    kinds.form(vector)
    if rules.variable.is_scalar:
        return say("Differentiate the gradient with respect to #1:", variable)
    if not (needed := [say(each, variable) for each in dict.fromkeys(kinds.needed) if each]):
        return say("The gradient does not depend on #1, so:", variable)
    return say("Take the Jacobian of the gradient, where #1:", listed(needed, ", and "))
