"""Keys where two features meet: a kink and a wave, a half-line and a period, a parameter and a division."""

import json

import pytest
import sympy as sp

from symopt.course.sheets.sheet import from_source
from symopt.notation.prose import plain

OO, PI = sp.oo, sp.pi


def solved(function, ask, domain=(), assume=(), **options):
    variables = ["x", "y"] if "y" in function + "".join(domain) else ["x"]
    posed = {"function": function, "variables": variables, "domain": domain, "assume": assume}
    (exercise,) = from_source(json.dumps({"exercise": [{**posed, "parts": [{"ask": ask, **options}]}]})).exercises
    (part,) = exercise.parts.values()
    return part.result(exercise.subject(()))


@pytest.mark.parametrize(
    ("function", "domain", "curvature"),
    [
        ("x^2 + cos(x) - |x + 5|", [], "neither"),
        ("x^2 + 2cos(x) - |x + 5|", [], "neither"),
        ("x^2 + 2cos(x) + |x + 5|", [], "convex"),
        ("-x^2 + cos(x) + max(x, 30)", [], "neither"),
        ("x^2 + cos(x) - sqrt(x^2 - 40x + 400)", [], "neither"),
        ("x^2 + cos(x) - |x + 50|", ["x <= 0"], "neither"),
        ("x^2 + cos(x) - |x + 50|", ["x >= 0"], "convex"),
        ("x^2 + |sin(x)|", [], "convex"),
        ("|x - 20| - 2sqrt(x^2 - 40x + 400) + y^2", [], "neither"),
        ("2sqrt(x^2 - 40x + 400) - |x - 20| - y^2", [], "neither"),
        ("max(x, 30) - sqrt(x^2 - 60x + 900) + y^2", [], "neither"),
        ("|x + y - 50| - 2sqrt((x + y)^2 - 100(x + y) + 2500) + y^2", [], "neither"),
        ("sqrt(x^2 - 40x + 400) - sqrt(4x^2 - 160x + 1600) + y^2", [], "neither"),
        ("|x| + sqrt(x^2 + y^2)", [], "convex"),
    ],
)
def test_no_kink_is_lost(function, domain, curvature):
    assert solved(function, "convexity", domain).curvature == curvature


@pytest.mark.parametrize(
    ("function", "domain", "ends"),
    [
        ("x^2 + sin(x) - |x - 20|", [], [(-OO, 20), (20, OO)]),
        ("x^2 + cos(x) - |x|", [], [(-OO, 0), (0, OO)]),
        ("x^2 + cos(x) + min(x, -40)", [], [(-OO, -40), (-40, OO)]),
        ("3x^2/4 + cos(x) + sin(x) - |x - 9|", [], [(-OO, 9), (9, OO)]),  # 3/2 is more than sqrt(2)
        ("x^2 + cos(x)", ["x >= 100"], [(100, OO)]),
        ("-x^2 + cos(x)", ["x >= 100"], []),
        ("-x^2 + sin(2x)/4", ["x <= -100"], []),
        ("cos(x)", [], [(PI / 2, 3 * PI / 2)]),
    ],
)
def test_intervals_of_convexity_with_a_wave(function, domain, ends):
    assert [(each.low, each.high) for each in solved(function, "convex-on", domain).intervals] == ends


@pytest.mark.parametrize(("function", "domain"), [("sin(2 pi x)", "x >= 2"), ("cos(x)", "x <= -7")])
def test_a_wave_is_not_convex_on_a_far_half_line(function, domain):
    assert "intervals that repeat" in plain(solved(function, "convex-on", [domain]).reason)


@pytest.mark.parametrize(
    ("function", "ask", "domain"),
    [
        ("x sin(x)/|sin(x)|", "max", ["x >= 0"]),
        ("x sin(x)/|sin(x)|", "min", ["x >= 0"]),
        ("x cos(x)/|cos(x)|", "min", ["x <= 3"]),
        ("x (1 - sin(x)/|sin(x)|)", "max", []),
    ],
)
def test_each_piece_of_a_period_has_its_own_drift(function, ask, domain):
    assert solved(function, ask, domain).outcome == "unbounded"


def test_the_first_period_is_best_only_if_every_piece_drifts_away():
    assert solved("x (2 + sin(x)/|sin(x)|)", "min", ["x >= 1"]).value == 3  # 3x up to pi, and at least x after it
    assert "some of its pieces" in plain(solved("x (1 + sin(x)/|sin(x)|)", "argmin", ["x >= 1"]).reason)


# The key changes at one value that the first assumption allows. The second one leaves that value out.
SPLITS = [
    ("y", "max", ["a x + y <= 1", "y >= 0"], {}, "a >= 0", "a > 0", "unbounded above"),
    ("y", "min", ["y = a x"], {}, "a <= 1", "a != 0", "unbounded below"),
    ("y", "min", ["y = (a - 2) x"], {}, "a > 0", "a > 2", "unbounded below"),
    ("y", "max", ["y^2 <= a x"], {}, "a >= 0", "a > 0", "unbounded above"),
    ("sqrt(x^2 + 1) - sqrt(x^2 + a)", "stationary", [], {}, "a > 0", "a > 1", "x = 0"),
    ("sqrt(x^2 + a^2) - x", "stationary", ["x > 0"], {}, "a >= 0", "a > 0", "no stationary point"),
    ("sqrt(x^2 + a^2) - x + y^2", "stationary", ["x > 0"], {}, "a >= 0", "a > 0", "no stationary point"),
    ("a (x^2 + y^2)", "invariance", [], {"other": "x^2 + y^2 + 1"}, "a >= 0", "a > 0", "Yes"),
    ("(a - 1)^2 x^2", "invariance", [], {"other": "3x^2"}, "a > 0", "a > 1", "Yes"),
    ("-a x^4", "convex-on", [], {}, "a >= 0", "a > 0", "no interval"),
    ("-a (x - 1)^4", "convex-on", ["x > 0"], {}, "a >= 0", "a > 0", "no interval"),
]


@pytest.mark.parametrize("row", SPLITS)
def test_a_key_holds_for_every_value_of_a_parameter(row):
    function, ask, domain, options, wide, narrow, answer = row
    split = solved(function, ask, domain, [wide], **options)
    assert ("assume, for example" if ask == "invariance" else "By cases") in plain(split.answer)
    assert answer in plain(solved(function, ask, domain, [narrow], **options).answer)


def test_a_parameter_that_may_be_zero_need_not_split_the_key():
    assert solved("-a x^4 - x^2", "convex-on", assume=["a >= 0"]).intervals == ()
    budget = ["a x + y <= 1", "x > 0", "y > 0"]
    assert solved("x^(1/2) y^(1/2)", "convexity", budget, ["a >= 0"]).curvature == "concave"


def test_the_part_that_a_proof_keeps_is_not_called_the_domain():
    texts = [plain(each.text) for each in solved("sin(x)/x", "min").steps]
    assert [text for text in texts if "is defined on" in text] == ["c is defined on (-oo, 0) U (0, oo)."]
    assert not any("inside the domain" in text for text in texts)


@pytest.mark.parametrize(("domain", "low"), [([], -OO), (["x > 1"], 1)])
def test_optimizers_that_fill_a_period_fill_the_domain(domain, low):
    (family,) = solved("max(2cos(x), 2)", "argmin", domain).families  # it is 2 everywhere
    assert (family.interval.low, family.interval.high) == (low, OO)


def test_a_value_that_leaves_the_formula_undefined_everywhere_is_not_allowed():
    x, a = sp.symbols("x a", real=True)
    assert sp.expand(solved("a^x", "taylor", about=0, degree=1).expr - 1 - x * sp.log(a)) == 0
    (interval,) = solved("1/(a x)", "convex-on", ["x > 0"], ["a >= 0"]).intervals
    assert (interval.low, interval.high) == (0, OO)


def test_a_slope_that_is_infinite_beside_a_kink_raises_no_false_alarm():
    assert solved("sqrt(relu(x - y))", "gradient").expr.subs(
        {sp.Symbol(n, real=True): v for n, v in [("x", 5), ("y", 1)]}
    )[0] == sp.Rational(1, 4)
