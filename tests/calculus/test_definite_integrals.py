"""Definite and improper integrals. The values were worked out by hand, or come from mpmath."""

import mpmath as mp
import pytest
import sympy as sp

from symopt import Function, InputError
from symopt.reals.exact.constants import to_float

STEP = r"\begin{cases} 1 & x < 1 \\ 3x^2 & x \ge 1 \end{cases}"


@pytest.mark.parametrize(
    ("function", "low", "high", "value"),
    [
        ("x^2", 3, 0, -9),
        ("1/x", -4, -2, -mp.log(2)),
        ("|x^2 - 4|", 0, 3, 23 / 3),
        (STEP, 0, 2, 8),
        ("sqrt(1 - cos(x)^2)", 0, "2pi", 4),
        ("1/(2 + cos x)", 0, "2pi", 2 * mp.pi / mp.sqrt(3)),
        ("x^(-2/3)", -1, 8, 9),
        ("x ln x", 0, 1, -1 / 4),
        ("1/sqrt(1 - x^2)", -1, 1, mp.pi),
        ("e^(-|x|)", "-oo", "oo", 2),
        ("x^2 e^(-2(x - 1)^2)", "-oo", "oo", 5 * mp.sqrt(mp.pi / 2) / 4),
        ("sin(3x)/x", 0, "oo", mp.pi / 2),
        ("sin(x) e^(x^2) + x^2", -1, 1, 2 / 3),
        ("x^(1/3) cos(x)", -1, 1, 0),
        ("e^(-x^2)/x^(1/3) + 1", -1, 1, 2),
        ("ln x", 2, 2, 0),
        ("x sin(x)/(1 + cos(x)^2)", 0, "pi", mp.pi**2 / 4),
        ("e^(-x^2)", 0, 1, mp.sqrt(mp.pi) * mp.erf(1) / 2),
        ("sin(x)/x", 0, 1, mp.si(1)),
        ("e^(-x)/x", "oo", 1, -mp.e1(1)),
        ("1/sqrt(1 - x^4)", 0, 1, mp.beta(0.25, 0.5) / 4),
    ],
)
def test_a_value(function, low, high, value):
    assert to_float(Function(function).integral(low, high).value) == pytest.approx(float(value), rel=1e-10)


@pytest.mark.parametrize(
    ("function", "low", "high", "way"),
    [
        ("1/x", -1, 1, None),
        ("1/x^2", -1, 1, sp.oo),
        ("1/x", 1, 0, -sp.oo),
        ("x", "-oo", "oo", None),
        ("tan x", 0, "pi", None),
        ("sin x", 0, "oo", None),
        ("e^x/x", -1, 0, -sp.oo),
        ("e^(x^2)/x", -1, 1, None),
        ("(2 + sin x)/x", 1, "oo", sp.oo),
    ],
)
def test_how_it_diverges(function, low, high, way):
    found = Function(function).integral(low, high)
    assert (found.converges, found.value) == (False, way)


def test_letters():
    a, b, k = sp.symbols("a b k", real=True)
    assert sp.expand(Function("3x^2").integral("a", "b").value) == b**3 - a**3
    assert Function("1/x", assume="b > 0").integral(1, "b").value == sp.log(b)
    assert Function("f(x) = e^(-k x)", assume="k > 0").integral(0, "oo").value == 1 / k
    assert sp.expand(Function("2x").average("a", "b").value) == a + b
    assert "if b <= 0, it diverges" in str(Function("1/x^2").integral(1, "b"))
    assert "if k > 0, it is 1/k; if k <= 0, it diverges" in str(Function("f(x) = e^(-k x)").integral(0, "oo"))


@pytest.mark.parametrize(
    ("function", "method", "ends", "message"),
    [
        ("sqrt(x)", "integral", (-1, 1), "not defined on"),
        ("1/x", "integral", (0, 0), "not defined at 0"),
        ("x y", "integral", (0, 1), "one variable"),
        ("x", "integral", (0, "x"), "cannot hold the variable"),
        ("x", "average", (0, "oo"), "bounded interval"),
        ("1/x", "average", (0, 1), "diverges"),
    ],
)
def test_a_question_that_cannot_be_asked(function, method, ends, message):
    with pytest.raises(InputError, match=message):
        getattr(Function(function), method)(*ends)


def test_the_picture_shades_both_sides_of_the_axis():
    (axes,) = Function("sin x").average(0, 5).plot().axes
    assert {"above the axis", "below the axis", "average value"} <= set(axes.get_legend_handles_labels()[1])
