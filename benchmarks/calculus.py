"""A first course in calculus: symopt, proofs included, beside the plain SymPy recipe.

Both sides start from the text, with the caches of results emptied. With `-v`, each question gets a line.
"""

import gc
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import calculus_questions as questions
import sympy as sp
from sympy.calculus.util import continuous_domain, function_range
from timing import cpu_time

from symopt import Function, Undecided

x, y = sp.symbols("x y", real=True)
NO_VALUE = sp.nan


def read(text):
    return NO_VALUE if text is None else sp.sympify(text, locals={"x": x, "y": y, "e": sp.E})


def level(equation):
    left, right = map(read, equation.split("="))
    return left - right


def in_our_letters(expr):
    return expr.xreplace({each: {"x": x, "y": y}[each.name] for each in expr.free_symbols})


def as_set(result):
    return sp.Union(*(sp.Interval(i.low, i.high, not i.has_low, not i.has_high) for i in result.intervals))


def sympy_limit(text, at, side):
    try:
        found = sp.limit(read(text), x, read(at), {"left": "-", "right": "+", None: "+-"}[side])
    except ValueError:  # the sides differ
        return NO_VALUE
    return NO_VALUE if found.has(sp.AccumBounds, sp.zoo) else found


def sympy_increasing(text):
    f = read(text)
    return sp.solveset(f.diff(x) > 0, x, continuous_domain(f, x, sp.S.Reals))


def finite(value):
    return NO_VALUE if value is None or value.has(sp.oo, -sp.oo, sp.zoo, sp.nan, sp.AccumBounds) else value


def same_number(found, true, *_):
    return found == true or (found.is_finite and true.is_finite and abs(sp.N(found - true)) < 1e-12)


def read_set(text):
    return sp.Union(
        *(sp.Interval(*map(read, each[1:-1].split(",")), each[0] == "(", each[-1] == ")") for each in text.split(" U "))
    )


def same_set(found, true, *_):
    return found == true


def same_closure(found, true, *_):
    return found.closure == true.closure


def same_on_the_curve(found, true, equation, _order):
    for start in (1.1, 2.3, -0.7):
        try:
            point = {x: 0.4, y: sp.nsolve(level(equation).subs(x, 0.4), y, start)}
        except ValueError:
            continue
        return abs(sp.N((found - true).subs(point))) < 1e-9
    raise AssertionError(f"no point of {equation} was found")


def same_but_for_a_constant(found, true, text):
    """On either side of 0 where the function is real. An imaginary constant, as log(x) has for x < 0, is forgiven."""
    pairs = [pair for pair in ((0.3, 0.7), (-0.3, -0.7)) if read(text).subs(x, pair[0]).is_real]
    return all(abs(sp.N((found - true).subs(x, a) - (found - true).subs(x, b))) < 1e-9 for a, b in pairs)


@dataclass
class Kind:
    name: str
    rows: list
    warm_up: tuple  # so that imports are not part of either side's time
    ours: Callable
    answer_of: Callable
    theirs: Callable
    read: Callable
    same: Callable

    def verdict(self, found, row):
        if found is None or found.has(sp.Integral, sp.Limit, sp.ConditionSet):
            return "undecided"
        return "right" if self.same(found, self.read(row[-1]), *row[:-1]) else "wrong"

    def symopt(self, *question):
        result = self.ours(*question)
        return None if isinstance(result, Undecided) else self.answer_of(result)


KINDS = [
    Kind(
        "limits", questions.LIMITS, ("(exp(2*x)-cos(x))/sin(x)", "0", None),
        lambda f, at, side: Function(f).limit(at, side), lambda found: NO_VALUE if found.value is None else found.value,
        sympy_limit, read, same_number,
    ),
    Kind(
        "domains", questions.DOMAINS, ("log(5-x)/x",), lambda f: Function(f).domain(), as_set,
        lambda f: continuous_domain(read(f), x, sp.S.Reals), read_set, same_set,
    ),
    Kind(
        "ranges", questions.RANGES, ("exp(x)-3*x",), lambda f: Function(f).range(), as_set,
        lambda f: function_range(read(f), x, sp.S.Reals), read_set, same_set,
    ),
    Kind(
        "monotonicity", questions.INCREASING, ("x^3-5*x^2",), lambda f: Function(f).increasing(), as_set,
        sympy_increasing, read_set, same_closure,
    ),
    Kind(
        "implicit derivatives", questions.IMPLICIT, ("x^4+y^4 = 2", 1),
        lambda f, order: Function(f).implicit_derivative(order), lambda found: in_our_letters(found.expr),
        lambda f, order: sp.idiff(level(f), y, x, order), read, same_on_the_curve,
    ),
    Kind(
        "antiderivatives", questions.ANTIDERIVATIVES, ("x*cos(3*x)+1/(x^2+x)",),
        lambda f: Function(f).antiderivative(), lambda found: in_our_letters(found.expr),
        lambda f: sp.integrate(read(f), x), read, same_but_for_a_constant,
    ),
    Kind(
        "integrals", questions.INTEGRALS, ("x*exp(-3*x)", "0", "oo"),
        lambda f, low, high: Function(f).integral(low, high), lambda found: finite(found.value),
        lambda f, low, high: finite(sp.integrate(read(f), (x, read(low), read(high)))), read, same_number,
    ),
]  # fmt: skip


def forget():
    """Empty every cache but those of symopt's fixed tables, which have no size limit."""
    sp.core.cache.clear_cache()
    modules = [module for name, module in sys.modules.items() if name.startswith("symopt.")]
    for each in (each for module in modules for each in vars(module).values()):
        if hasattr(each, "cache_parameters") and each.cache_parameters()["maxsize"]:
            each.cache_clear()
    gc.collect()


def measured(kind, row):
    tally = Counter()
    for side, solve in (("symopt", kind.symopt), ("SymPy", kind.theirs)):
        forget()
        found, seconds = cpu_time(partial(solve, *row[:-1]))
        tally.update({(side, kind.verdict(found, row)): 1, (side, "time"): seconds})
    if tally["symopt", "right"] and tally["SymPy", "right"]:
        tally.update({(side, "time if both right"): tally[side, "time"] for side in ("symopt", "SymPy")})
    if "-v" in sys.argv:
        show(" ".join(map(str, row[:-1])), tally)
    return tally


def show(name, tally):
    sides = (
        f"{side} {tally[side, 'right']:3} right {tally[side, 'wrong']:2} wrong {tally[side, 'undecided']:2} undecided "
        f"{tally[side, 'time']:6.3f} s"
        for side in ("symopt", "SymPy")
    )
    print(f"{name:28}", *sides, f"ratio {tally['symopt', 'time'] / tally['SymPy', 'time']:.2f}", sep=" | ")


def main():
    for kind in KINDS:
        kind.symopt(*kind.warm_up), kind.theirs(*kind.warm_up)
    gc.freeze()
    total = Counter()
    for kind in KINDS:
        tally = sum((measured(kind, row) for row in kind.rows), Counter())
        show(kind.name, tally)
        total += tally
    show("all", total)
    ours, theirs = (total[side, "time if both right"] for side in ("symopt", "SymPy"))
    print(f"Where both are right: symopt {ours:.2f} s, SymPy {theirs:.2f} s, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
