import pytest
from matrix_functions import CASES, setting
from scripts import marks

from symopt import Function, InputError
from symopt.asks.base import ask_class
from symopt.calculus.matrices import slopes
from symopt.course.service.examiner import Examiner
from symopt.evidence import Undecided
from symopt.notation.printer import to_text
from symopt.render import terminal

RIDGE = "f(w) = ||X w - y||^2 + lambda ||w||^2"


def verdicts(function, arrays, *script, **more):
    return [each.verdict.value for each in marks(function, *script, **setting(arrays), **more)]


@pytest.mark.parametrize(("function", "arrays", "gradient", "hessian"), CASES)
def test_keys_agree_with_those_by_hand(function, arrays, gradient, hessian):
    script = [("gradient", gradient), *[("hessian", hessian)] * bool(hessian)]
    assert set(verdicts(function, arrays, *script)) == {"correct"}


@pytest.mark.parametrize(
    ("function", "arrays", "printed"),
    [
        (RIDGE, "X w y", "∇f(w) = 2*X^T*(X*w - y) + 2*lambda*w"),
        ("f(x) = x^T A x", "x A", "∇f(x) = (A + A^T)*x"),
        ("f(W) = ||W Z - Y||_F^2", "W Z Y", "∇f(W) = 2*(W*Z - Y)*Z^T"),
        ("f(w) = ||w||", "w", "∇f(w) = w/‖w‖, where w ≠ 0"),
        ("f(w) = ||w||_1", "w", "∇f(w) = sign(w), where no entry of w is 0"),
        (r"f(u) = \frac1n \sum_i (y_i - u)^2", "y", "f'(u) = (2/n)*sum_{i=1}^{n} (u - y_i)"),
    ],
)
def test_the_form_is_a_books(function, arrays, printed):
    assert repr(Function(function, **setting(arrays)).gradient()) == printed


@pytest.mark.parametrize(
    ("function", "arrays", "answer", "code"),
    [
        (RIDGE, "X w y", "2 X^T (X w - y) + lambda w", "factor-two"),
        ("f(x) = x^T A x", "x A", "2 A x", "symmetry"),
        ("f(x) = ||A x - b||^2", "x A b", "2 A (A x - b)", "transpose"),
        ("f(x) = ||A x - b||^2", "x A b", "2 (A x - b)", "chain-rule"),
        ("f(A) = tr(B A)", "A B", "B", "transpose"),
        ("f(A) = ln(det(A))", "A", "A^-1", "transpose"),
        ("f(A) = a^T A b", "A a b", "b a^T", "product-order"),
        ("f(A) = ||A B - S||_F^2", "A B S", "2 B^T (A B - S)", "product-order"),
        ("f(w) = ln(1 + exp(a^T w))", "w a", "a/(1 + exp(a^T w))", "chain-rule"),
        (r"f(u) = \sum_i (u s_i - y_i)^2", "s y", r"2 \sum_i (u s_i - y_i)", "chain-rule"),
    ],
)
def test_a_faulty_rule_is_named(function, arrays, answer, code):
    (mark,) = marks(function, ("gradient", answer), **setting(arrays))
    assert mark.verdict.value == "incorrect" and code in mark.mistakes


@pytest.mark.parametrize(
    ("gradient", "hessian", "verdict"),
    [
        ("2 X^T (X w - y) + lambda w", "2 X^T X + lambda I", "follow-through"),
        ("2 X^T (X w - y) + lambda w", "X^T X", "incorrect"),
        ("w", "I", "incorrect"),
        ("X^T y", "0", "incorrect"),
    ],
)
def test_the_hessian_follows_from_an_attempt_at_the_gradient(gradient, hessian, verdict):
    assert verdicts(RIDGE, "X w y", ("gradient", gradient), ("hessian", hessian)) == ["incorrect", verdict]


def test_weights_and_an_intercept():
    script = [
        ({"ask": "gradient", "wrt": "w"}, "2 X^T (X w + h - y)"),
        ({"ask": "derivative", "wrt": "h"}, r"2 \sum_i (x_i^T w + h - y_i)"),
        ({"ask": "derivative", "wrt": ["w", "h"]}, r"2 \sum_i x_i"),
        ("gradient", "(2 X^T (X w + h - y), 2 sum(X w + h - y))"),
        ("hessian", "[[2 X^T X, 2 n mean(X)], [2 n mean(X)^T, 2 n]]"),
        ("hessian", "[[2 X^T X, 0], [0, 2 n]]"),
    ]
    assert verdicts("f(w, h) = ||X w + h - y||^2", "X w y", *script) == [*["correct"] * 5, "incorrect"]


def test_at_a_point():
    script = [
        ({"ask": "gradient", "at": 0}, "-2 X^T y"),
        ({"ask": "gradient", "at": "a"}, "2 X^T (X a - y) + 2 lambda a"),
    ]
    assert verdicts(RIDGE, "X w y a", *script) == ["correct"] * 2


@pytest.mark.parametrize("function", ["f(w) = ||w||", "f(w) = ||w||_1", "f(w) = ||w|| + a^T w"])
def test_no_gradient_is_claimed_at_a_kink(function):
    assert isinstance(Function(function, **setting("w a")).gradient(at=0), Undecided)


def test_the_chain_rule_goes_through_the_authors_names():
    let = {"r": "X w - y", "q": "r^T r"}
    found = Function("f(w) = ln(1 + q)", let=let, **setting("X w y")).gradient()
    assert "2*X^T*r/(1 + q)" in repr(found.steps)
    assert verdicts("f(w) = ln(1 + q)", "X w y", ("gradient", "2 X^T r/(1 + ||r||^2)"), let=let) == ["correct"]


def test_a_hessian_in_a_matrix_is_refused():
    with pytest.raises(InputError, match="more than two indices"):
        Function("f(A) = tr(A^2)", **setting("A")).hessian()


def test_a_faulty_engine_gives_no_key(monkeypatch, refuted_keys):
    monkeypatch.setattr(slopes, "_outer", lambda expr, place: expr)
    assert isinstance(Function("f(w) = ln(2 + w^T w)", **setting("w")).gradient(), Undecided)
    refuted_keys.write_text("")


def test_a_name_may_stand_for_a_vector_whose_entries_are_summed():
    function, let = r"f(w) = -\sum_i (y_i ln(p_i) + (1 - y_i) ln(1 - p_i))", {"p": "sigmoid(X w)"}
    script = ("gradient", "X^T (p - y)"), ("hessian", r"\sum_i p_i (1 - p_i) x_i x_i^T")
    assert verdicts(function, "X w y", *script, let=let) == ["correct"] * 2
    assert "(p_i - y_i)*x_i" in repr(Function(function, let=let, **setting("X w y")).gradient().steps)


@pytest.mark.parametrize("function", ["f(W, c) = ||sigmoid(W x + c) - t||^2", "f(W) = tr(W^T W) + c^T W x"])
def test_no_hint_holds_a_gradient(function):
    subject = Function(function, **setting("W x c t")).subject
    examiner = Examiner(ask_class("gradient", type(subject))(ask="gradient"), subject)
    hints = "".join(terminal.passages(each for hint in examiner.hints() for each in hint))
    assert "?" in hints and not any(to_text(each) in hints for each in examiner.result.entries.values())
    assert Function(function, **setting("W x c t")).gradient().hint()


def test_a_class_is_graded_with_its_wrong_answers_grouped(cli, tmp_path):
    sheet = """[[exercise]]\nid = "e"\nfunction = "f(A) = tr(A^T A)"\nshapes.A = ["d", "d"]\nparts = ["gradient"]"""
    (tmp_path / "sheet.toml").write_text(sheet)
    (tmp_path / "answers.csv").write_text("student,e.gradient\na,2A\nb,2A^T\nc,tr(A) I\nd,A ⊙ A ⊙ A\n", "utf-8")
    done = cli("grade", "sheet.toml", "answers.csv", "--out", "marks")
    assert done.code == 0 and "failed" not in done.err
