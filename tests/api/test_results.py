"""Public results: their types, their pickles, and their independence of what was asked before."""

import gc
import importlib
import inspect
import pickle
import pkgutil
import subprocess
import sys
import typing
from concurrent.futures import ThreadPoolExecutor
from functools import _lru_cache_wrapper

import flint
import numpy as np
import pytest
import sympy as sp

import symopt
from symopt import Function
from symopt.api import results
from symopt.asks.base import known_asks
from symopt.evidence import Result, say

SQUARES = {"function": "||Aw-b||^2", "variables": ["w"], "data": {"A": [[1, 2], [3, 4], [0, 1]], "b": [1, 0, 2]}}
LONG = {"function": r"\sum_{i=1}^{d} (w_i - 1)^4", "variables": ["w"], "data": {"d": 500}}
PROGRAM = {"function": "|x - 1| + 2y", "domain": ["x + y >= 2", "y >= 0"]}
CALLS = [
    ("2(x + 1) max(x, 2x, 1/2)", "derivative", {}),
    ("x^(1/3) |x - 1|", "derivative", {"order": 2}),
    ("x^2 y + sin(y)", "gradient", {"at": [1, 2]}),
    (SQUARES, "gradient", {}),
    (LONG, "gradient", {}),
    ("x^2 y + e^y", "hessian", {}),
    ("ln(1 + x)", "taylor", {"degree": 3, "on": [0, 1]}),
    ("x^6/6 - x^2/2 - x", "stationary_points", {}),
    ("sin(x) + cos(x)", "classify", {}),
    ("(x - y)^2", "classify", {}),
    ("x^4", "second_derivative_test", {"at": 0}),
    ("e^x + x^2", "minimize", {}),
    ("e^x + e^y + x^2 + y^2 + x y", "minimize", {}),
    ("max(x, -2x, 1)", "minimize", {}),
    ({"function": "x y", "domain": "x^2 + y^2 <= 1"}, "maximize", {}),
    ({"function": "a x^2", "variables": "x"}, "minimize", {}),
    ("x^3 + y^2", "convexity", {}),
    ("x^4 - 6x^2", "convex_on", {}),
    ("(x - 1)^2", "invariance", {"other": "|x - 1|"}),
    ("x^2 + 3y^2", "best_step", {"start": [1, 1]}),
    ("x^2 + 3y^2", "stable_steps", {}),
    (PROGRAM, "as_lp", {}),
    ({**PROGRAM, "function": "x + 2y"}, "standard_form", {}),
    ({"function": "x^2 + y", "domain": "x y >= 1"}, "linearize", {"about": [1, 1]}),
]


def function_of(given):
    return Function(given) if isinstance(given, str) else Function(**given)


def printed(result):
    return repr(result), result.latex(), repr(result.steps), result.steps.latex()


def forget():
    sp.core.cache.clear_cache()
    for each in gc.get_objects():
        if isinstance(each, _lru_cache_wrapper) and getattr(each, "__module__", "").startswith("symopt"):
            each.cache_clear()


def assert_pickles(result):
    back = pickle.loads(pickle.dumps(result))
    assert type(back) is type(result)
    assert back == result
    assert printed(back) == printed(result)
    return back


@pytest.mark.parametrize("given, method, options", CALLS)
def test_a_result_has_its_declared_type_and_survives_pickling(given, method, options):
    result = getattr(function_of(given), method)(**options)
    assert isinstance(result, typing.get_type_hints(getattr(Function, method))["return"])
    assert_pickles(result)


def test_no_public_function_returns_any():
    public = [getattr(symopt, name) for name in symopt.__all__]
    public += [each for name, each in vars(Function).items() if not name.startswith("_")]
    assert not [each for each in filter(inspect.isfunction, public) if each.__annotations__["return"] == "Any"]


def test_every_result_of_the_engine_can_be_displayed():
    engine = ("symopt.calculus", "symopt.descent", "symopt.linear")
    for module in pkgutil.walk_packages(symopt.__path__, "symopt."):
        if module.name.startswith(engine):
            importlib.import_module(module.name)
    kinds = [Result]
    for kind in kinds:
        kinds += kind.__subclasses__()
    answering = {kind for kind in kinds if kind.__module__.startswith(engine) and kind.answer is not Result.answer}
    assert answering <= set(results.DISPLAYED)


@pytest.mark.parametrize("method", [symopt.gradient_descent, symopt.newton])
@pytest.mark.parametrize("given", ["(x - 1)^2 + cosh(y)", LONG])
def test_a_run_survives_pickling(method, given):
    run = method(function_of(given), start=2, iterations=5)
    back = assert_pickles(run)
    assert np.array_equal(back.point, run.point)
    assert back.objective.value(back.point) == pytest.approx(run.value)


def test_fits_and_marks_survive_pickling():
    for loss in ("l1", "l2"):
        assert_pickles(symopt.fit({"x": [1, 2, 3], "y": [1, 2, 2]}, "y", loss))
    for answer in ("2x", "x", "(("):
        mark = symopt.check(answer, "x + x")
        assert pickle.loads(pickle.dumps(mark)) == mark


def test_unpickling_does_not_evaluate():
    x = sp.Symbol("x", real=True)
    phrase = say("#1 #2", sp.Mul(2, x + 1, evaluate=False), sp.Max(x, x + 1, evaluate=False))
    product, largest = pickle.loads(pickle.dumps(phrase)).arguments
    assert (product.args, set(largest.args)) == ((2, x + 1), {x, x + 1})
    assert (product.expand(), largest.subs(x, 1)) == (2 * x + 2, 2)


def test_another_process_prints_a_pickle_the_same():
    iterates = known_asks()["newton"](ask="newton", start=1, iterations=100)
    found = [
        results.displayed(iterates.result(Function("e^x - 3x").subject), results.Iterates),
        Function("e^x + x^2").minimize(),
    ]
    reader = "import pickle, sys; sys.stdout.buffer.write(repr(pickle.load(sys.stdin.buffer)).encode())"
    done = subprocess.run([sys.executable, "-c", reader], input=pickle.dumps(found), capture_output=True, check=True)
    assert done.stdout.decode() == repr(found)


@pytest.mark.parametrize(
    "first, second, method",
    [
        ("3! sin(x^2)", "6 sin(x^2)", "derivative"),
        ("0.50 x^2 - 2.0 x", "0.5 x^2 - 2 x", "minimize"),
        ("x^3 - 3.0 x y + y^3", "x^3 - 3 x y + y^3", "classify"),
        *(
            ({"function": "x^3 + y^3", "domain": first}, {"function": "x^3 + y^3", "domain": second}, method)
            for first, second in [
                (["x >= 1.0", "y >= 1.00"], ["x >= 1", "y >= 1"]),
                (["x - 1 >= 0", "1 <= y"], ["x >= 1", "y >= 1"]),
            ]
            for method in ("convexity", "minimize")
        ),
        (
            {"function": "a x^2 - x", "variables": "x", "assume": "a + a > a + 1.0"},
            {"function": "a x^2 - x", "variables": "x", "assume": "a > 1"},
            "minimize",
        ),
    ],
)
def test_a_twin_that_was_asked_first_leaves_no_trace(first, second, method):
    forget()
    alone = printed(getattr(function_of(second), method)())
    forget()
    getattr(function_of(first), method)()
    assert printed(getattr(function_of(second), method)()) == alone


def test_order_threads_and_the_callers_precision_change_nothing():
    def answer(call):
        given, method, options = call
        return printed(getattr(function_of(given), method)(**options))

    forget()
    in_order = list(map(answer, CALLS))
    forget()
    with flint.ctx.workprec(8), ThreadPoolExecutor(4) as threads:
        assert list(threads.map(answer, CALLS[::-1]))[::-1] == in_order
        assert flint.ctx.prec == 8


def test_a_sheet_and_a_function_give_the_same_gradient(cli, tmp_path):
    (tmp_path / "s.toml").write_text(
        "[[exercise]]\nfunction = '||Aw-b||^2'\nvariables = ['w']\nparts = ['gradient']\n"
        "data = { A = [[1, 2], [3, 4], [0, 1]], b = [1, 0, 2] }\n"
    )
    gradient = Function(**SQUARES).gradient()
    assert "2*A^T*(A*w - b)" in repr(gradient)
    assert " ".join(repr(gradient).split()) in " ".join(cli("solve", "s.toml").out.split())
    assert list(gradient.to_numpy()([1, 0])) == [18, 20]
