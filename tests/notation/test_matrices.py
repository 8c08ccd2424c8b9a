import numpy as np
import pytest

import symopt
from symopt.course.sheets.sheet import from_table
from symopt.notation.printer import to_latex, to_text
from symopt.notation.prose import plain
from symopt.reals.bounds import balls
from symopt.reals.instances import instances

SHAPES = {"X": ["n", "d"], "y": ["n"], "w": ["d"], "a": ["d"], "A": ["d", "d"]}


def model_of(function="f(w) = ||Xw - y||^2", shapes=SHAPES, **more):
    return symopt.Function(function, shapes=shapes, **more).subject.model


def floats(grid):
    return np.array([[float(balls.fraction(each)) for each in row] for row in grid])


@pytest.mark.parametrize(
    ("text", "in_numpy"),
    [
        ("X'(Xw - y)", lambda X, y, w, **_: X.T @ (X @ w - y)),
        ("X.T @ (y * y)", lambda X, y, **_: X.T @ (y * y)),
        (r"a^Tw a \odot w", lambda a, w, **_: (a.T @ w) * a * w),
        (r"(a \cdot w) \langle w, Aa \rangle", lambda a, w, A, **_: (a.T @ w) * (w.T @ A @ a)),
        ("A^{-T} + inv(A)' + 2I", lambda A, **_: 2 * np.linalg.inv(A).T + 2 * np.eye(len(A))),
        (r"\operatorname{tr}(A^2) \det A", lambda A, **_: np.trace(A @ A) * np.linalg.det(A)),
        ("diag(a) diag(A)", lambda a, A, **_: a * np.diag(A)[:, None]),
        (r"\|X\|_F + ||w||_1 + \|y\|_\infty", lambda X, y, w, **_: np.linalg.norm(X) + abs(w).sum() + abs(y).max()),
        (r"\sum_i (y_i - \bar y) x_i + \bar x", lambda X, y, **_: X.T @ (y - y.mean()) + X.mean(axis=0)[:, None]),
        (r"X^T \mathbf{1} + X^+ y", lambda X, y, **_: X.sum(axis=0)[:, None] + np.linalg.pinv(X) @ y),
        ("sigmoid(Xw)' y", lambda X, y, w, **_: (1 / (1 + np.exp(-X @ w))).T @ y),
        (r"\overline{y^2} + median(y) + sum(y)/n", lambda y, **_: (y**2).mean() + np.median(y) + y.mean()),
    ],
)
def test_a_formula_and_its_printed_forms_have_numpys_value(text, in_numpy):
    model = model_of(assume="A invertible")
    tree = model.read(text)
    for instance in instances(model):
        expected = in_numpy(**{name: floats(grid) for name, grid in instance.values.items()})
        for each in (tree, model.read(to_text(tree)), model.read(to_latex(tree))):
            with balls.precision(128):
                assert np.allclose(floats(instance.value(each)), expected)


@pytest.mark.parametrize(
    ("function", "assume", "reason"),
    [
        ("f(w) = ||Xy||", None, "X is n×d, and y is n×1"),
        ("f(w) = Xw", None, "is a vector"),
        ("f(w) = w^T (A + 1) w", None, "1 is a number"),
        (r"f(w) = \sum_i y_i w_i", None, "i runs up to"),
        ("f(w) = y_i w^T w", None, "outside its sum"),
        ("f(w) = w^T B w", None, "B may be an array"),
        ("f(w) = ||w - b||", None, "b may be an array"),
        ("f(w) = ||X||_2 w^T w", None, "Frobenius"),
        ("f(w) = w^T w", "X symmetric", "square matrix"),
        ("f(w) = w^T w", "A > 0", "in words"),
    ],
)
def test_what_does_not_fit_is_refused(function, assume, reason):
    with pytest.raises(symopt.InputError, match=reason):
        model_of(function, assume=assume)


def test_instances_meet_the_assumptions():
    assume = ["A is symmetric positive definite", "X full column rank", "y_i > 2", "||a|| = 1", "0 < k < 1"]
    for instance in instances(model_of(assume=assume), 12):
        A, X, a, k, y = (floats(instance.values[name]) for name in "AXaky")
        assert (A.T == A).all() and np.linalg.eigvalsh(A).min() > 0 and np.linalg.matrix_rank(X) == X.shape[1]
        assert (y > 2).all() and np.isclose(np.linalg.norm(a), 1) and 0 < k < 1


def test_instances_are_tall_wide_and_singular_where_they_may_be():
    found = instances(model_of(assume="A positive semidefinite"))
    assert {np.sign(each.sizes["n"] - each.sizes["d"]) for each in found} == {-1, 0, 1}
    assert any(np.linalg.matrix_rank(floats(each.values["A"])) < each.sizes["d"] for each in found)


def exercise(**table):
    return from_table({"exercise": [{**table, "parts": [{"ask": "answer", "key": "1"}]}]}).exercises[0]


def test_the_paper_states_the_shapes_and_the_names():
    table = {"function": r"f(w) = \sum_i r_i^2", "shapes": SHAPES, "let": {"r_i": "x_i^T w - y_i"}}
    steps = exercise(**table, assume="X full column rank").subject(()).steps()
    lines = [plain(each) for step in steps for each in (step.text, *(m for s in step.shown for m in s.members))]
    assert "sum_{i=1}^{n} r_i^2" in lines and "x_i^T*w - y_i" in lines
    assert all(each in " ".join(lines) for each in ("X ∈ ℝ^(n×d)", "X has full column rank", "row i of X"))


def test_let_is_part_of_the_fingerprint():
    first, second = (exercise(function="c(w) = r^2", let={"r": each}) for each in ("w - 1", "w - 2"))
    assert first.fingerprint() != second.fingerprint()


@pytest.mark.parametrize(("let", "reason"), [({"r": "s", "s": "r + w"}, "by itself"), ({"w": "2"}, "already names")])
def test_a_name_has_one_meaning(let, reason):
    with pytest.raises(symopt.InputError, match=reason):
        exercise(function="c(w) = r^2", let=let)
