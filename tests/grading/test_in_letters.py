import pytest

import symopt
from symopt.asks.base import ask_class
from symopt.asks.matrices.base import formula_question
from symopt.course.service.examiner import Examiner
from symopt.grading.grouping import equal_groups
from symopt.grading.keys import Key
from symopt.grading.marking import mark
from symopt.grading.reading.readings import read_answer
from symopt.notation import tree as t

SHAPES = {"X": ["n", "d"], "y": ["n"], "w": ["d"]}
RIDGE = symopt.Function("f(w) = ||r||^2 + k ||w||^2", shapes=SHAPES, assume="k > 0", let={"r": "Xw - y"}).subject
GRADIENT = Key(formula_question(RIDGE, either_way=True), RIDGE.model.read("2X^T(Xw - y) + 2kw"))


def key_of(function, name, **options):
    return Examiner(ask_class(name, type(function.subject))(ask=name, **options), function.subject).key


@pytest.mark.parametrize(
    "answer",
    [
        r"\nabla_w f = 2(X^{T}X + kI_d)w - 2X^\top y",
        "2*X.T@(X@w - y) + 2*k*w",
        "2X'r + 2kw",
        "2rᵀX + 2kwᵀ",
        r"2\sum_i (w \cdot x_i - y_i) x_i + 2kw",
        r"2\sum r_i x_i + 2kw",
    ],
)
def test_every_usual_spelling_is_right(answer):
    assert mark(answer, GRADIENT).verdict == "correct"


@pytest.mark.parametrize(
    ("answer", "mistakes", "said"),
    [
        ("2X(Xw - y) + 2kw", ["shape"], "X is n×d, and X*w - y is n×1"),
        ("2(X^T X + k)w - 2X^T y", ["shape"], "k is a number"),
        ("2r^T X + 2kw", ["shape"], "1×d"),
        ("2r", ["shape"], "yours is n×1"),
        ("X^T r + kw", ["constant-factor"], "constant factor"),
        ("2X^T r + kw", [], "For n = 3, d = 2, X = "),
        ("d X^T r + 2kw", [], "For n = 2, d = 3"),
        ("2X^T X (X^T X)^-1 X^T r + 2kw", [], "yours has no value"),
    ],
)
def test_a_wrong_answer_is_explained(answer, mistakes, said):
    found = mark(answer, GRADIENT)
    assert (found.verdict, found.mistakes) == ("incorrect", mistakes)
    assert said in found.feedback + found.explanation


def test_two_orders_of_a_product_are_two_answers():
    function = symopt.Function("f(w) = w^T A B w", shapes={"w": ["d"], "A": ["d", "d"], "B": ["d", "d"]})
    assert mark("g = ABw or g = BAw", key_of(function, "answer", key="ABw")).verdict == "review"


def test_equal_answers_are_grouped():
    readings = (read_answer(each, GRADIENT.question).first for each in ("X^T r", "X'Xw - X'y", "w ||r||"))
    assert equal_groups([(each, None) for each in readings], GRADIENT.question) == [0, 0, 2]


def test_an_answer_may_use_only_what_is_assumed():
    for assume, verdict in (([], "incorrect"), (["A symmetric"], "correct")):
        function = symopt.Function("f(x) = x^T A x", shapes={"x": ["d"], "A": ["d", "d"]}, assume=assume)
        assert mark("2Ax", key_of(function, "answer", key="(A + A^T)x")).verdict == verdict


def test_an_answer_may_go_by_cases():
    function = symopt.Function("f(x) = ||x - a||", shapes={"x": ["d"], "a": ["d"]}, assume="r > 0")
    key = key_of(function, "answer", key="min(1, r/||a||) a")
    answers = ("a if ||a|| <= r, otherwise ra/||a||", "a", "ra/||a||")
    assert [mark(each, key).verdict for each in answers] == ["correct", "incorrect", "incorrect"]


def test_an_intercept_may_be_given_by_the_slope():
    subject = symopt.Function(r"c(w, b) = \sum_i (w x_i + b - y_i)^2", shapes={"x": ["n"], "y": ["n"]}).subject
    slope = r"\frac{\sum_i (x_i - \bar x) y_i}{\sum_i (x_i - \bar x)^2}"
    line = t.Group(tuple(map(subject.model.read, (slope, rf"\bar y - \bar x {slope}"))), "()")
    key = Key(formula_question(subject, unknowns=("w", "b")), line)
    own = r"w^* = \frac{\overline{xy} - \bar x \bar y}{\overline{x^2} - \bar x^2}"
    assert mark(rf"b^* = \bar y - w^* \bar x, {own}", key).verdict == "correct"
    assert mark(rf"{own}, b = \bar y", key).verdict == "incorrect"


def test_a_gradient_in_several_unknowns_may_be_a_summed_list():
    function = symopt.Function(r"c(w, b) = \sum_i (w x_i + b - y_i)^2", shapes={"x": ["n"], "y": ["n"]})
    answers = (rf"2 \sum_i (w x_i + b - y_i) {each}" for each in ("[x_i, 1]^T", "(1, x_i)"))
    assert [mark(each, key_of(function, "gradient")).verdict for each in answers] == ["correct", "incorrect"]


def test_with_data_an_answer_may_use_their_names():
    function = symopt.Function("f(x) = x^T S x/2 - b^T x", data={"S": [[2, 1], [1, 3]], "b": [1, 2]})
    gradient = key_of(function, "gradient")
    assert [mark(each, gradient).verdict for each in ("Sx - b", "(2x_1 + x_2 - 1, x_1 + 3x_2 - 2)")] == ["correct"] * 2
    assert mark("xS - b", gradient).mistakes == ["shape"]
    assert mark("x = S^-1 b", key_of(function, "argmin")).verdict == "correct"


@pytest.mark.parametrize("options", [{"name": "derivative"}, {"name": "answer", "key": "2rx"}])
def test_the_names_of_let_serve_a_scalar_function_too(options):
    key = key_of(symopt.Function("c(w) = r^2", let={"r": "wx - y"}), **options)
    answers = ("2r x", "2x(wx - y)", "2xr where r = wx - y", "2r")
    assert [mark(each, key).verdict for each in answers] == ["correct"] * 3 + ["incorrect"]
