"""Textbook problems, with answers worked out independently."""

import mpmath
import pytest
import sympy as sp
from sympy import E, Rational, oo, pi, sqrt

from symopt import Function, InputError

MIN, MAX, SADDLE = "local minimum", "local maximum", "saddle"
CASES = r"\begin{cases} x^2 & x < 1 \\ 3 - x & x \ge 1 \end{cases}"


def close(found, expected):
    return [[float(c) for c in point] for point in found] == [
        pytest.approx([float(c) for c in (point if isinstance(point, tuple) else (point,))], abs=1e-9)
        for point in expected
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("w^4", {0: MIN}),
        ("w^5 - 5w^3", {-sqrt(3): MAX, 0: SADDLE, sqrt(3): MIN}),
        ("x^4/4 - 3x^2/2 - x", {2 * sp.cos(7 * pi / 9): MIN, 2 * sp.cos(5 * pi / 9): MAX, 2 * sp.cos(pi / 9): MIN}),
        ("x^(2/3)(x - 5)", {2: MIN}),
        ("ln(x)/x", {E: MAX}),
        ("x|x|", {0: SADDLE}),
        ("|x|", {}),
        ("x/x + x^2", {}),
        ("e^x - x - x^2/2", {0: SADDLE}),
        ("x^2 + e^x", {-sp.LambertW(Rational(1, 2)): MIN}),
        ("sqrt(x^2 (x - 1))", {}),
        (CASES, {0: MIN}),
        ("x^3 + y^3 - 3xy", {(0, 0): SADDLE, (1, 1): MIN}),
        ("x^3 - 3xy^2", {(0, 0): SADDLE}),
        ("(y - x^2)(y - 2x^2)", {(0, 0): SADDLE}),
        ("x^2 + y^4 - y^5", {(0, 0): MIN, (0, Rational(4, 5)): SADDLE}),
        ("x e^(-x^2-y^2)", {(-1 / sqrt(2), 0): MIN, (1 / sqrt(2), 0): MAX}),
        ("1 - (x^2+y^2)^(1/3)", {}),
        ("(x^2+y^2)^(2/3) - x", {(Rational(27, 64), 0): MIN}),
        ("sqrt(x^4+y^4)", {(0, 0): MIN}),
    ],
)
def test_stationary_points(text, expected):
    found = Function(text).classify()
    assert close(found.points, expected) and list(found.kinds) == list(expected.values()) and not found.families


def test_a_degenerate_saddle_with_level_lines_through_it():
    assert Function("sin x + sin y + sin(x + y)").classify(at=["pi", "pi"]).kinds == (SADDLE,)


def test_convexity_with_parameters_in_the_domain():
    found = Function("f(x, y) = a ln x + ln y", domain="p x + y <= m", assume="a, p, m > 0").convexity()
    assert found.curvature == "concave"


def test_all_nine_points_of_himmelblau():
    found = Function("(x^2+y-11)^2 + (x+y^2-7)^2").classify()
    assert sorted(found.kinds) == [MAX] + [MIN] * 4 + [SADDLE] * 4 and (3, 2) in found.points


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (
            "sin x",
            "x = pi/2 + 2*pi*k for every integer k: local maximum; x = 3*pi/2 + 2*pi*k for every integer k: "
            "local minimum",
        ),
        ("x + sin x", "x = pi + 2*pi*k for every integer k: saddle"),
        (
            "sin(e^x)",
            "x = ln(2*pi*k + pi/2) for every integer k ≥ 0: local maximum; "
            "x = ln(2*pi*k - pi/2) for every integer k ≥ 1: local minimum",
        ),
        ("max(0, 1-x)^2", "x ∈ [1, oo): local minimum"),
        ("(x^2+y^2) e^(-x^2-y^2)", "(x, y) = (0, 0): local minimum; every point with x^2 + y^2 = 1: local maximum"),
    ],
)
def test_families(text, answer):
    assert str(Function(text).classify()) == answer


@pytest.mark.parametrize(
    ("text", "domain", "outcome", "value", "points"),
    [
        ("(w-2)^2 + (w-3)^2", ["w in {1, 2, ..., 1000}"], "attained", 1, [2, 3]),
        ("(w-500000.4)^2", ["w in {0, 2, ..., 1000000000}"], "attained", 0.16, [500000]),
        ("(x-1.2)^2 + |y|", ["x in {1, 2, ..., 40}", "y in {-1, 3}"], "attained", 1.04, [(1, -1)]),
        ("w^3 - 3w", ["-2 <= w <= 2"], "attained", -2, [-2, 1]),
        ("w^3 - 3w", ["-3 < w <= 2"], "not attained", -18, []),
        ("max(x^2, 2-x)", ["0 <= x <= 3"], "attained", 1, [1]),
        ("x ln x", [], "attained", -1 / E, [1 / E]),
        ("x^2", ["|x| >= 2"], "attained", 4, [-2, 2]),
        ("sqrt(x^2+1) - x", [], "not attained", 0, []),
        ("x sin x", [], "unbounded", -oo, []),
        ("sin(x)/x", [], "attained", -0.217233628211222, [-4.493409457909064, 4.493409457909064]),
        ("e^(-x) sin x", ["x >= 0"], "attained", -sp.exp(-5 * pi / 4) / sqrt(2), [5 * pi / 4]),
        ("sqrt(x^2 (x - 1))", [], "attained", 0, [0, 1]),
        (CASES, ["x <= 2"], "attained", 0, [0]),
        ("ln x", ["x <= 0"], "infeasible", oo, []),
        ("x^2 + y^2(1+x)^3", [], "unbounded", -oo, []),
        ("(xy-1)^2 + x^2", [], "not attained", 0, []),
        ("xy + 2/x + 4/y", ["x > 0", "y > 0"], "attained", 6, [(1, 2)]),
        ("x + 2y", ["x^2 + y^2 <= 5"], "attained", -5, [(-1, -2)]),
        ("x", ["y^2 = x^3"], "attained", 0, [(0, 0)]),
        ("-xy", ["x + y = 1", "2x + 2y = 2"], "attained", -0.25, [(0.5, 0.5)]),
        ("(x^2+y^2)^(2/3) - x", [], "attained", Rational(-27, 256), [(Rational(27, 64), 0)]),
        ("x^2 + ln|y|", [], "unbounded", -oo, []),
        ("-min(ln x, ln y)", ["x <= 3", "y <= 3"], "attained", -sp.log(3), [(3, 3)]),
        ("2 ln s + ((m-1)^2 + (m-3)^2)/(2s^2)", [], "attained", 1, [(2, 1)]),
        ("x^2 + sin(x^2)", [], "attained", 0, [0]),
        ("tan x + y^2", [], "unbounded", -oo, []),
        ("x + y", ["e^x + e^y = 2"], "unbounded", -oo, []),
        ("x^2 + y^2", ["x^2 + y^2 <= 1", "x + y >= 2"], "infeasible", oo, []),
    ],
)
def test_minimum(text, domain, outcome, value, points):
    found = Function(text, domain=domain).minimize()
    assert (
        found.outcome == outcome and float(found.value) == pytest.approx(float(value)) and close(found.points, points)
    )


@pytest.mark.parametrize(
    ("text", "domain", "least"),
    [
        ("sin(x^2)", [], -1),
        ("cos(x^3)", [], -1),
        ("cos(sqrt(x))", [], -1),
        ("sin(1/x^2)", [], -1),
        ("2 + sin(log(x))", [], 1),
        ("sin(x + y)", ["0 <= x <= pi", "0 <= y <= pi"], -1),
        ("cos(x^2 + y^2)", ["x^2 + y^2 <= 4"], -1),
        ("-sin(2*x + 2*y) - 2*cos(x + y)", ["0 <= x <= 1", "0 <= y <= 1"], -3 * sqrt(3) / 2),
    ],
)
def test_families_of_minimizers_have_the_least_value(text, domain, least):
    found, formula = Function(text, domain=domain).minimize(), sp.sympify(text)
    samples = [sample for family in found.families for sample in family.samples]
    assert found.value == least and len(samples) >= 2
    for sample in samples:
        assert float(formula.subs(dict(zip(sp.symbols("x y"), sample, strict=False)))) == pytest.approx(float(least))


def test_a_family_starts_at_its_first_member():
    firsts = sorted(float(family.samples[0][0]) for family in Function("sin(x^2)").minimize().families)
    assert firsts == pytest.approx([-float(sqrt(3 * pi / 2)), float(sqrt(3 * pi / 2))])


@pytest.mark.parametrize(
    ("text", "assume", "value", "curvature"),
    [
        ("a sin(bx + m)", ["a > 0", "b > 0"], "a", "neither"),
        ("a cos x + b sin x", ["a > 0", "b > 0"], "sqrt(a^2 + b^2)", None),
        ("e^(-(x-m)^2/(2b^2))", ["b > 0"], "1", "neither"),
        ("x sqrt(a^2 - x^2)", ["a > 0"], "a^2/2", "neither"),
    ],
)
def test_maxima_with_parameters(text, assume, value, curvature):
    function = Function(text, variables=["x"], assume=assume)
    assert function.maximize().value == sp.sympify(value, {n: sp.Symbol(n, real=True) for n in "ab"})
    assert curvature is None or function.convexity().curvature == curvature


# Textbook formulas, compared at one value of the parameters.
@pytest.mark.parametrize(
    ("text", "domain", "assume", "minimizer"),
    [
        ("f(x) = sqrt(a^2+x^2) + sqrt(b^2+(d-x)^2)", [], "a, b, d > 0", "a*d/(a+b),"),
        ("f(x) = a/sin(x) + b/cos(x)", ["0 < x < pi/2"], "a, b > 0", "atan((a/b)**(1/3)),"),
        ("f(x) = d x - b x^a", ["x > 0"], ["0 < a < 1", "b, d > 0"], "(a*b/d)**(1/(1-a)),"),
        ("f(x, y) = -x^a y^b", ["2x + 3y = 12", "x, y > 0"], "a, b > 0", "6*a/(a+b), 4*b/(a+b)"),
        ("f(x, y) = -x - a ln y", ["x + b y = d", "x >= 0"], ["a, b > 0", "d > a"], "d-a, a/b"),
        ("f(m, v) = b ln(v) + (d + b(m-a)^2)/v", [], "b, d > 0", "a, d/b"),
        ("f(x, y) = pi x sqrt(x^2+y^2)", ["pi x^2 y = 81", "x, y > 0"], [], "(3**8/(2*pi**2))**(1/6), (162/pi)**(1/3)"),
        (
            "f(x, y, z) = -xyz",
            ["x^2/a^2 + y^2/b^2 + z^2/d^2 = 1", "x, y, z >= 0"],
            "a, b, d > 0",
            "a/sqrt(3), b/sqrt(3), d/sqrt(3)",
        ),
    ],
)
def test_minimizers_of_word_problems(text, domain, assume, minimizer):
    values = {"a": Rational(2, 5), "b": 3, "d": 7}
    (point,) = Function(text, domain=domain, assume=assume).minimize().points
    found = [c.subs({x: values[x.name] for x in c.free_symbols}) for c in point]
    assert close([found], [sp.sympify(minimizer, values)])


def test_the_rayleigh_quotient_is_least_at_the_smallest_eigenvalue():
    found = Function("(2x^2 + 2xy + 3y^2)/(x^2 + y^2)").minimize()
    assert float(found.value) == pytest.approx(float(min(sp.Matrix([[2, 1], [1, 3]]).eigenvals())))


def test_mirror_images_without_a_closed_form_are_both_minimizers():
    x, y = mpmath.findroot(lambda x, y: (4 * x**3 - mpmath.sin(x + y), 2 * y - mpmath.sin(x + y)), (0.6, 0.4))
    found = Function("x^4 + y^2 + cos(x + y)").minimize()
    assert sorted([float(c) for c in point] for point in found.points) == [
        pytest.approx([float(sign * x), float(sign * y)]) for sign in (-1, 1)
    ]


def test_a_minimum_is_proved_inside_a_cube_where_not_all_stationary_points_can_be_listed():
    # On y = -x the function is 2u - 3 sin u with u = x^2, which is least where cos u = 2/3.
    found = Function("x^2 + y^2 + 3 sin(xy)").minimize()
    assert float(found.value) == pytest.approx(float(2 * mpmath.acos(2 / 3) - mpmath.sqrt(5)))
    assert len(found.points) == 2


def test_minimizers_on_different_axes_tie():
    x = float(mpmath.findroot(lambda x: 2 * x - 3 * mpmath.sin(x), 1.5))
    found = Function("x^2 + y^2 + 3 cos(x) cos(y)").minimize()
    assert [float(c) for point in sorted(found.points, key=lambda p: tuple(map(float, p))) for c in point] == (
        pytest.approx([-x, 0, 0, -x, 0, x, x, 0])
    )


def test_multipliers_are_shown():
    assert "λ = 1/2 at (3, 4)" in str(Function("3x + 4y", domain="x^2 + y^2 = 25").maximize().steps)


def test_the_decision_procedure_is_named_only_where_it_is_used():
    assert "z3" in str(Function("x^4 y^2 + x^2 y^4 - 3x^2 y^2 + 1").minimize().steps)
    assert "z3" not in str(Function("(1-x)^2 + 100(y-x^2)^2").minimize().steps)


def test_parameters():
    x, y, lam = sp.symbols("x y lambda", real=True)
    ridge = Function("(xw - y)^2 + lambda w^2", variables=["w"], assume="lambda > 0").classify()
    assert ridge.points == ((x * y / (x**2 + lam),),) and ridge.kinds == (MIN,)
    assert (
        str(Function("|w-a| + |w-b|", variables=["w"], assume="a < b").minimize())
        == "The minimum is b - a, at w ∈ [a, b]."
    )
    for unknown in (
        Function("a w^2", variables=["w"]).minimize(),
        Function("-a w^2", variables=["w"], assume="a >= 0").convex_on(),
    ):
        assert str(unknown).startswith("By cases: if a > 0")


@pytest.mark.parametrize(
    ("text", "domain", "curvature", "strict"),
    [
        ("x^4", [], "convex", True),
        ("|x|", [], "convex", False),
        ("x - sin x", ["0 <= x <= pi"], "convex", True),
        ("x^2 + 2cos x", [], "convex", True),
        ("x^4 - 1e-8 x^2", [], "neither", None),
        ("1/x^2", [], "neither", None),
        (CASES, [], "neither", None),
        ("ln(e^x)", [], "affine", None),
        ("(x + 2y)^2", [], "convex", False),
        ("x^2/y", ["y > 0"], "convex", None),
        ("ln(e^x + e^y + e^z)", [], "convex", None),
        ("sqrt(x^2 + y^2)", [], "convex", None),
        ("ln x + ln y", [], "concave", True),
        ("x^(4/3) + y^2", [], "convex", None),
        ("x^0.6 y^0.4", ["x >= 0", "y >= 0"], "concave", None),
        ("x^0.6 y^0.6", ["x >= 0", "y >= 0"], "neither", None),
        ("(xyz)^(1/3)", ["x, y, z > 0"], "concave", None),
        ("(xyz)^(1/3)", [], "neither", None),
        ("(x^3 + y^3)^(1/3)", ["x, y > 0"], "convex", None),
        ("(x^4 + 2y^4)^(1/4)", [], "convex", None),
        ("1/(1/x + 1/y)", ["x, y > 0"], "concave", None),
        ("sqrt(x^2 + y^2) - z", ["x^2 + y^2 <= z^2", "z >= 0"], "convex", None),
        ("xy", ["x + y = 1"], "concave", True),
        ("x^2 + y^2", ["x != 100"], "neither", None),
        ("x^2", ["sign(x) + y = 1"], "neither", None),
        ("x^2 + 0y", ["|x|/x + y = 1"], "neither", None),
        ("-sqrt(x^2 - 2xy + y^2)", [], "concave", None),
    ],
)
def test_convexity(text, domain, curvature, strict):
    found = Function(text, domain=domain).convexity()
    assert found.curvature == curvature and (strict is None or found.strict == strict)


@pytest.mark.parametrize(
    ("text", "intervals"),
    [
        ("x^4 - 6x^2", "(-oo, -1] and on [1, oo)"),
        ("1/x", "(0, oo)"),
        ("x^2 - |x|", "(-oo, 0] and on [0, oo)"),
        ("x^4", "(-oo, oo)"),
    ],
)
def test_convex_on(text, intervals):
    assert str(Function(text).convex_on()) == f"c is convex on {intervals}."


@pytest.mark.parametrize(
    ("other", "same"),
    [
        ("k c - 3", True),
        ("e^c", True),
        ("|w - 2|", True),
        ("-c", False),
        ("c(w + 1)", False),
        ("(c - 1)^2", False),
        ("ln c", False),
    ],
)
def test_invariance(other, same):
    assert Function("(w-2)^2", assume="k > 0").invariance(other).same is same


def test_taylor_keeps_rising_powers_and_bounds_its_error():
    found = Function("sqrt(x)").taylor(about=9, degree=2, on=[8, 10])
    assert str(found).startswith("T_2(x) = 3 + (x - 9)/6 - (x - 9)^2/216")
    assert found.bound == Rational(3, 8) * 8 ** Rational(-5, 2) / 6
    assert str(Function("e^x cos y").taylor([0, 0], 2)) == "T_2(x, y) = 1 + x + x^2/2 - y^2/2"
    assert Function("|x|^3").taylor(0, 2).expr == 0


@pytest.mark.parametrize(
    "ask",
    [
        lambda: Function("|x|^3").taylor(0, 3),
        lambda: Function("sqrt(x)").taylor(0, 1),
        lambda: Function("ln x").taylor(-1, 1),
        lambda: Function("1/x").taylor(1, 1, on=[-1, 2]),
        lambda: Function("(x^3+y^3)^(1/3)").taylor([0, 0], 1),
        lambda: Function("sqrt(|xy|)").classify(at=[0, 0]),
        lambda: Function("x^2", domain="x >= 1").derivative(at=0),
        lambda: Function("x^3 - x").second_derivative_test(),
    ],
)
def test_a_question_without_an_answer_is_refused(ask):
    with pytest.raises(InputError):
        ask()


def test_a_result_is_neither_true_nor_false():
    with pytest.raises(TypeError):
        bool(Function("x^2").convexity())


def test_a_sympy_expression_keeps_its_assumptions():
    x = sp.Symbol("x", positive=True)
    assert Function(x + 4 / x).minimize().points == ((2,),)
