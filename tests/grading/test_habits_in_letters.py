"""Ways in which students and authors write matrix algebra. The answers are worked by hand."""

import pytest
from scripts import marks

from symopt import Function, InputError
from symopt.asks.base import ask_class
from symopt.course.service.examiner import Examiner

SHAPES = {"X": ["n", "d"], "y": ["n"], "w": ["d"], "a": ["d"], "A": ["d", "d"], "c": ["n"]}
SQUARES, BELL = "f(w) = ||Xw - y||^2", "f(w) = exp(-||w||^2)"
SOFTPLUS, HINGE = r"f(w) = \sum_i ln(1 + e^{x_i^T w})", r"f(w) = \sum_i max(0, 1 - y_i w^T x_i)"
LOG_SUM, WEIGHTED = r"f(w) = ln \sum_j e^{w_j}", r"f(u) = \sum_i c_i (u - y_i)^2"
MEAN = r"f(u) = \sum_i (y_i - u)^2"
RIDGE, RAYLEIGH = "f(w) = ||Xw - y||^2 + ||w||^2", "f(w) = w^T A w / w^T w"


@pytest.mark.parametrize(
    ("function", "ask", "answer", "verdict"),
    [
        (BELL, "gradient", "-2f(w)w", "correct"),
        (BELL, "gradient", "-f(w)w", "incorrect"),
        (BELL, "hessian", "f(w)(4ww^T - 2I)", "correct"),
        ("f(w) = exp(||w||^2/2)", "gradient", "d/dw f(w)", "incorrect"),
        (RAYLEIGH, "gradient", "(A + A^T)w/w^Tw - 2(w^TAw)w/||w||^4", "correct"),
        (RAYLEIGH, "gradient", "((A + A^T)w - 2(w@A@w)*w/(w@w))/(w@w)", "review"),
        (SQUARES, "gradient", r"2\sum_i (w^T x^{(i)} - y^{(i)}) x^{(i)}", "correct"),
        (SQUARES, "gradient", r"\sum_i -2(y_i - w^T x_i) x_i", "correct"),
        (SQUARES, "gradient", "2 sum((w^T xi - yi) xi)", "review"),
        (SQUARES, "gradient", "2x^T(xw - Y)", "review"),
        (RIDGE, "argmin", r"(X^T X + I_{d \times d})^{-1} X^T y", "correct"),
        (RIDGE, "argmin", "np.linalg.solve(X.T@X + eye(d), X.T@y)", "correct"),
        (RIDGE, "argmin", r"(X^T X + \mathbb{1})^{-1} X^T y", "review"),
        (SOFTPLUS, "hessian", "X^T diag(σ'(Xw)) X", "correct"),
        (SOFTPLUS, "hessian", "X^T diag(σ(Xw)(1 - σ(Xw))) X", "review"),
        (SOFTPLUS, "hessian", "X^T diag(σ(Xw)(1 + σ(Xw))) X", "incorrect"),
        (SOFTPLUS, "hessian", "X^T diag(σ'(x_i^T w)) X", "review"),
        (HINGE, "gradient", r"-\sum_i y_i x_i \mathbb{1}[y_i w^T x_i < 1]", "review"),
        (LOG_SUM, "hessian", "diag(softmax(w)) - outer(softmax(w), softmax(w))", "correct"),
        (WEIGHTED, "argmin", "c@y/sum(c)", "correct"),
        (WEIGHTED, "argmin", "(1/sum(c)) sum_i c_i y_i", "correct"),
        (WEIGHTED, "argmin", "mean(y) + cov(c, y)/mean(c)", "correct"),
        (r"f(u) = mean((y - u)^2)", "min", "var(y)", "correct"),
        (MEAN, "argmin", "E[y]", "review"),
        (MEAN, "argmin", r"\mathbb{E}(y)", "review"),
        (MEAN, "argmin", r"\langle y \rangle", "review"),
        (MEAN, "argmin", "y.mean()", "correct"),
        (MEAN, "argmin", "y.sum()", "incorrect"),
        (MEAN, "argmin", r"\hat u = y.sum()/len(y)", "correct"),
        (MEAN, "gradient", "2nu - 2sum(y)", "review"),
        (r"f(w) = \sum_i ||x_i - w||^2", "gradient", "2nw - 2sum(X)", "review"),
        (r"f(w) = \sum_i ||x_i - w||^2", "argmin", "X.mean(axis=0)", "correct"),
        (SQUARES, "gradient", r"2X^T(\hat y - y)", "review"),
        (SQUARES, "gradient", "2X^T(ŷ - y)", "review"),
        (SQUARES, "gradient", "2X^T(y_hat - y)", "review"),
        (SQUARES, "gradient", "2X^T(y^* - y)", "review"),
        (SQUARES, "gradient", "2X^T(y_p - y)", "review"),
        (SQUARES, "gradient", "2X^T e", "review"),
        (RIDGE, "argmin", r"w^* = (X'X + I) \ (X'y)", "review"),
        (SQUARES, "gradient", "2X^T r", "review"),
        (SQUARES, "gradient", r"2\sum_i (X_i w - y_i) X_i^T", "review"),
        (SQUARES, "gradient", r"3\sum_i (X_i w - y_i) X_i^T", "incorrect"),
        (RIDGE, "argmin", r"(X'*X + eye(X.shape[1]))\(X'*y)", "correct"),
        (RIDGE, "argmin", "inv(X'X + eye(d, d))X'y", "correct"),
        (RIDGE, "argmin", "inv(X'X + eye( d ))X'y", "review"),
        (RIDGE, "argmin", r"X\y", "incorrect"),
        (MEAN, "min", r"\sum_i (y_i - \hat u)^2", "review"),
        (RIDGE, "min", "||y - Xw^*||^2 + ||w^*||^2", "review"),
        (MEAN, "min", r"\sum_i (y_i - u)^2", "incorrect"),
        (MEAN, "min", r"f(\hat u) = n var(y)", "correct"),
        (RIDGE, "argmin", r"\hat{w}_{OLS} = (X'X + I)^-1 X'y", "correct"),
        (RIDGE, "argmin", r"w^{\text{ridge}} = (X'X + I) X'y", "incorrect"),
        (MEAN, "argmin", "y.sum()/y.size", "correct"),
        (MEAN, "argmin", "y_mean", "correct"),
        (MEAN, "argmin", "(y_1 + ... + y_n)/n", "correct"),
        (MEAN, "argmin", r"y_1 + y_2 + \dots + y_n", "incorrect"),
        (MEAN, "argmin", "(y_1 + y_3 + ... + y_n)/n", "review"),
        (WEIGHTED, "argmin", r"\frac{c_1 y_1 + c_2 y_2 + \cdots + c_n y_n}{c_1 + \cdots + c_{n}}", "correct"),
        (WEIGHTED, "argmin", "np.sum(np.multiply(c, y))/np.sum(c)", "correct"),
        (MEAN, "min", "np.sum(np.square(y - y.mean()))", "correct"),
        ("f(w) = (a^T w)^2", "gradient", "2a<a,w>", "correct"),
        ("f(w) = (a^T w)^2", "gradient", "<a, w>a + w<a, a>", "incorrect"),
        ("f(w) = (a^T w)^2", "gradient", "2(a.w)a", "correct"),
        ("f(w) = (a^T w)^2", "gradient", "2*a.dot(w)*a", "correct"),
        ("f(w) = (a^T w)^2", "hessian", "2a ⊗ a", "review"),
        ("f(w) = ||w||", "gradient", "w/np.linalg.norm(w, ord=2)", "correct"),
        ("f(w) = ||w||", "gradient", "w/norm(w, 1)", "incorrect"),
        ("f(A) = ||A||_F", "gradient", "A/norm(A, 'fro')", "correct"),
        ("f(w) = sqrt(w^T A w)", "gradient", "(A + A^T)w/(2||w||_A)", "review"),
        ("f(w) = (w^T A^-1 w)^2", "gradient", r"2\|w\|_{A^{-1}}^2 (A^-1 + A^-T)w", "review"),
        ("f(w) = tanh(a^T w)", "gradient", "tanh'(a·w)a", "correct"),
        ("f(A) = ||A||_F", "gradient", "A/norm(A, 2)", "review"),
        (r"f(w) = \sum_i ||x_i - w||^2", "gradient", "2*n*w - 2*np.sum(X, axis=0)", "correct"),
        ("f(A) = det(A)", "gradient", "cof(A)", "correct"),
        ("f(A) = det(A)", "gradient", "adj(A)^T", "correct"),
        ("f(A) = det(A)", "gradient", "|A| A^-T", "review"),
    ],
)
def test_an_answer(function, ask, answer, verdict):
    (found,) = marks(function, (ask, answer), shapes=SHAPES, assume=["c_i > 0", "A invertible"])
    assert found.verdict == verdict


@pytest.mark.parametrize(
    ("function", "message"),
    [
        ("f(A) = tr(exp(A))", "entry by entry"),
        ("f(A) = tr(A ln(A))", "entry by entry"),
        ("f(w) = a·w/w·w", "brackets"),
        (r"f(u) = \sum_i c_i (u - z_i)^2", "sizes of z"),
    ],
)
def test_a_function_that_may_mean_something_else_is_refused(function, message):
    with pytest.raises(InputError, match=message):
        Function(function, shapes=SHAPES)


@pytest.mark.parametrize(("assumed", "verdict"), [("X^T X invertible", "correct"), ("XX' is invertible", "review")])
def test_an_invertible_gram_matrix_is_a_full_rank(assumed, verdict):
    (found,) = marks(SQUARES, ("argmin", r"X\y"), shapes=SHAPES, assume=[assumed])
    assert found.verdict == verdict


@pytest.mark.parametrize("square", ["A^2", "AA"])
@pytest.mark.parametrize(("assume", "curvature"), [(["A symmetric"], "convex"), ([], "neither")])
def test_the_trace_of_a_square_is_convex_on_symmetric_matrices(square, assume, curvature):
    (found,) = marks(f"f(A) = tr({square})", ("convexity", curvature), shapes={"A": ["d", "d"]}, assume=assume)
    assert found.verdict == "correct"


def test_a_whole_sphere_of_maximizers_is_named():
    assert "every point" in str(Function("f(w) = ||w||^2", shapes=SHAPES, domain="||w|| <= 1").maximize())


def test_a_median_is_beyond_the_rules_of_derivatives():
    assert "median" in str(Function("f(w) = median(w)", shapes=SHAPES).gradient())


def test_a_hidden_function_stays_hidden_where_an_answer_names_it():
    (found,) = marks(BELL, ("gradient", "f(w) w w"), shapes=SHAPES, hide=True)
    assert found.verdict == "incorrect" and "exp" not in found.feedback


def test_a_hint_on_convexity_does_not_say_that_the_hessian_is_definite():
    subject = Function(RIDGE, shapes=SHAPES).subject
    hints = Examiner(ask_class("convexity", type(subject))(ask="convexity"), subject).hints()
    assert hints and "positive definite" not in str(hints)


def test_the_data_of_a_sheet_settle_its_sizes():
    shapes, data = {name: SHAPES[name] for name in "Xyw"}, {"X": [[1, 0], [0, 1], [1, 1]], "y": [1, 2, 3]}
    script = ("gradient", "2X^T(Xw - y)/n"), ("argmin", "(1, 2)")
    assert [each.verdict for each in marks(SQUARES + "/n", *script, shapes=shapes, data=data)] == ["correct"] * 2
