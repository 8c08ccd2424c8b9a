import random

import mpmath
import pytest
import sympy as sp
from formulas import random_formula

import symopt
from symopt.evidence import Unreadable
from symopt.notation.from_sympy import from_sympy
from symopt.notation.functions import ROWS
from symopt.notation.names import vocabulary
from symopt.notation.printer import to_latex, to_text
from symopt.notation.reader import read
from symopt.notation.symbolic import to_sympy
from symopt.reals.bounds import balls, float_intervals

x, y, w_1, eta = sp.symbols("x y w_1 eta", real=True)
WORDS = vocabulary("x", "y", "w_1", "eta")


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("xe^x", x * sp.exp(x)),
        ("xsin(x)", x * sp.sin(x)),
        (r"\cos x\cdot 2x", 2 * x * sp.cos(x)),
        ("sin 2x e^x", sp.sin(2 * x) * sp.exp(x)),
        ("ln x/x", sp.log(x) / x),
        ("sin(x)^2 - sin x^2", sp.sin(x) ** 2 - sp.sin(x**2)),
        ("tan^-1 x", sp.atan(x)),
        ("x^10", x**10),
        ("2^3^2", 512),
        ("-x^2", -(x**2)),
        ("e^-x^2", sp.exp(-(x**2))),
        (r"\frac12x", x / 2),
        (r"\sqrt[3]{-8}", -2),
        ("(-27)^(2/3)", 9),
        ("1/2x", x / 2),
        ("0.1", sp.Rational(1, 10)),
        ("2e-1", sp.Rational(1, 5)),
        (r"w1 + w_{1} + w₁ + η + \eta", 3 * w_1 + 2 * eta),
        ("||x|-1||y|", abs(abs(x) - 1) * abs(y)),
        ("|2|x|-1|", abs(2 * abs(x) - 1)),
        ("x⁻² − ½·√y", x**-2 - sp.sqrt(y) / 2),
        (r"\mathrm{e}^{x}\operatorname{sech}\left(x\right)", sp.exp(x) * sp.sech(x)),
        ("log₂ x + {1\\over3}", sp.log(x) / sp.log(2) + sp.Rational(1, 3)),
        ("x^3/3!", x**3 / 6),
    ],
)
def test_meaning(text, meaning):
    assert to_sympy(read(text, WORDS)) == meaning


@pytest.mark.parametrize(
    ("text", "position"),
    [("(x+1", 0), ("x+1)", 3), ("2x*", 3), ("x+*2", 2), ("1.2.3", 3), ("x @ 3", 2), ("2 foo", 2), (r"\frac{x}{ }", 8)],
)
def test_an_unreadable_text_is_pointed_at(text, position):
    with pytest.raises(Unreadable) as error:
        read(text, WORDS)
    assert error.value.position == position


@pytest.mark.parametrize("seed", range(60))
def test_printing_then_reading_keeps_the_value(seed):
    text, f = random_formula(random.Random(seed), 4, "xy")
    for tree in (read(text, WORDS), from_sympy(to_sympy(read(text, WORDS)))):
        for printed in (to_text(tree), to_latex(tree)):
            value = balls.nearest_float(read(printed, WORDS), {"x": balls.exact(0.375), "y": balls.exact(-1.25)})
            assert value == pytest.approx(float(f(mpmath.mpf(0.375), mpmath.mpf(-1.25))), rel=1e-9, abs=1e-12), printed


@pytest.mark.parametrize("row", [row for row in ROWS if not row.many], ids=lambda row: row.name)
def test_each_row_of_the_table_agrees_with_mpmath(row):
    f, at = getattr(mpmath, {"abs": "fabs"}.get(row.name, row.name)), 1.25 if row.name == "acosh" else 0.625
    function = symopt.Function(f"{row.name}(x)")
    assert float(function(at)) == pytest.approx(float(f(at)))
    assert function.to_numpy().value(at) == pytest.approx(float(f(at)))
    assert float(function.derivative(at=at).expr) == pytest.approx(float(mpmath.diff(f, at)))
    values = float_intervals.span(function.expr, {x: float_intervals.Span(at - 0.1, at + 0.1)})
    assert all(values.low <= f(at + offset) <= values.high for offset in (-0.09, 0, 0.09))
    assert row.values[0] <= f(at) <= row.values[1]
    assert row.monotone * mpmath.diff(f, at) >= 0 and row.curvature * mpmath.diff(f, at, 2) >= -1e-9
    if row.same_as:
        assert float(symopt.Function(row.same_as)(at)) == pytest.approx(float(f(at)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\tan x", "single quotes"),
        ("erf(x)", "'erf' is not a variable or a known function"),
        ("x + ln(-1)", "no real value"),
        ("x/0", "divides by zero"),
        (r"\int_0^x t^2 dt", r"If you mean x\^3/3"),
        ("__import__('os')", "function"),
    ],
)
def test_an_author_is_told_the_cure(text, message):
    with pytest.raises(symopt.InputError, match=message):
        symopt.Function(text)


def test_variables_come_in_natural_order_unless_a_head_names_them():
    assert [v.name for v in symopt.Function("w10 + w2 + a").variables] == ["a", "w_2", "w_10"]
    assert [v.name for v in symopt.Function("f(y, x) = x + k y").variables] == ["y", "x"]
