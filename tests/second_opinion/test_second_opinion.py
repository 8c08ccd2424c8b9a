"""The second opinion refutes false claims by itself, lets true ones pass, and cannot be skipped."""

import json
from dataclasses import replace

import pytest
import sympy as sp

import symopt
from symopt.asks.base import Ask, known_asks
from symopt.asks.scalar import claims
from symopt.calculus.optima import optimum
from symopt.course.sheets.sheet import from_source
from symopt.grading.answers import Places, Progression, Range
from symopt.notation.names import vocabulary
from symopt.notation.reader import read
from symopt.second_opinion.claims import refutation
from symopt.second_opinion.curvature import ConvexOn, Curved, NotCurved, NotStrictly
from symopt.second_opinion.derivatives import Approximation, Derivatives
from symopt.second_opinion.descent import StableSteps, Step
from symopt.second_opinion.optima import EmptyDomain, Infimum, SameMinimizers
from symopt.second_opinion.posed import settings
from symopt.second_opinion.programs import Tangents
from symopt.second_opinion.shape import (
    CriticalPoints,
    DefinedOn,
    InflectionPoints,
    LocalMinima,
    MonotoneOn,
    Symmetric,
    TakesValues,
    Zeros,
)
from symopt.second_opinion.stationary import NoOtherStationaryPoint, PointKind, StationaryPoint


def tree(text):
    return read(str(text), vocabulary(author=True))


def point(*coordinates):
    return tuple(map(tree, coordinates))


def at(*points):
    return Places(tuple(point(*each) if isinstance(each, tuple) else point(each) for each in points))


def on(*intervals):
    return Places(ranges=tuple(Range(tree(low), tree(high), False, False) for low, high in intervals))


def every(text):
    return Places(progressions=(Progression(point(text), ("k",)),))


def locus(*conditions):
    return Places(loci=(tuple(map(tree, conditions)),))


def on_parabola(formula):
    return rf"\begin{{cases}} {formula} & y = x^2 + pi x \\ x^2 + y^2 & y != x^2 + pi x \end{{cases}}"


def slope(text, by="x"):
    return ((tuple(by), tree(text)),)


# A function and its conditions, a kind of claim, and the arguments of a true claim and of a false one.
ORIGIN, SADDLE = point(0, 0), PointKind.SADDLE
CLAIMS = [
    ("x^4 + y^4", [], StationaryPoint, None, (ORIGIN, SADDLE)),
    ("x^2 y^2", [], StationaryPoint, None, (ORIGIN, SADDLE, False, (point("10^-9", 0),))),
    ("(y - 7x)^2 - x^2/10^9", [], StationaryPoint, (ORIGIN, SADDLE), None),
    ("(y - 7x^2)^2 - x^6", [], StationaryPoint, (ORIGIN, SADDLE, False, (point("10^-9", "7/10^18"),)), None),
    ("(y - 7x^2)^2 + x^6", [], StationaryPoint, None, (ORIGIN, SADDLE, False, (point("10^-9", "7/10^18"),))),
    ("(x + y)^2", ["x >= 9"], NotStrictly, ((ORIGIN, point(1, -1)),), ((ORIGIN, point(1, 1)),)),
    ("(x + y)^2", ["x = y"], NotStrictly, None, ((ORIGIN, point(1, -1)),)),
    ("|x^2 + y^2 - 2.1| + x^2 + y^2", [], NotCurved, (-1,), (1,)),
    ("x^2 + y^2", ["(x^2 - 2)^2 >= 0"], NotCurved, None, (1,)),
    ("x^2 + y^2", ["x^2 != 2"], NotCurved, (1,), None),
    ("(y - x)^2", ["x < 9"], Infimum, (1, tree(0), locus("y = x", "x < 9")), (1, tree(0), locus("y = x"))),
    ("y^2/(x - 7)^2", [], Infimum, (1, tree(0), locus("y = 0", "x != 7")), (1, tree(0), locus("y = 0"))),
    ("sqrt(3 - x^2 - y^2)", [], Infimum, (1, tree(0), locus("x^2 + y^2 = 3")), None),
    ("(y - e^(-x^2))^2", ["y > 0"], Infimum, (1, tree(0), locus("y = e^(-x^2)")), None),
    ("cos(x)", ["x < 40"], NoOtherStationaryPoint, None, (every("pi k"),)),
    (on_parabola("|x|"), [], StationaryPoint, None, (ORIGIN,)),
    (on_parabola("-x^2"), [], StationaryPoint, (ORIGIN, SADDLE), (ORIGIN, PointKind.MINIMUM)),
    (on_parabola("x^2 (1 - 2e^(-(x - sqrt(2))^2))"), [], Infimum, None, (1, tree(0), at((0, 0)))),
    ("x^4 - 2x^2 + x/10^6", [], Infimum, None, (1, tree("-1 + 10^-6"), at(1))),
    ("(x^2 - 2)^2", [], Infimum, (1, tree(0), at("sqrt(2)", "-sqrt(2)")), (1, tree(0), at("sqrt(2)"))),
    ("cos(x)", ["0 <= x <= 10"], Infimum, (1, tree(-1), at("pi", "3pi")), (1, tree(-1), at("pi"))),
    ("|x - 700| - |x|", [], Infimum, (1, tree(-700), on((700, "oo")) | at(700)), (1, tree(-700), at(700))),
    ("max(x, 0)^2", [], Infimum, (1, tree(0), on(("-oo", 0)) | at(0)), (1, tree(0), on(("-oo", 0)))),
    ("x", ["sqrt(x) >= 2 or x <= -1"], Infimum, (1, tree("-oo")), (1, tree(4), at(4))),
    ("max(x, 0)^2", [], NoOtherStationaryPoint, (on(("-oo", 0)) | at(0),), (on(("-oo", 0)),)),
    ("max(x, 0)", [], NoOtherStationaryPoint, (on(("-oo", 0)),), None),
    ("f(x) = max(|x|^a, 1/x)", ["a > 1"], Infimum, (1, tree(0)), None),
    ("x", ["(x - 11)^2 (x - 12) >= 0"], NotCurved, (1,), None),
    ("(x - 11)^2", ["(x - 11)^2 > 0"], NotCurved, (1,), None),
    ("sqrt(max(x, 0))", [], Derivatives, None, (slope("(1 + sign(x))/(4 sqrt(max(x, 0)))"),)),
    ("x y", ["x^2 + y^2 = 2"], Infimum, (-1, tree(1), at((1, 1), (-1, -1))), (-1, tree(-1), at((1, -1), (-1, 1)))),
    ("x + z", ["x + y = 1", "y^2 + z^2 = 2"], Infimum, (1, tree(-1), at((0, 1, -1))), (1, tree(1), at((0, 1, 1)))),
    ("x + y", ["ln(x) <= 1", "ln(y) <= 1"], Infimum, (1, tree(0)), (1, tree("2e"), at(("e", "e")))),
    ("(x - 41.6)^2", ["x in {1, 2, ..., 99}"], Infimum, (1, tree(0.16), at(42)), (1, tree(0.36), at(41))),
    ("1/(1 + x^2)", ["0 < x <= 6"], Infimum, (-1, tree(1)), (-1, tree(1), at(0))),
    ("(x - sqrt(2))^2 + y^2", ["sign(x) >= 1"], Infimum, (1, tree(0), at(("sqrt(2)", 0))), (1, tree(0))),
    ("x^2", ["x != 0"], Infimum, (1, tree(0)), (1, tree(0), at(0))),
    ("(x - 3)^2", ["x in {1, 2, 7}"], Infimum, (1, tree(1), at(2)), (1, tree(4), at(1))),
    ("e^x", [], Infimum, (1, tree(0)), (1, tree(-1))),
    ("f(x) = a x", ["a > 0"], Infimum, (1, tree("-oo")), None),
    ("f(x) = a x", ["a >= 0"], Infimum, None, (1, tree("-oo"))),
    ("f(x) = (a - b) x", ["a >= b"], Infimum, None, (1, tree("-oo"))),
    ("ln(ln(x))", [], Infimum, (-1, tree("oo")), (-1, tree(2))),
    ("x", ["x^2 + y^2 <= 1", "x + y >= 1.41"], EmptyDomain, None, ()),
    ("x", ["x^2 + y^2 <= 1", "x + y >= 1.42"], EmptyDomain, (), None),
    ("x^3 - 6x", [], NoOtherStationaryPoint, (at("sqrt(2)", "-sqrt(2)"),), (at("sqrt(2)"),)),
    ("x^4 - 4x^3", [], NoOtherStationaryPoint, (at(0, 3),), (at(3),)),
    ("sin(x)", [], NoOtherStationaryPoint, (every("pi/2 + pi k"),), (every("pi/2 + 2 pi k"),)),
    ("x^3 - 3xy + y^3", [], NoOtherStationaryPoint, (at((0, 0), (1, 1)),), (at((0, 0)),)),
    ("x y - sign(x) y", [], NoOtherStationaryPoint, (at((1, 0), (-1, 0)),), (at((1, 0)),)),
    ("(x - 1)^2 + y^2", ["sqrt(x^2) = x"], NoOtherStationaryPoint, (at((1, 0)),), (at(),)),
    ("x^2 + y^2", ["x = y"], NoOtherStationaryPoint, (at(),), None),
    ("x^2 + y^2", ["x y = y", "y > 0"], Infimum, (1, tree(1)), (1, tree(2))),
    ("f(x, y) = sqrt(x) + y^2", ["x = a"], Infimum, None, (1, tree("sqrt(a)"), at(("a", 0)))),
    ("y^2", ["x^2 + y^2 <= 3"], SameMinimizers, (tree("3y^2 + 1"),), None),
    ("|x| + (x-3)^2", [], StationaryPoint, (point("5/2"), "minimum"), (point(0),)),
    ("x^2", ["x >= 0"], StationaryPoint, None, (point(0),)),
    ("x^5", [], StationaryPoint, (point(0), "saddle"), (point(0), "minimum")),
    ("x^6", [], StationaryPoint, (point(0), "minimum"), (point(0), "saddle")),
    ("(y - x^2)(y - 2x^2)", [], StationaryPoint, (point(0, 0), "saddle"), (point(0, 0), "minimum")),
    ("x^4", [], StationaryPoint, (point(0), "inconclusive", True), (point(0), "minimum", True)),
    ("x^2 - |x - 40|/100", [], Curved, None, (1,)),
    ("max(x, 0)^2", [], Curved, (1,), (1, True)),
    ("1/x^2", [], Curved, None, (1,)),
    ("x + y^2", ["x^y <= 1", "y = -1"], NotCurved, None, (1,)),
    ("1/x^2", [], NotCurved, (1,), None),
    ("x^2 + y^2", ["y/x = 2"], NotCurved, (1,), None),
    ("e^(x + y)", [], NotCurved, (-1,), (1,)),
    ("x^4 - 6x^2", [], ConvexOn, (on(("-oo", -1), (1, "oo")),), (on((1, "oo")),)),
    ("-ln(x)", [], ConvexOn, (on((0, "oo")),), (on((-1, "oo")),)),
    ("x^2 - |x|", [], ConvexOn, (on(("-oo", 0), (0, "oo")),), (on(("-oo", "oo")),)),
    ("x^3", [], ConvexOn, (on(("-oo", 0)), -1), (on((0, "oo")), -1)),
    ("ln(x)/(x - 2)", [], DefinedOn, (on((0, 2), (2, "oo")),), (on((0, "oo")),)),
    ("sqrt(x)", [], DefinedOn, None, (on((0, "oo")),)),
    ("ln(x^2 - 1)", [], DefinedOn, (on(("-oo", -1), (1, "oo")),), (on((1, "oo")),)),
    ("e^x", [], TakesValues, (on((0, "oo")),), (on((-1, "oo")),)),
    ("atan(x)", [], TakesValues, (on(("-pi/2", "pi/2")),), (on((-1, 1)),)),
    ("x^2", [], TakesValues, None, (on((0, "oo")),)),
    ("1/x", [], MonotoneOn, (on(("-oo", 0), (0, "oo")), -1), (on(("-oo", "oo")), -1)),
    ("x^3 - 3x", [], MonotoneOn, (on(("-oo", -1), (1, "oo")), 1), (on((1, "oo")), 1)),
    ("x^2", [], MonotoneOn, (on((0, "oo")), 1), (on((-1, "oo")), 1)),
    ("|x^2 - 4|", [], CriticalPoints, (at(-2, 0, 2),), (at(0, 2),)),
    ("x |x| + x", [], CriticalPoints, (at(),), (at(0),)),
    ("sqrt(x^2 + y^2)", [], CriticalPoints, (at((0, 0)),), (at(),)),
    ("x^4 - 4x^2", [], LocalMinima, (at("sqrt(2)", "-sqrt(2)"),), (at("sqrt(2)"),)),
    ("x^4 - 4x^3", [], LocalMinima, (at(3),), (at(0, 3),)),
    ("-|x - 1|^(1/2)", [], LocalMinima, (at(1), (), -1), (at(), (), -1)),
    ("3x^5 - 5x^4", [], InflectionPoints, (at(1),), (at(0, 1),)),
    ("e^(-x^2)", [], InflectionPoints, (at("1/sqrt(2)", "-1/sqrt(2)"),), (at("1/sqrt(2)"),)),
    ("1/x", [], InflectionPoints, (at(),), (at(0),)),
    ("x^2 - 2", [], Zeros, (at("sqrt(2)", "-sqrt(2)"),), (at("sqrt(2)"),)),
    ("x^3 + x", [], Symmetric, (-1,), (1,)),
    ("x^2", ["x > -1"], Symmetric, None, (1,)),
    ("x |x - 30|", [], Derivatives, (slope("|x-30| + x (x-30)/|x-30|"),), (slope("30 - 2x"),)),
    ("|x - 7|", [], Derivatives, (slope("(x - 7)/|x - 7|"),), (slope("sign(x - 7)"),)),
    ("x |x|", [], Derivatives, (slope("2|x|"),), (slope("2 sign(x)", "xx"),)),
    ("sqrt(4x^2 - 4x + 1)", [], Derivatives, (slope(0, "xx"), None, point("x != 1/2")), (slope(0, "xx"),)),
    ("|x|", [], Derivatives, None, (slope(0, "xx"), point(0))),
    ("x + acos(cos(x))", ["x >= 4"], Infimum, None, (1, tree("2pi"), at(4, "2pi"))),
    ("x + acos(cos(x))", ["3 <= x <= 7"], NoOtherStationaryPoint, (on(("pi", "2pi")),), (at(),)),
    ("x^2 y^3", [], Derivatives, (slope("6x y^2", "xy"),), (slope("6x^2 y", "xy"),)),
    ("f(x) = a^2 x", [], Derivatives, (slope("2a x", "a"),), (slope("a^2", "a"),)),
    ("x |x|", [], Derivatives, (slope(0), point(0)), (slope(2, "xx"), point(0))),
    ("e^x", [], Approximation, (point(0), 2, tree("1 + x + x^2/2")), (point(0), 2, tree("1 + x + x^2"))),
    ("x^3", [], Approximation, None, (point(0), 1, tree(0), (point(-2, 2),), tree(7))),
    ("x^2", [], Step, (point(1), point(0.8), point(0.1)), (point(1), point(1.2), point(0.1))),
    ("x^4", [], Step, (point(3), point(2)), (point(3), point("9/4"))),
    ("x^2", [], Step, (point(1), point(0), None, point(1, 0.5)), (point(1), point(0.5), None, point(1, 0.5))),
    ("x^2 + 4y^2", [], StableSteps, (tree("1/4"),), (tree(1),)),
    ("x^2 + y", [], StableSteps, (None,), (tree(1),)),
    ("x^2", [], SameMinimizers, (tree("e^(x^2)"),), (tree("(x-1)^2"),)),
]


@pytest.mark.parametrize(
    ("function", "domain", "kind", "arguments", "is_false"),
    [(*row[:3], each, bool(n)) for row in CLAIMS for n, each in enumerate(row[3:]) if each is not None],
)
def test_it_refutes_exactly_the_false_claims(function, domain, kind, arguments, is_false, refuted_keys):
    posed = claims.posed(symopt.Function(function, domain=domain).problem)
    assert bool(refutation([kind(posed, *arguments)])) == is_false
    refuted_keys.write_text("")


@pytest.fixture
def wrong_prover(monkeypatch, refuted_keys):
    def off_by_one(problem, sense):
        found = optimum.optimum(problem, sense)
        return replace(found, points=((found.points[0][0] + sp.S.One,),))

    monkeypatch.setattr("symopt.asks.scalar.optima.optimum", off_by_one)
    yield
    assert "wrong" in refuted_keys.read_text()
    refuted_keys.write_text("")


def test_a_refuted_key_is_undecided_in_python(wrong_prover):
    assert isinstance(symopt.Function("(x - 17)^2").minimize(), symopt.Undecided)


def test_a_refuted_key_is_undecided_on_the_command_line(wrong_prover, cli):
    (exercise,) = cli("solve", "(x - 18)^2", "--ask", "argmin", "--json").json["exercises"]
    assert exercise["parts"][0]["status"] == "undecided"


def test_an_ask_without_claims_cannot_be_made():
    assert {"claims", "solve"} <= Ask.__abstractmethods__
    assert all(kind.result is Ask.result for kind in known_asks().values())


OPTIONS = {"degree": 1, "about": 1, "start": 1, "step": 0.1, "on": [0, 1]}
OPTIONS |= {"at": 2, "direction": 1}
EXERCISES = {
    "inverse-derivative": {"function": "x^3 + x"},
    "multipliers": {"function": "x^2 + y^2", "domain": "x + y = 1"},
    "rate": {"function": "y = 2x", "parts": [{"ask": "rate", "of": "y", "given": {"x": 1}}]},
}


@pytest.mark.parametrize(
    "name", sorted(name for name, kind in known_asks().items() if not kind.is_given and name != "example")
)
def test_every_ask_makes_a_claim(name):
    options = {option: value for option, value in OPTIONS.items() if option in known_asks()[name].model_fields}
    function = "|x - 1|" if name in ("as-lp", "standard-form") else "(x - 2)^2"
    source = json.dumps(
        {"exercise": [{"function": function, "parts": [{"ask": name, **options}]} | EXERCISES.get(name, {})]}
    )
    (exercise,) = from_source(source).exercises
    (ask,), subject = exercise.parts.values(), exercise.subject(())
    assert list(ask.claims(subject, ask.result(subject)))


def test_settings_make_a_line_constant_at_one():
    posed = claims.posed(symopt.Function("asin(a x + b)", variables="x").problem)
    assert {"a": 0, "b": 1} in settings(posed, ["a", "b"])


@pytest.mark.parametrize(
    ("domain", "conditions", "underestimate", "is_true"),
    [
        ("sqrt(x^2 + y^2) <= 1", ["x <= 1"], "2x - 1", True),
        ("sqrt(x^2 + y^2) <= 1", ["x <= 1", "2x >= 1"], None, False),
        ("sqrt(x^2 + y^2) <= 1", ["x <= 1"], "2x", False),
        ("x^2 + y^2 >= 1", ["2x >= 2"], None, True),
        ("x^2 + y^2 >= 1", ["2x >= 2"], "2x - 1", False),
    ],
)
def test_a_tangent_program(domain, conditions, underestimate, is_true, refuted_keys):
    posed = claims.posed(symopt.Function("x^2 + y^2", domain=domain).problem)
    claim = Tangents(posed, point(1, 0), point(*conditions), underestimate and tree(underestimate))
    assert (refutation([claim]) is None) == is_true
    refuted_keys.write_text("")


def test_a_step_from_very_near_the_minimizer_passes():
    """Newton's method takes x to 3x^2/(2 + 6x)."""
    posed = claims.posed(symopt.Function("x^2 + x^3").problem)
    assert refutation([Step(posed, point("10^(-29)"), point("3*10^(-58)/(2 + 6*10^(-29))"))]) is None
