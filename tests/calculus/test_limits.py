"""The expected values were worked out apart from symopt, by the usual series and identities."""

import pytest

import symopt
from symopt.calculus.limits.asymptotes import Asymptotes
from symopt.notation.names import vocabulary
from symopt.notation.reader import read
from symopt.notation.symbolic import to_sympy
from symopt.reals.exact.constants import vanishes

JUMP = r"\begin{cases} x^2 & x < 1 \\ 3 - x & x \ge 1 \end{cases}"
MOVED = r"\begin{cases} \frac{\sin x}{x} & x \ne 0 \\ 2 & x = 0 \end{cases}"


def is_value(found, expected):
    if found is None or expected is None:
        return found is expected
    value = to_sympy(read(expected, vocabulary(*"abnxy")))
    return found == value or (not found.is_infinite and not value.is_infinite and vanishes(found - value))


def rules(result):
    moves = (move for step in result.steps for shown in step.shown for move in getattr(shown, "moves", ()))
    return {each.rule.partition(".")[2] for each in (*result.steps, *moves)}


@pytest.mark.parametrize(
    ("function", "at", "side", "expected", "method"),
    [
        ("(x^2 + 1)/(x + 3)", 1, None, "1/2", "substitute"),
        ("(x^3 - 8)/(x^2 - 4)", 2, None, "3", "cancel"),
        ("(x - 9)/(sqrt(x) - 3)", 9, None, "6", "cancel"),
        ("(x^(1/3) - 2)/(x - 8)", 8, None, "1/12", "cancel"),
        ("(x^(1/3) + 1)/(x + 1)", -1, None, "1/3", "conjugate"),
        ("(sqrt(1 + x) - sqrt(1 - x))/x", 0, None, "1", "conjugate"),
        ("(sqrt(6 - x) - 2)/(sqrt(3 - x) - 1)", 2, None, "1/2", "conjugate"),
        ("1/x - 1/(x^2 + x)", 0, None, "1", "denominator"),
        ("1/(x sqrt(1 + x)) - 1/x", 0, None, "-1/2", "denominator"),
        ("csc(x) - cot(x)", 0, None, "0", "denominator"),
        ("1/x - 1/(e^x - 1)", 0, None, "1/2", "lhopital"),
        ("1/sin(x)^2 - 1/x^2", 0, None, "1/3", "denominator"),
        ("(2x + 1)^3 (x - 2)^2/(x^5 + 4)", "oo", None, "8", "leading"),
        ("sqrt(9x^6 - x)/(x^3 + 1)", "-oo", None, "-3", "leading"),
        ("x^3 - 100x^2", "oo", None, "oo", "leading"),
        ("(e^(3x) - e^(-3x))/(e^(3x) + e^(-3x))", "-oo", None, "-1", "leading"),
        ("x + sqrt(x^2 + 2x)", "-oo", None, "-1", "conjugate"),
        ("(x^3 + x^2)^(1/3) - x", "oo", None, "1/3", "conjugate"),
        ("sqrt(x + sqrt(x)) - sqrt(x)", "oo", None, "1/2", "conjugate"),
        ("tan(3x)/sin(5x)", 0, None, "3/5", "standard"),
        ("(1 - cos(4x))/(x sin(x))", 0, None, "8", "standard"),
        ("(5^x - 3^x)/x", 0, None, "ln(5/3)", "lhopital"),
        ("x sin(2/x)", "oo", None, "2", "standard"),
        ("sin(x - 1)/(x^2 + x - 2)", 1, None, "1/3", "standard"),
        ("ln(cos(x))/x^2", 0, None, "-1/2", "standard"),
        ("sqrt(x) e^(sin(pi/x))", 0, "right", "0", "squeeze"),
        ("sin(sqrt(x + 1)) - sin(sqrt(x))", "oo", None, "0", "squeeze"),
        ("cos(x + 1/x) - cos(x)", "-oo", None, "0", "squeeze"),
        ("x + cos(x)", "oo", None, "oo", "squeeze"),
        ("x (2 + sin(x))", "-oo", None, "-oo", "squeeze"),
        ("e^(-x) cos(x)", "oo", None, "0", "squeeze"),
        ("x^x", 0, None, "1", "logarithm"),
        ("cos(x)^(1/x^2)", 0, None, "e^(-1/2)", "logarithm"),
        ("((x + 1)/(x - 2))^(2x)", "oo", None, "e^6", "logarithm"),
        ("(e^x + x)^(1/x)", "oo", None, "e", "logarithm"),
        ("(sin(x)/x)^(1/x^2)", 0, None, "e^(-1/6)", "form"),
        ("ln(2x + 1) - ln(x)", "oo", None, "ln(2)", "identity"),
        ("(e^x - 1 - x)/x^2", 0, None, "1/2", "lhopital"),
        ("(tan(x) - x)/x^3", 0, None, "1/3", "lhopital"),
        ("(x - pi/2) tan(x)", "pi/2", None, "-1", "lhopital"),
        ("x (pi/2 - atan(x))", "oo", None, "1", "lhopital"),
        ("ln(x)^2/sqrt(x)", "oo", None, "0", "lhopital"),
        ("cosh(x)/(e^x + x)", "oo", None, "1/2", "identity"),
        ("x^2 cos(1/x)/sin(x)", 0, None, "0", "squeeze"),
        ("x - ln(x)", "oo", None, "oo", "leading"),
        ("x^20/2^x", "oo", None, "0", "growth"),
        ("((1 + x)^(1/x) - e)/x", 0, None, "-e/2", "series"),
        ("|x - 2|/(x^2 - 4)", 2, "left", "-1/4", "branch"),
        ("(|2x - 1| - |2x + 1|)/x", 0, None, "-4", "branch"),
        ("sqrt(1 - cos(x))/x", 0, None, None, "sides"),
        ("1/(1 + e^(1/x))", 0, None, None, "sides"),
        ("atan(1/x)", 0, "left", "-pi/2", "parts"),
        ("1/(x - 3)^2", 3, None, "oo", "parts"),
        ("ln(sin(x))", "pi", None, "-oo", "domain"),
        ("sqrt(4 - x^2)", 2, None, "0", "domain"),
        ("sign(x)^2", 0, None, "1", "sides"),
        (JUMP, 1, None, None, "sides"),
        (MOVED, 0, None, "1", "standard"),
        ("sin(1/x)", 0, None, None, "oscillation"),
        ("x sin(x)", "oo", None, None, "oscillation"),
        ("x sin(x)^2", "oo", None, None, "oscillation"),
        ("cos(x^2 + x) + 1/x", "oo", None, None, "oscillation"),
        ("e^(-x sin(x)^2)", "oo", None, None, "oscillation"),
        ("sin(ln(x))", 0, None, None, "oscillation"),
        ("sin(a x)/x", 0, None, "a", "standard"),
        ("(1 + a/x)^(b x)", "oo", None, "e^(a b)", "logarithm"),
        ("sqrt(x^2 + a x) - sqrt(x^2 + b x)", "oo", None, "(a - b)/2", "conjugate"),
        ("(x^3 - a^3)/(x - a)", "a", None, "3a^2", "cancel"),
        ("(sin(x) - sin(a))/(x - a)", "a", None, "cos(a)", "form"),
        ("(x^n - 1)/(x - 1)", 1, None, "n", "form"),
    ],
)
def test_limits_in_one_variable(function, at, side, expected, method):
    found = symopt.Function(function, variables="x").limit(at, side)
    assert is_value(found.value, expected)
    assert method in rules(found)


@pytest.mark.parametrize(
    ("function", "at", "expected", "method"),
    [
        ("(x + 2y)/(x^2 + y^2)", (1, 1), "3/2", "substitute"),
        ("(x^4 - y^4)/(x^2 + y^2)", (0, 0), "0", "cancel"),
        ("(x - y)/(sqrt(x) - sqrt(y))", (4, 4), "4", "cancel"),
        ("(sqrt(x) - sqrt(y + 1))/(x - y - 1)", (4, 3), "1/4", "cancel"),
        ("x^y", (0, 0), None, "paths"),
        ("sin(x^2 + y^2)/(x^2 + y^2)", (0, 0), "1", "quantity"),
        ("(x^2 + y^2)/(sqrt(x^2 + y^2 + 1) - 1)", (0, 0), "2", "cancel"),
        ("(1 + x)/(x^2 + y^2)", (0, 0), "oo", "parts"),
        ("3x^2 y/(x^2 + y^2)", (0, 0), "0", "polar"),
        ("x y/sqrt(x^2 + y^2)", (0, 0), "0", "polar"),
        ("(x^3 - y^3)/(x^2 + y^2) + 2", (0, 0), "2", "polar"),
        ("x^2 sin(y)^2/(x^2 + 2y^2)", (0, 0), "0", "squeeze"),
        ("x y^4/(x^2 + y^4)", (0, 0), "0", "squeeze"),
        ("x sin(1/y)", (0, 0), "0", "squeeze"),
        ("(sin(x y) + x y)/x", (0, 0), "0", "squeeze"),
        ("sin(x y)/x", (0, 2), "2", "standard"),
        ("x y z/(x^2 + y^2 + z^2)", (0, 0, 0), "0", "squeeze"),
        ("x y/(x^2 + y^2)", (0, 0), None, "paths"),
        ("x y^3/(x^2 + y^6)", (0, 0), None, "paths"),
        ("(x y - y)/((x - 1)^2 + y^2)", (1, 0), None, "paths"),
        ("(x^3 + y^3)/(x - y)", (0, 0), None, "paths"),
        ("(x y + y z)/(x^2 + y^2 + z^2)", (0, 0, 0), None, "paths"),
        ("sin(1/(x^2 + y^2))", (0, 0), None, "paths"),
    ],
)
def test_limits_in_several_variables(function, at, expected, method):
    found = symopt.Function(function).limit(at)
    assert is_value(found.value, expected)
    assert method in rules(found)


def test_a_limit_is_taken_within_the_stated_domain():
    assert symopt.Function("1/x", domain="x > 0").limit(0).value.is_infinite


@pytest.mark.parametrize(("function", "value"), [("x/(x + a)", 1), ("a |x|/x", 0), ("a/x^2", 0)])
def test_a_limit_that_depends_on_a_parameter_goes_by_cases(function, value):
    assert f"if a = 0, the limit is {value}." in repr(symopt.Function(function, variables="x").limit(0))


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        ("ln(x)", {"at": -1}, "not defined as"),
        ("sqrt(x)", {"at": 0, "side": "left"}, "not defined as"),
        ("ln(x + y)", {"at": (-3, 0)}, "not defined near"),
        ("x", {"at": "oo", "side": "left"}, "takes no side"),
        ("x", {"at": 0, "side": "up"}, "left"),
        ("x + y", {"at": (0, 0), "side": "left"}, "one variable"),
        ("x + y", {"at": ("oo", 0)}, "at: "),
    ],
)
def test_a_limit_that_cannot_be_asked(function, options, message):
    with pytest.raises(symopt.InputError, match=message):
        symopt.Function(function).limit(**options)


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("(x^2 - 1)/(x^2 - x)", "x = 0 (infinite) and x = 1 (removable)"),
        ("x/x", "x = 0 (removable)"),
        ("ln(x)", "There is no discontinuity."),
        ("1/ln(x)", "x = 1 (infinite)"),
        ("cos(1/x)", "x = 0 (oscillating)"),
        ("atan(1/(x - 2))", "x = 2 (jump)"),
        ("max(x, x^2)", "There is no discontinuity."),
        (JUMP, "x = 1 (jump)"),
        (MOVED, "x = 0 (removable)"),
        (r"\begin{cases} e^x & x < 0 \\ 1 + x & x \ge 0 \end{cases}", "There is no discontinuity."),
        ("x/sin(x)", "x = pi*k for every integer k"),
        ("1/(1 + sin(x))", "x = 3*pi/2 + 2*pi*k for every integer k"),
    ],
)
def test_discontinuities(function, expected):
    assert repr(symopt.Function(function).discontinuities()) == expected


@pytest.mark.parametrize(
    ("function", "vertical", "horizontal", "slant"),
    [
        ("(x^2 - 4)/(x^2 - 3x + 2)", "x = 1", "y = 1", None),
        ("x^3/(x^2 - 2)", "x = -sqrt(2) and x = sqrt(2)", None, "y = x"),
        ("x^3/(x - 1)", "x = 1", None, None),
        ("x/sqrt(x^2 - 1)", "x = -1 and x = 1", "y = 1 and y = -1", None),
        ("2e^x/(e^x - 5)", "x = ln(5)", "y = 2 and y = 0", None),
        ("x e^(1/x)", "x = 0", None, "y = x + 1"),
        ("ln(x)/x", "x = 0", "y = 0", None),
        ("x + ln(x)", "x = 0", None, None),
        ("ln(1 + e^x)", None, "y = 0", "y = x"),
        ("x - 2atan(x)", None, None, "y = x - pi and y = x + pi"),
        ("x + sqrt(x)", None, None, None),
        ("tan(x)/x", "x = pi/2 + pi*k for every integer k", None, None),
        ("x + sin(x)", None, None, None),
        ("sin(x)/x", None, "y = 0", None),
        ("sin(1/x)/x", None, "y = 0", None),
        ("sqrt(1 - x^2)", None, None, None),
        ("(x^3 - 3x^2)^(1/3)", None, None, "y = x - 1"),
        ("tan(2x)", "x = pi/4 + pi*k/2 for every integer k", None, None),
        ("x + cot(x)", "x = pi*k for every integer k", None, None),
    ],
)
def test_asymptotes(function, vertical, horizontal, slant):
    f = symopt.Function(function)
    found = (f.vertical_asymptotes(), f.horizontal_asymptotes(), f.slant_asymptotes())
    for result, expected in zip(found, (vertical, horizontal, slant), strict=True):
        assert isinstance(result, Asymptotes)
        assert repr(result) == (expected or f"There is no {result.kind} asymptote.")


def test_a_zero_of_the_top_takes_one_pole_from_a_family():
    found = symopt.Function("x/sin(x)").vertical_asymptotes()
    assert [(each.first, each.last) for each in found.families] == [(-float("inf"), -1), (1, float("inf"))]


@pytest.mark.parametrize(
    ("function", "at", "expected"),
    [
        ("3x^2 - 5x + 1", None, "6x - 5"),
        ("(x + 1)/(x - 2)", None, "-3/(x - 2)^2"),
        ("1/sqrt(x)", None, "-1/(2x sqrt(x))"),
        ("x + sqrt(x)", None, "1 + 1/(2sqrt(x))"),
        ("sin(2x)", None, "2cos(2x)"),
        ("x e^x", None, "(x + 1) e^x"),
        ("ln(x)", None, "1/x"),
        ("x^(1/3)", None, None),
        ("x |x|", None, None),
        ("a x^2 + b", None, "2a x"),
        ("7", None, "0"),
        ("x^3", 2, "12"),
        ("sqrt(x)", 4, "1/4"),
        ("cos(x)", "pi/3", "-sqrt(3)/2"),
        ("x |x|", 0, "0"),
        (r"\begin{cases} x^2 \sin(1/x) & x \ne 0 \\ 0 & x = 0 \end{cases}", 0, "0"),
    ],
)
def test_the_derivative_by_its_definition(function, at, expected):
    found = symopt.Function(function, variables="x").derivative(at=at, method="definition")
    assert expected is None or is_value(found.expr, expected)
    assert "definition" in rules(found)
    assert not rules(found) & {"lhopital", "series", "algorithm"}
