"""Optima, curvature and steps in letters. Every expected answer was worked out by hand."""

from itertools import chain

import pytest
from scripts import marks

from symopt import Function, InputError
from symopt.evidence import Undecided
from symopt.notation.matrices.model import Model
from symopt.notation.prose import plain
from symopt.notation.statement import read_statement
from symopt.reals.bounds import balls
from symopt.reals.instances import instances
from symopt.render.document import texts_in
from symopt.render.hints import ladder
from symopt.render.spoilers import Secret
from symopt.second_opinion import matrices

SIZES = {"X": "nd", "y": "n", "z": "n", "S": "dd", "A": "md", "c": "m", "W": "kd", "Y": "kn", "Z": "dn"}
SQUARES, RIDGE, BOWL = "f(w) = ||Xw - y||^2", "f(w) = ||Xw - y||^2 + lambda ||w||^2", "f(w) = w^T S w/2 - b^T w"
MEAN, LINE = r"f(u) = \sum_i (y_i - u)^2", r"f(u, v) = \sum_i (u + v z_i - y_i)^2"
RANK, DEFINITE, PENALTY = "X full column rank", "S positive definite", "lambda > 0"


def setting(arrays, assume="", domain=""):
    conditions = {"assume": assume, "domain": domain}
    shapes = {name: list(SIZES.get(name, "d")) for name in arrays.split()}
    return {"shapes": shapes, **{name: text.split("; ") for name, text in conditions.items() if text}}


def verdicts(function, given, *script):
    return [each.verdict.value for each in marks(function, *script, **setting(*given))]


KEYS = [
    (MEAN, ["y"], {"argmin": "mean(y)", "min": r"\sum_i y_i^2 - n mean(y)^2", "argmax": "none", "classify": "min"}),
    (MEAN, ["y", "", "u >= 0"], {"argmin": "max(0, mean(y))"}),
    (r"f(u) = \sum_i z_i (y_i - u)^2", ["y z", "z_i > 0"], {"stationary": r"z^T y/\sum_i z_i"}),
    (r"f(u) = \sum_i (u z_i - y_i)^2", ["y z", "z != 0"], {"argmin": "z^T y/(z^T z)"}),
    (LINE, ["y z", "z_i not all equal"],
     {"argmin": r"v = (mean(zy) - mean(z) mean(y))/(mean(z^2) - mean(z)^2), u = mean(y) - v mean(z)"}),
    (r"f(u) = \sum_i ln(u e^{-u y_i})", ["y", "y_i > 0"], {"argmax": "1/mean(y)", "classify": "u = 1/mean(y): max"}),
    (r"f(u) = \sum_i (y_i ln(u) - u)", ["y", "y_i >= 0; mean(y) > 0"], {"argmax": "mean(y)", "convexity": "concave"}),
    (r"f(u) = \sum_i ln(u^{y_i} (1 - u)^{1 - y_i})", ["y", "0 < y_i < 1", "0 < u < 1"], {"argmax": "mean(y)"}),
    (r"f(u) = n ln(u) + \sum_i (y_i - k)^2/u", ["y", r"\sum_i (y_i - k)^2 > 0"], {"argmin": "mean((y - k)^2)"}),
    (r"f(u) = \sum_i (e^{u + z_i} - y_i u)", ["y z", "y_i > 0"], {"argmin": r"ln(sum(y)/\sum_i e^{z_i})"}),
    (r"f(u) = u^n exp(-u \sum_i y_i)", ["y", "y_i > 0", "u > 0"], {"argmax": "1/mean(y)"}),
    (r"f(w) = \sum_i (e^{w_i} - k a_i w_i)", ["a w", "a_i > 0; k > 0"], {"argmin": "ln(k a)"}),
    (r"f(u) = \sum_i |y_i - u|", ["y"], {"argmin": "the median of y", "convexity": "convex"}),
    (r"f(w) = \sum_i ||x_i - w||^2", ["X w"], {"argmin": r"\frac1n \sum_i x_i"}),
    (BOWL, ["S b w", DEFINITE],
     {"argmin": "S^-1 b", "min": "-b^T S^-1 b/2", "max": "none", "convexity": "strictly convex", "newton": "S^-1 b",
      "gradient-descent": "(I - eta S) w + eta b", "best-step": "||Sw - b||^2/((Sw - b)^T S (Sw - b))"}),
    (SQUARES, ["X y w", RANK], {"argmin": "(X^T X)^-1 X^T y", "min": "||y - X (X^T X)^-1 X^T y||^2"}),
    (RIDGE, ["X y w", PENALTY], {"argmin": "X^T (X X^T + lambda I)^-1 y", "convexity": "strictly convex"}),
    (r"f(w) = \sum_i z_i (x_i^T w - y_i)^2", ["X y z w", f"{RANK}; z_i > 0"],
     {"argmin": "(X^T diag(z) X)^-1 X^T diag(z) y"}),
    ("f(W) = ||WZ - Y||_F^2", ["W Z Y", "Z full row rank"], {"argmin": "Y Z^T (Z Z^T)^-1", "convexity": "convex"}),
    ("f(w) = w^T w", ["A c w", "A full row rank", "Aw = c"], {"argmin": "A^T (A A^T)^-1 c"}),
    ("f(w) = ||w - b||", ["a b w", "a != 0", "a^T w <= 1"], {"min": "max(0, a^T b - 1)/||a||"}),
    ("f(w) = b^T w", ["S b w", f"{DEFINITE}; b != 0", "w^T S w <= 1"], {"argmax": "S^-1 b/sqrt(b^T S^-1 b)"}),
    ("f(w) = ||w - b||^2", ["b w", "r > 0", "||w|| <= r"], {"argmin": "r b/max(r, ||b||)"}),
    ("f(w) = ||w - b||^2", ["b w", "", "w >= 0"], {"argmin": "(b + |b|)/2"}),
    (r"f(w) = \sum_i a_i ln(w_i)", ["a w", "a_i > 0", r"\sum_i w_i = 1"], {"argmax": r"a/\sum_i a_i"}),
    (r"f(w) = \sum_i (e^{w_i} - a_i w_i)", ["a w", "a_i > 0"], {"stationary": "ln(a)", "classify": "minimum"}),
    ("f(w) = a^T w", ["a w", "a != 0"], {"stationary": "none", "min": "-oo", "convexity": "both"}),
    (r"f(w) = \sum_i ln(1 + e^{-y_i x_i^T w})", ["X y w"], {"convexity": "convex"}),
    (r"f(w) = \sum_i max(0, 1 - y_i x_i^T w) + ||w||_1", ["X y w"], {"convexity": "convex"}),
    (r"f(w) = ln(\sum_i e^{w_i})", ["w"], {"convexity": "convex"}),
    ("f(S) = ln(det(S))", ["S", DEFINITE], {"convexity": "concave"}),
    ("f(w) = ln(1 + w^T w)", ["w"], {"convexity": "neither", "argmin": "0"}),
    ("f(w) = (||w||^2 - 1)^2", ["w"], {"convexity": "neither"}),
]  # fmt: skip


@pytest.mark.parametrize(("function", "given", "answers"), KEYS)
def test_keys_agree_with_those_by_hand(function, given, answers):
    assert set(verdicts(function, given, *answers.items())) == {"correct"}


@pytest.mark.parametrize(
    ("function", "given", "method", "missing"),
    [
        (SQUARES, ["X y w"], "minimize", RANK),
        (RIDGE, ["X y w"], "minimize", PENALTY),
        (BOWL, ["S b w", "S symmetric"], "convexity", "S positive semidefinite"),
        (BOWL, ["S b w", "S positive semidefinite"], "stationary_points", "S invertible"),
        ("f(w) = w^T w", ["a w", "", "a^T w = 1"], "minimize", "a != 0"),
        (LINE, ["y z"], "minimize", "z_i not all equal"),
    ],
)
def test_a_missing_assumption_is_named_as_assume_takes_it(function, given, method, missing):
    stated = setting(*given)
    found = getattr(Function(function, **stated), method)()
    assert isinstance(found, Undecided) and f"'{missing}'" in plain(found.reason)
    stated["assume"] = [*stated.get("assume", ()), missing]
    assert not isinstance(getattr(Function(function, **stated), method)(), Undecided)


@pytest.mark.parametrize(
    ("function", "given", "ask", "answer", "code"),
    [
        (BOWL, ["S b w", DEFINITE], "argmin", "S b", "lost-inverse"),
        (BOWL, ["S b w", DEFINITE], "gradient-descent", "w + eta (S w - b)", "step-sign"),
        (BOWL, ["S b w", DEFINITE], "classify", "S^-1 b: maximum", "max-for-min"),
        (RIDGE, ["X y w", PENALTY], "argmin", "(X^T X)^-1 X^T y", "term-ignored"),
        (MEAN, ["y"], "argmin", r"\sum_i y_i", "lost-count"),
        (MEAN, ["y"], "min", "mean(y)", "value-for-point"),
        (r"f(u) = \sum_i |y_i - u|", ["y"], "argmin", "mean(y)", "mean-for-median"),
        (r"f(u) = \sum_i (ln(u) - u y_i)", ["y", "y_i > 0"], "argmax", "mean(y)", "reciprocal"),
        ("f(w) = ||w - b||^2", ["a b w", "a != 0", "a^T w = 1"], "argmin", "b", "endpoint-ignored"),
    ],
)
def test_a_faulty_method_is_named(function, given, ask, answer, code):
    (mark,) = marks(function, (ask, answer), **setting(*given))
    assert mark.verdict.value == "incorrect" and code in mark.mistakes


def test_later_parts_follow_from_the_students_gradient():
    own = "(2 X^T X + lambda I)^-1 2 X^T y"
    script = [
        ("gradient", "2 X^T (X w - y) + lambda w"),
        ("gradient-descent", "w - eta (2 X^T (X w - y) + lambda w)"),
        ("argmin", own),
        ("min", f"||X {own} - y||^2 + lambda ||{own}||^2"),
        ("stationary", "X^T y"),
    ]
    assert verdicts(RIDGE, ["X y w", PENALTY], *script) == ["incorrect", *["follow-through"] * 3, "incorrect"]


def test_a_weight_follows_from_the_students_derivative():
    function, given = r"f(u) = \sum_i (y_i - u)^2 + lambda u^2", ["y", PENALTY]
    script = [("derivative", r"2 \sum_i (u - y_i) + lambda u"), ("argmin", r"2 (\sum_i y_i)/(2n + lambda)")]
    assert verdicts(function, given, *script) == ["incorrect", "follow-through"]


def test_a_start_and_a_step_size_may_be_new_letters():
    function = Function(SQUARES, **setting("X y w"))
    assert repr(function.descent_step("w_0", "alpha")) == "w⁺ = w_0 - 2*alpha*X^T*(X*w_0 - y)"
    assert repr(function.descent_step(0, "1/4")) == "w⁺ = (1/2)*X^T*y"
    with pytest.raises(InputError, match="shape of w"):
        function.descent_step("y", 1)


@pytest.mark.parametrize("domain", ["", "u >= 0"])
def test_a_power_by_a_size_is_not_taken_for_one_that_needs_a_positive_base(domain):
    found = Function("f(u) = u^(2n) + mean(y)", **setting("y", "", domain)).minimize()  # it is least at 0
    assert isinstance(found, Undecided) and "u > 0" in plain(found.reason)


def test_a_function_that_is_quadratic_in_one_variable_alone_is_not_called_convex():
    assert isinstance(Function("f(w, u) = (u - ||w||^2)^2 + ||w||^2", **setting("w")).minimize(), Undecided)


def test_a_denominator_that_cancels_still_leaves_a_hole():
    function = Function("f(w) = ||w||^2 (a^T w)/(a^T w)", **setting("a w"))
    assert isinstance(function.minimize(), Undecided) and isinstance(function.convexity(), Undecided)


def test_hints_keep_back_a_slope_that_is_written_with_short_names():
    found = Function(LINE, **setting("y z", "z_i not all equal")).minimize()
    hints = "".join(piece.text for text in texts_in(chain(*ladder(Secret(found)))) for piece in text)
    assert "S_yz/S_zz" in repr(found.steps) and "S_yz/S_zz" not in hints


def test_the_median_says_what_happens_for_an_even_count():
    assert "between the two middle values" in repr(Function(r"f(u) = \sum_i |u - y_i|", **setting("y")).minimize())


def test_the_second_opinion_refutes_false_points_and_steps():
    model = Model.of(read_statement(BOWL, **setting("S b w", DEFINITE)))
    point, slopes = (model.read("S^-1 b"),), model.read("S w - b")

    def is_refuted(claim):
        with balls.precision(384):
            return any(claim.objections(instances(model)[1]))

    assert not is_refuted(matrices.Level(model, point, 1))
    assert is_refuted(matrices.Level(model, point, -1)) and is_refuted(matrices.Level(model, (model.read("b"),)))
    assert is_refuted(matrices.BestStep(model, slopes, model.read("1/tr(S)")))
