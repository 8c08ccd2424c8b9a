import pickle

import numpy as np
import pytest
from matrix_functions import CASES, SHAPES, setting

import symopt
from symopt import Function, InputError

SIZES = {"n": 5, "d": 3, "k": 2, "m": 4}


def drawn(arrays):
    generator = np.random.default_rng(0)
    data = {name: generator.normal(size=[SIZES[size] for size in SHAPES[name]]) for name in arrays.split()}
    return data | ({"S": data["S"] @ data["S"].T + np.eye(3)} if "S" in data else {})


def differences(function, point):
    return np.array([(function(point + move) - function(point - move)) / 2e-6 for move in 1e-6 * np.eye(len(point))])


@pytest.mark.parametrize(("function", "arrays"), [case[:2] for case in CASES])
def test_derivatives_agree_with_differences(function, arrays):
    data, variable = drawn(arrays), function[2 : function.index(")")]
    point = np.ravel(data.pop(variable, 0.7))
    numeric = Function(function, **setting(arrays)).to_numpy(**data, **SIZES, lambda_=0.3)
    np.testing.assert_allclose(numeric.gradient(point), differences(numeric.value, point), rtol=1e-5, atol=1e-6)
    bends = differences(numeric.gradient, point)
    np.testing.assert_allclose(numeric.hessian(point), bends, rtol=1e-4, atol=1e-5)
    np.testing.assert_allclose(numeric.hessian_times(point)(point), bends @ point, rtol=1e-4, atol=1e-4)


def test_the_methods_find_the_ridge_solution():
    data = drawn("X y")
    loss = Function("f(w) = ||X w - y||^2 + lambda ||w||^2", data=data | {"lambda": 2}, **setting("X y w"))
    best = np.linalg.solve(data["X"].T @ data["X"] + 2 * np.eye(3), data["X"].T @ data["y"])
    for run in (symopt.newton(loss), symopt.gradient_descent(loss, tolerance=1e-6)):
        np.testing.assert_allclose(run.point, best, atol=1e-6)
    value = pickle.loads(pickle.dumps(loss.to_numpy())).value(best)
    assert value == pytest.approx(np.sum((data["X"] @ best - data["y"]) ** 2) + 2 * best @ best)


def test_a_matrix_keeps_its_shape():
    data = drawn("W Z Y")
    start = data.pop("W")
    loss = Function("f(W) = ||W Z - Y||_F^2", data=data, **setting("W Z Y"))
    np.testing.assert_allclose(loss.to_numpy().gradient(start), 2 * (start @ data["Z"] - data["Y"]) @ data["Z"].T)
    np.testing.assert_allclose(symopt.newton(loss, start).point.reshape(2, 3), data["Y"] @ np.linalg.pinv(data["Z"]))


def test_a_product_of_matrices_is_not_formed_for_a_gradient():
    wide = np.ones((1, 1_000_000))
    loss = Function("f(w) = w^T (X^T X + I) w", data={"X": wide}, **setting("X w"))
    np.testing.assert_allclose(loss.to_numpy().gradient(wide[0]), 2_000_002)


@pytest.mark.parametrize(
    ("function", "value", "gradient"),
    [
        (r"f(w) = ln(\sum_i e^{w_i})", 1000, [1, 0]),
        (r"f(w) = \sum_i ln(1 + e^{w_i})", 1000, [1, 0]),
        (r"f(w) = -\sum_i ln(sigmoid(w_i))", 1000, [0, -1]),
    ],
)
def test_nothing_overflows(function, value, gradient):
    numeric = Function(function, **setting("w")).to_numpy(d=2)
    assert numeric.value([1000, -1000]) == pytest.approx(value)
    np.testing.assert_allclose(numeric.gradient([1000, -1000]), gradient, atol=1e-12)


@pytest.mark.parametrize("function", ["sum(ln(exp(XW) ones)) - tr(Y^T X W)", r"-\sum_i y_i^T ln(softmax(W^T x_i))"])
def test_a_log_sum_exp_for_each_row_does_not_overflow(function):
    shapes = {"X": ["n", "d"], "W": ["d", "k"], "Y": ["n", "k"]}
    numeric = Function(f"f(W) = {function}", shapes=shapes).to_numpy(X=[[1], [-3]], Y=[[0, 1], [0, 1]])
    assert numeric.value([[1000, -1000]]) == pytest.approx(2000)
    np.testing.assert_allclose(numeric.gradient([[1000, -1000]]), [[1, -1]], atol=1e-12)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"S": np.eye(2)}, "numbers are needed for b"),
        ({"S": np.eye(2), "b": np.ones(3)}, "shape mismatch"),
        ({"S": np.triu(np.ones((2, 2))), "b": np.ones(2)}, "symmetric"),
    ],
)
def test_data_that_does_not_fit_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        Function("f(x) = x^T S x - b^T x", data=data, **setting("x S b")).to_numpy()
