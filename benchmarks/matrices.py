"""Matrix calculus: gradients beside SymPy's, the time to mark an answer, and NumPy beside hand-written code."""

import json
import statistics
import time
from contextlib import suppress
from functools import partial
from types import SimpleNamespace

import numpy as np
import sympy as sp
from flint import fmpq
from sympy.core.cache import clear_cache
from timing import best_times, cpu_time

import symopt
from symopt.course.cells import Cell
from symopt.course.service.examiner import examiner_of
from symopt.course.sheets.sheet import from_source
from symopt.reals.matrix_values import Instance

GENERATOR = np.random.default_rng(0)
VERDICTS = ("right", "none", "wrong")
SIZES = {"n": 4, "d": 3, "k": 2}
SHAPES = {"X": "nd", "y": "n", "s": "n", "w": "d", "a": "d", "b": "d", "A": "dd", "B": "dd", "W": "kd", "c": "k"}
LENGTHS = {name: sp.Symbol(name, integer=True, positive=True) for name in SIZES}
M = SimpleNamespace(**{x: sp.MatrixSymbol(x, *[*map(LENGTHS.get, own), 1][:2]) for x, own in SHAPES.items()})
INDEX = sp.Symbol("i", integer=True)
ROWS = (INDEX, 0, LENGTHS["n"] - 1)
R = M.X * M.w - M.y


def spellings(outer, *inner):
    """SymPy gets a function of inner products as one of traces, of 1 by 1 matrices, and of the entry of one."""
    found = [outer(*map(sp.Trace, inner))]
    for spelling in (lambda: outer(*inner), lambda: inner[0].applyfunc(outer)):
        with suppress(TypeError, ValueError, NotImplementedError):
            found.append(spelling())
    return found


def plain(expr):
    return [sp.Trace(expr), *([expr] if expr.shape == (1, 1) else [])]


def softplus(u):
    return sp.log(1 + sp.exp(u))


def squared(u):
    return u.T * u


ONES = sp.OneMatrix(1, LENGTHS["n"])
# Each function as we read it, its arrays with the variable first, and the ways to say it to SymPy.
FUNCTIONS = [
    ("a^T w", "w a", plain(M.a.T * M.w)),
    ("w^T A w", "w A", plain(M.w.T * M.A * M.w)),
    ("||X w - y||^2", "w X y", plain(squared(R))),
    ("||X w - y||^2 + 3 ||w||^2", "w X y", plain(squared(R) + 3 * squared(M.w))),
    ("(X w - y)^T diag(s) (X w - y)", "w X y s", plain(R.T * sp.DiagMatrix(M.s) * R)),
    ("||X w - y||", "w X y", spellings(lambda u: u**sp.S.Half, squared(R))),
    ("(a^T w)(b^T w)", "w a b", spellings(lambda u, v: u * v, M.a.T * M.w, M.b.T * M.w)),
    ("(w^T A w)/(w^T w)", "w A", spellings(lambda u, v: u * v**-1, M.w.T * M.A * M.w, squared(M.w))),
    ("ln(1 + w^T w)", "w", spellings(lambda u: sp.log(1 + u), squared(M.w))),
    ("ln(1 + exp(a^T w))", "w a", spellings(softplus, M.a.T * M.w)),
    ("sum(ln(1 + exp(X w)))", "w X", plain(ONES * (M.X * M.w).applyfunc(softplus))),
    ("ln(sum(exp(X w)))", "w X", spellings(sp.log, ONES * (M.X * M.w).applyfunc(sp.exp))),
    (r"\sum_i (x_i^T w - y_i)^2", "w X y", [sp.Sum(R[INDEX, 0] ** 2, ROWS), *plain(squared(R))]),
    (r"\sum_i ln(1 + e^{-y_i x_i^T w})", "w X y", [
        sp.Sum(softplus(-M.y[INDEX, 0] * (M.X * M.w)[INDEX, 0]), ROWS),
        *plain(ONES * (-sp.HadamardProduct(M.y, M.X * M.w)).applyfunc(softplus)),
    ]),
    ("a^T A b", "A a b", plain(M.a.T * M.A * M.b)),
    ("tr(B A)", "A B", plain(M.B * M.A)),
    ("tr(A^T B A)", "A B", plain(M.A.T * M.B * M.A)),
    ("det(A)", "A", [sp.Determinant(M.A)]),
    ("ln(det(A))", "A", [sp.log(sp.Determinant(M.A))]),
    ("a^T A^-1 b", "A a b", plain(M.a.T * M.A.I * M.b)),
    ("tr(A^-1 B)", "A B", plain(M.A.I * M.B)),
    ("||A B - I||_F^2", "A B", plain(squared(M.A * M.B - sp.Identity(LENGTHS["d"])))),
    ("||W a - c||^2", "W a c", plain(squared(M.W * M.a - M.c))),
    ("||tanh(W a) - c||^2", "W a c", plain(squared((M.W * M.a).applyfunc(sp.tanh) - M.c))),
]  # fmt: skip
ANSWERS = [
    (
        "||X w - y||^2 + 3 ||w||^2",
        "w X y",
        ["2 X^T (X w - y) + 6 w", "2 (X'X + 3I) w - 2 X'y", "2 X^T (X w - y) + 3 w"],
    ),
    ("w^T A w", "w A", ["(A + A^T) w", "w^T (A + A^T)", "2 A w", "w A"]),
    ("ln(det(A))", "A", ["(A^-1)^T", "inv(A^T)", "A^-1"]),
    (r"\sum_i ln(1 + e^{-y_i x_i^T w})", "w X y", [r"-\sum_i y_i sigmoid(-y_i x_i^T w) x_i", r"\sum_i y_i x_i"]),
]


def posed(text, arrays):
    return {"function": f"f({arrays[0]}) = {text}", "shapes": {name: list(SHAPES[name]) for name in arrays.split()}}


def exactly(tree, values):
    """A tree's value, from our evaluator, which knows no rule of differentiation."""
    grids = {x: [[fmpq(*entry.as_integer_ratio()) for entry in row] for row in own] for x, own in values.items()}
    return np.array([[float(entry) for entry in row] for row in Instance(SIZES, grids).value(tree)])


def written_out(expr, values):
    """A SymPy expression's value."""
    if expr is None or expr.has(sp.Derivative):
        return None
    matrices = {getattr(M, x): sp.ImmutableMatrix(own) for x, own in values.items()}
    found = sp.sympify(expr).xreplace(matrices | {LENGTHS[x]: sp.Integer(size) for x, size in SIZES.items()}).doit()
    found = found.replace(lambda part: isinstance(part, sp.Trace), lambda part: part.arg.as_explicit().trace())
    return np.array(found.as_explicit().doit() if hasattr(found, "as_explicit") else found, dtype=float)


def measured(tree, name, values):
    """The gradient by central differences."""
    moves = 1e-5 * np.eye(values[name].size).reshape(-1, *values[name].shape)
    ends = [[exactly(tree, values | {name: values[name] + sign * move}) for move in moves] for sign in (1, -1)]
    return np.subtract(*ends).ravel() / 2e-5


def attempt(derive, evaluate, expected):
    """The verdict, and the time to derive it."""
    clear_cache()
    formula, seconds = cpu_time(derive)
    if (found := cpu_time(lambda: evaluate(formula))[0]) is None:
        return "none", seconds
    return "right" if found.size == expected.size and np.allclose(
        found.ravel(), expected, atol=1e-5
    ) else "wrong", seconds


def compare(text, arrays, exprs):
    name, function = arrays[0], posed(text, arrays)
    values = {x: GENERATOR.uniform(0.1, 1, size=[*map(SIZES.get, SHAPES[x]), 1][:2]) for x in arrays.split()}
    values |= {"A": values["A"] + 2 * np.eye(3)} if "A" in values else {}
    expected = measured(symopt.Function(**function).subject.model.tree, name, values)
    ours = attempt(lambda: symopt.Function(**function).gradient(), lambda found: exactly(found.tree, values), expected)
    tries = [
        attempt(partial(sp.diff, x, getattr(M, name)), partial(written_out, values=values), expected) for x in exprs
    ]
    theirs = min(tries, key=lambda each: (VERDICTS.index(each[0]), each[1]))
    print(f"{text:34} symopt {ours[0]:5} {1000 * ours[1]:4.0f} ms   SymPy {theirs[0]:5} {1000 * theirs[1]:4.0f} ms")
    return ours, theirs


def marking():
    times = []
    for text, arrays, answers in ANSWERS:
        sheet = from_source(
            json.dumps({"exercise": [posed(text, arrays) | {"parts": [{"ask": "gradient", "id": "g"}]}]})
        )
        examiner = examiner_of(sheet.exercises[0], next(iter(sheet.exercises[0].parts)), ())
        examiner.mark(Cell("7 " + arrays[0]))  # the key, its instances and its mistakes are found once
        times += [cpu_time(lambda answer=answer, own=examiner: own.mark(Cell(answer)))[1] for answer in answers]
    median, slowest = 1000 * statistics.median(times), 1000 * max(times)
    print(f"marking {len(times)} answers: median {median:.1f} ms, slowest {slowest:.1f} ms")


def in_numpy(d=10_000, n=200):
    x, y = GENERATOR.normal(size=(n, d)) / np.sqrt(d), GENERATOR.choice([-1.0, 1.0], n)

    def softmax(z):
        shifted = np.exp(z - z.max())
        return shifted / shifted.sum()

    losses = [
        ("||X w - y||^2 + 3 ||w||^2", "w X y", lambda w: 2 * (x.T @ (x @ w - y)) + 6 * w),
        ("w^T (X^T X + I) w/2", "w X", lambda w: x.T @ (x @ w) + w),
        (r"\sum_i ln(1 + e^{-y_i x_i^T w})", "w X y", lambda w: x.T @ (-y / (1 + np.exp(y * (x @ w))))),
        (r"ln(\sum_i e^{x_i^T w})", "w X", lambda w: x.T @ softmax(x @ w)),
        ("||W X^T||_F^2", "W X", lambda w: 2 * (w @ x.T) @ x),
        (r"ln(\sum_i e^{w_i})", "w", softmax),
    ]
    for text, arrays, by_hand in losses:
        w, start = GENERATOR.normal(size=d if arrays[0] == "w" else (5, d)), time.perf_counter()
        gradient = symopt.Function(**posed(text, arrays)).to_numpy(X=x, y=y, d=d, k=5).gradient
        first, setup = gradient(w), time.perf_counter() - start
        np.testing.assert_allclose(first, by_hand(w), rtol=1e-7, atol=1e-9)
        ours, theirs = best_times([lambda f=gradient, w=w: f(w), lambda f=by_hand, w=w: f(w)], 60)
        print(f"{text:36} set-up {setup:.2f} s, gradient {1000 * ours:5.2f} ms, {ours / theirs:.2f} times hand-written")


if __name__ == "__main__":
    symopt.Function(**posed("exp(b^T w)/(1 + b^T w)", "w b")).gradient()  # imports are not timed
    sp.Trace(M.B * M.B).diff(M.B)
    rows = [compare(*each) for each in FUNCTIONS]
    both = [row for row in rows if all(verdict == "right" for verdict, _ in row)]
    for place, who in enumerate(("symopt", "SymPy")):
        counts = ", ".join(f"{sum(row[place][0] == word for row in rows)} {word}" for word in VERDICTS)
        median = statistics.median(row[place][1] for row in both)
        print(f"{who}: {counts}; median {1000 * median:.0f} ms where both are right")
    marking()
    in_numpy()
