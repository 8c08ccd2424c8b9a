"""The sum of the distances from a number to the data is least at their median."""

from __future__ import annotations

import sympy as sp

from symopt.algebra.matrices import forms as m
from symopt.calculus.matrices.optima.entries import INDEX, entry, split
from symopt.calculus.matrices.optima.facts import Facts
from symopt.calculus.matrices.optima.results import Optimum
from symopt.calculus.results import Sense
from symopt.evidence import say, step
from symopt.notation import tree as t
from symopt.notation.matrices.dimensions import size_tree
from symopt.notation.symbolic import symbol

# The slots are the variable, an entry, the distance between them, the count, and "minimizer".
_ARGUMENT = (
    ("median.kinks", "Only the sum of the distances #3 matters. It has a kink at each #2."),
    ("median.slope", "Between the kinks, #3 has the slope 1 if $#2 < #1$, and -1 if $#2 > #1$."),
    ("median.count", "So the slope of the sum is the number of values below #1, minus the number above it."),
    ("median.turn", "The sum falls while more values lie above #1 than below, and rises once more lie below."),
)
_ODD = "If #4 is odd, it turns at the middle value, which is the only #5."
_EVEN = (
    " If #4 is even, it is level between the two middle values. Every point from one to the other is a #5, "
    "and the median is halfway between them."
)
_REMARK = " For even #4, every point between the two middle values is a #5 too."


def data_of_median(facts: Facts, sense: Sense) -> str | None:
    """The vector, if the function is such a sum, scaled the right way and shifted."""
    model = facts.model
    if model.variables[1:] or model.letters[model.variables[0]].sizes or facts.domain:
        return None
    x, function = symbol(model.variables[0]), split(facts.form(model.tree).value)
    match [atom for atom in m.atoms_in(function) if x.name in atom.names]:
        case [total] if isinstance(total.meaning, m.Total) and x not in function.free_symbols:
            scale = sp.diff(function, total)
        case _:
            return None
    if scale.has(total) or facts.sign(scale) != sense.sign or any(map(facts.varies, facts.requirements(model.tree))):
        return None
    size = total.meaning.size
    if isinstance(size, int) and size % 2 == 0:  # the ends of the interval would be answers too
        return None
    vectors = (name for name, each in facts.letters.items() if each.shape == (size, 1))
    return next((name for name in vectors if total.meaning.body == abs(x - entry(facts.letters[name]))), None)


def at_the_median(facts: Facts, name: str, sense: Sense) -> Optimum:
    model, size = facts.model, facts.letters[name].rows
    x, each, median = t.Name(model.variables[0]), t.Indexed(name, t.Name(INDEX)), t.Call("median", (t.Name(name),))
    arguments = (x, each, t.Call("abs", (t.difference(x, each),)), size_tree(size), sense.optimizer)
    may_be_even = isinstance(size, str)
    last = ("median.middle", _ODD + _EVEN if may_be_even else _ODD)
    steps = tuple(step(rule, say(text, *arguments)) for rule, text in (*_ARGUMENT, last))
    remark = say(_REMARK if may_be_even else "", *arguments)
    value = t.substitute(model.tree, {x.name: median})
    return Optimum(model=model, sense=sense, points=((median,),), value=value, remark=remark, steps=steps)
