"""Global minima and stationary points: symopt, proofs included, beside the plain SymPy recipe.

An argument names a JSON-lines file of other problems, each with `function` and `domain`.
"""

import json
import math
import sys
from pathlib import Path

import sympy as sp
from timing import cpu_time

import symopt

PROBLEMS = [
    *("x^4-8*x^2+3", "x^3-6*x^2+9*x", "x^6-3*x^2", "x^4+x", "(x+2)/(x^2+5)", "x^2+16/x^2", "x*exp(x)", "x^2*exp(-x^2)"),
    *(
        "x-log(x)",
        "x^2*log(x)",
        "exp(x)+exp(-2*x)",
        "x*sqrt(2-x^2)",
        "sqrt(x^2+4)-x/2",
        "log(1+x^2)-x/2",
        "cos(x)+x^2/4",
    ),
    *(
        "x^2+x*y+y^2-3*x",
        "x^3+y^3-6*x*y",
        "x^4+y^4-2*x^2+4*x*y-2*y^2",
        "(x^2+y-11)^2+(x+y^2-7)^2",
        "(x-2)^2+5*(y-x^2)^2",
    ),
    *("x^2+2*y^2+3*z^2-2*x*y+z", "x*y*exp(-x^2-y^2)", "x^2*y+y^3-3*y", "2*x^4+y^2-x^2-2*y", "exp(x)+exp(y)-x-2*y"),
    *(
        ("x^3-12*x", "-3 <= x <= 5"),
        ("x/(x^2+1)", "0 <= x <= 4"),
        ("x-2*sin(x)", "0 <= x <= pi"),
        ("x*exp(-x)", "x >= 0"),
    ),
    *(("2*cos(x)+sin(2*x)", "0 <= x <= pi"), ("x+4/x", "x > 0"), ("x^4-2*x^2", "-2 <= x <= 1")),
    *(("x*y", "x^2+4*y^2 = 8"), ("x+2*y+2*z", "x^2+y^2+z^2 = 9"), ("x^2+y^2", "x*y = 4")),
]


def with_sympy(function):
    """Solve for the stationary or Lagrange points, and compare them with the ends."""
    f, variables, constraints = function.expr, function.variables, function.problem.constraints

    def recipe():
        if len(variables) == 1:
            (x,) = variables
            sets = (sp.solveset(sp.Rel(c.expr, 0, c.relation), x, sp.S.Reals) for c in constraints)
            domain = sp.calculus.util.continuous_domain(f, x, sp.Intersection(sp.S.Reals, *sets))
            return sp.minimum(f, x, domain)
        multipliers = sp.symbols(f"m:{len(constraints)}", real=True)
        lagrangian = f - sum(m * c.expr for m, c in zip(multipliers, constraints, strict=True))
        unknowns = [*variables, *multipliers]
        points = sp.solve([lagrangian.diff(each) for each in unknowns], unknowns, dict=True)
        return min(f.subs(point) for point in points)

    return cpu_time(lambda: float(recipe()))


def main():
    problems = [(each,) if isinstance(each, str) else each for each in PROBLEMS]
    if sys.argv[1:]:
        rows = map(json.loads, Path(sys.argv[1]).read_text("utf-8").splitlines())
        problems = [(row["function"], *row["domain"]) for row in rows]
    for warm_up in ("x^2*exp(x)+1", "x^4+y^2-x*y", "x+y^2"):  # imports are not part of either side's time
        symopt.Function(warm_up).minimize(), with_sympy(symopt.Function(warm_up))
    symopt.Function("x+y", domain=["x>=0", "y>=0"]).minimize()
    proved = agreed = differed = ours_total = theirs_total = 0
    for text, *domain in problems:
        sp.core.cache.clear_cache()
        ours, our_time = cpu_time(lambda: symopt.Function(text, domain=domain).minimize())  # noqa: B023
        function = symopt.Function(text, domain=domain)
        sp.core.cache.clear_cache()
        theirs, their_time = with_sympy(function)
        if ours is None or isinstance(ours, symopt.Undecided):
            continue
        proved += 1
        if theirs is not None and math.isclose(theirs, float(ours.value), abs_tol=1e-9):
            agreed, ours_total, theirs_total = agreed + 1, ours_total + our_time, theirs_total + their_time
        elif theirs is not None:
            differed += 1
    print(f"{len(problems)} global minima: symopt proves {proved}; SymPy agrees on {agreed} and differs on {differed}")
    print(
        f"On those {agreed}: symopt {ours_total:.2f} s, SymPy {theirs_total:.2f} s, "
        f"ratio {ours_total / theirs_total:.2f}"
    )


if __name__ == "__main__":
    main()
