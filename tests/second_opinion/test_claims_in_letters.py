import pytest
from flint import fmpq

import symopt
from symopt.reals.matrix_values import Instance
from symopt.second_opinion.matrices import Bent, Curvature, Gradient, Hessian, Optimum, Same, Step

SHAPES = {"X": ["n", "d"], "y": ["n"], "w": ["d"], "a": ["d"], "W": ["d", "d"]}


def model_of(function, **more):
    return symopt.Function(function, shapes=SHAPES, **more).subject.model


SQUARES = model_of("f(w) = ||Xw - y||^2", assume=["X full column rank", "eta > 0"])
ON_A_PLANE = model_of("f(w) = w^T w", domain="a^T w = 1", assume="a != 0")
VOLUME = model_of("f(W) = ln(det(W)) + a^T W w")
HINGE = model_of(r"f(w) = \sum_i |x_i^T w - y_i|")
ETA = SQUARES.read("eta")


@pytest.fixture(autouse=True)
def _refuting_is_expected(refuted_keys):
    yield
    refuted_keys.write_text("")


@pytest.mark.parametrize(
    ("model", "claim", "true", "false"),
    [
        (SQUARES, lambda m, key: Gradient(m, "w", key), "2X^T(Xw - y)", "d X^T(Xw - y)"),
        (SQUARES, lambda m, key: Gradient(m, "w", key), "2X^T(Xw - y)", "2(Xw - y)"),
        (VOLUME, lambda m, key: Gradient(m, "W", key), "W^-T + a w^T", "W^-1 + a w^T"),
        (HINGE, lambda m, key: Gradient(m, "w", key), "X^T sign(Xw - y)", "X^T ones"),
        (SQUARES, lambda m, key: Hessian(m, "w", key), "2X^T X", "2diag(diag(X^T X))"),
        (SQUARES, lambda m, key: Step(m, key, ETA), "w - 2eta X^T(Xw - y)", "w + 2eta X^T(Xw - y)"),
        (SQUARES, lambda m, key: Step(m, key, m.read("1"), newton=True), "X^+ y", "w - X^+ y"),
        (SQUARES, lambda m, key: Optimum(m, False, (key,)), "(X^T X)^-1 X^T y", "X^T y"),
        (SQUARES, lambda m, key: Optimum(m, False, None, key), "y^T y - y^T X X^+ y", "y^T y"),
        (SQUARES, lambda m, key: Optimum(m, False, (m.read("X^+ y"),), key), "y^T y - y^T X X^+ y", "0"),
        (ON_A_PLANE, lambda m, key: Optimum(m, False, (key,)), "a/(a^T a)", "a/||a||"),
        (SQUARES, lambda m, key: Same(m, m.tree, key), "(Xw - y)^T (Xw - y)", "w^T X^T X w + y^T y"),
    ],
)
def test_a_false_key_is_refuted_and_a_true_one_is_not(model, claim, true, false):
    assert claim(model, model.read(true)).refutation() is None
    assert claim(model, model.read(false)).refutation()


def test_a_chord_must_lie_in_the_domain_and_on_its_side():
    def chord(*ends):
        return tuple(Instance({"d": 1}, {"w": [[fmpq(each)]]}) for each in ends)

    wells = symopt.Function("f(w) = (||w||^2 - 1)^2", shapes={"w": ["d"]}, domain="||w|| <= 3").subject.model
    assert Bent(wells, chord(-1, 1), 1).refutation() is None
    assert Bent(wells, chord(1, 3), -1).refutation() is None
    assert Bent(wells, chord(1, 3), 1).refutation()
    assert Bent(wells, chord(1, 5), -1).refutation()


def test_curvature():
    assert Curvature(SQUARES, "convex", is_strict=True).refutation() is None
    assert Curvature(SQUARES, "both").refutation()
    assert Curvature(model_of("f(w) = w^T W w"), "convex").refutation()
