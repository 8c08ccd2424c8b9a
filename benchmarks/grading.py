"""Marking one answer: symopt beside Math-Verify and `simplify(a - b) == 0`.

Every key and every answer is new, so no cache helps anybody. An argument names a JSON-lines file of other
cases, each with `key`, `answer`, `variables` and `expect`.
"""

import json
import logging
import random
import sys
from pathlib import Path

import math_verify
import sympy as sp
from latex2sympy2 import LatexCalculator
from sympy.parsing import sympy_parser
from timing import cpu_time

import symopt

# A key, then answers with whether each is right. A, B and N are numbers that differ in every case.
FORMS = [
    ("2*A*(A*x-B)", [("2*A(Ax-B)", True), (r"2\cdot A^2x-2\cdot A\cdot B", True), ("2(Ax-B)", False)]),
    ("(A*x+1)*exp(A*x)", [("e^(Ax) + Axe^(Ax)", True), (r"e^{Ax}\left(1+Ax\right)", True), ("Axe^(Ax)", False)]),
    (
        "A*exp(A*x)/(B+exp(A*x))",
        [("A/(1+Be^(-Ax))", True), (r"A-\frac{A\cdot B}{B+e^{Ax}}", True), (r"\frac{A}{B+e^{Ax}}", False)],
    ),
    (
        "2*B*sin(A*x)*cos(A*x)",
        [("Bsin(2*Ax)", True), (r"2\cdot B\sin Ax\cos Ax", True), (r"B\sin\left(Ax\right)", False)],
    ),
    (
        "A*x/sqrt(A*x^2+B)",
        [("Ax(Ax^2+B)^(-1/2)", True), (r"\frac{Ax}{\sqrt{Ax^2+B}}", True), (r"\frac{1}{2\sqrt{Ax^2+B}}", False)],
    ),
    (
        "(B-A*x^2)/(A*x^2+B)^2",
        [(r"\frac{1}{Ax^2+B}-\frac{2\cdot Ax^2}{(Ax^2+B)^2}", True), ("(Ax^2-B)/(Ax^2+B)^2", False)],
    ),
    ("A*log(x)+B", [(r"\ln\left(x^{A}\right)+B", True), ("f'(x) = B + A ln x", True), ("ln(Ax)+B", False)]),
    ("abs(x-N)", [("sqrt((x-N)^2)", True), ("N-x", False)]),
    ("N/(A*sqrt(B))", [(r"\frac{N\sqrt{B}}{A\cdot B}", True), ("N/A*sqrt(B)", False)]),
]
ROUNDS = 12


def cases():
    dice = random.Random(0)
    pairs = dice.sample(
        [(a, b) for a in range(2, 30) for b in range(2, 60)], ROUNDS * sum(len(each) for _, each in FORMS)
    )
    for key, answers in FORMS * ROUNDS:
        for answer, is_right in answers:
            a, b = pairs.pop()
            numbers = str.maketrans({"A": str(a), "B": str(b), "N": str(60 * a + b)})
            yield key.translate(numbers), answer.translate(numbers), ["x"], is_right


def as_sympy(text):
    if "\\" in text or "{" in text:
        return LatexCalculator().parse(text)
    steps = (
        *sympy_parser.standard_transformations,
        sympy_parser.implicit_multiplication_application,
        sympy_parser.convert_xor,
    )
    return sympy_parser.parse_expr(text.rpartition("=")[2], {"e": sp.E, "ln": sp.log}, steps)


def main():
    logging.disable(logging.CRITICAL)
    rows = list(cases())
    if sys.argv[1:]:
        given = map(json.loads, Path(sys.argv[1]).read_text("utf-8").splitlines())
        rows = [
            (r["key"], r["answer"], r["variables"], r["expect"] == "correct")
            for r in given
            if r["kind"] == "expression"
        ]
    # Math-Verify reads LaTeX, so it is handed the key in LaTeX, outside its time.
    in_latex = {key: symopt.Function(key).latex().partition(" = ")[2] for key, *_ in rows} | {"y": "y"}
    graders = {
        "symopt": lambda key, answer, names: (
            symopt.check(answer, key=key, kind="expression", variables=names).verdict == "correct"
        ),
        "Math-Verify": lambda key, answer, _: math_verify.verify(
            math_verify.parse(f"${in_latex[key]}$"), math_verify.parse(f"${answer}$")
        ),
        "simplify": lambda key, answer, _: sp.simplify(as_sympy(answer) - as_sympy(key)) == 0,
    }
    means = {}
    for name, grader in graders.items():
        grader("y", r"\frac{2y}{2}", ["y"])
        sp.core.cache.clear_cache()
        results = [cpu_time(lambda: grader(*row[:3])) for row in rows]  # noqa: B023
        right = sum(bool(verdict) == row[3] for (verdict, _), row in zip(results, rows, strict=True))
        means[name] = sum(seconds for _, seconds in results) / len(rows)
        print(
            f"{name:12} {right}/{len(rows)} right, {1000 * means[name]:7.2f} ms each, "
            f"{means[name] / means['symopt']:6.1f} times symopt's"
        )


if __name__ == "__main__":
    main()
