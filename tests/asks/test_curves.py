"""Tangents, implicit and inverse derivatives, rates, directions, multipliers and Newton's method. Keys are by hand."""

import json
import tomllib
from dataclasses import replace

import pytest
import sympy as sp
from scripts import marks

from symopt import Function, InputError
from symopt.asks.beliefs import Beliefs, Earlier
from symopt.asks.scalar.claims import posed
from symopt.course.cells import Cell
from symopt.course.service.examiner import Examiner
from symopt.course.sheets.identity import Questions, compare
from symopt.course.sheets.sheet import from_source
from symopt.notation import tree as t
from symopt.notation.statement import read_statement
from symopt.repl.session import Session
from symopt.second_opinion import claims as second_opinion
from symopt.second_opinion.curves import OneToOne

CIRCLE, FOLIUM = "x^2+y^2=25", "x^3+y^3=6x y"


def examiner(function, ask):
    """Conditions follow the function after `;`. Those on a, b or k are assumptions, and make them parameters."""
    function, *conditions = function.split(";")
    name, _, options = ask.partition(" ")
    part = {"ask": name, **tomllib.loads(f"part = {{ {options} }}")["part"]}
    exercise = {"function": function, "domain": conditions, "parts": [part]}
    if any(each.strip()[0] in "abk" for each in conditions):
        exercise["variables"] = [x for x in "xyz" if x in function]
    (found,) = from_source(json.dumps({"exercise": [exercise]})).exercises
    return Examiner(*found.parts.values(), found.subject(()))


MARKED = [  # the right answers, and then wrong ones, each with its mistake after a colon if it has one
    ("x^2", "tangent at=3", r"y=6x-9 | 6x-9 | y-9=6(x-3) | L(x)=9+6(x-3) | 6x-y-9=0 | f(x) = 6x - 9", "y=6x | 6 | x=3"),
    ("y = x^2", "tangent at=[3, 9]", "y=6x-9 | x=(y+9)/6", "y-9=2x(x-3):unevaluated | y=6(x-3):tangent-point"),
    ("f(t) = sqrt(t)", "normal at=4", "y=-4t+18", "y=t/4+1:tangent-for-normal | y-2=4(t-4):normal-slope"),
    ("V = pi r^2", "tangent at=1", "V=2pi r-pi | y=2pi r-pi", "y=6.28r-3.14:rounded"),
    ("x = y^2", "tangent at=[4, 2]", "x=4y-4 | y=x/4+1", "y=4x-4"),
    ("sin(2x)", "tangent at=0", "y=2x", "y=x:chain-rule | y=sin(2x)"),
    ("x^(1/3)", "tangent at=0", "x=0", "y=0"),
    ("(x-1)^(1/3)+2", "normal at=1", "y=2 | 2", "x=1"),
    ("x|x|", "tangent at=0", "y=0 | 0", "x=0"),
    ("x^x", "tangent at=1", "y=x", "y=1"),
    ("x^2", "tangent at='a'", "y=2a x-a^2 | y-a^2=2a(x-a)", "y=2a x"),
    ("x^2", "normal at='a'", "x+2a y=a+2a^3 | y=a^2-(x-a)/(2a)", "y=a^2+(x-a)/(2a)"),
    ("k/x; k>0", "tangent at=2", "y=k-k x/4", "y=k/2"),
    ("ln(x)", "tangent at='e'", r"y=x/e | y=\frac{1}{e}(x-e)+1", "y=x/e+1"),
    ("ln(x)", "tangent at=2, digits=3", "y=0.5x-0.307", "y=0.5x-0.4"),
    (CIRCLE, "tangent at=[3, 4]", "3x+4y=25 | -3x/4+25/4 | y-4=-0.75(x-3)", "4x=3y:tangent-for-normal | x^2+y^2=25"),
    (CIRCLE, "normal at=[0, 5]", "x=0", "y=5"),
    (CIRCLE + "; y<0", "tangent at=3", "3x-4y=25", "3x+4y=25"),
    (FOLIUM, "tangent at=[3, 3]", "x+y=6", "y=x"),
    ("x^(2/3)+y^(2/3)=4", "tangent at=['-3sqrt(3)', 1]", "y=x/sqrt(3)+4", "y=-x/sqrt(3)-2"),
    ("2(x^2+y^2)^2=25(x^2-y^2)", "tangent at=[3, 1]", "9x+13y=40", "9x-13y=14"),
    ("y sin(2x) = x cos(2y)", "tangent at=['pi/2', 'pi/4']", "y=x/2", "y=2x-3pi/4"),
    ("sin(x+y)=2x-2y", "tangent at=['pi', 'pi']", "y=x/3+2pi/3", "y=x"),
    ("xy = 4", "normal at=[1, 4]", "y=x/4+15/4", "y=-4x+8"),
    ("x^2+y^2=2a^2; a>0", "tangent at=['a', 'a']", "x+y=2a", "x+y=a"),
    ("x^2+y^2+z^2=14", "tangent at=[1, 2, 3]", "x+2y+3z=14 | z=(14-x-2y)/3 | 2(x-1)+4(y-2)+6(z-3)=0", "x+2y+3z=0"),
    ("x y z=6", "tangent at=[3, 2, 1]", "2x+3y+6z=18", "3x+2y+z=14"),
    ("x^2+y^2+z^2=1", "tangent at=[0, 1, 0]", "y=1", "z=1"),
    ("z = e^x cos(y)", "tangent at=[0, 0, 1]", "z=1+x | x+1", "z=x"),
    (
        CIRCLE,
        "implicit-derivative",
        "-x/y | y'=(y^2-25)/(x y)",
        "x/y:sign | -y/x:reciprocal | -x/sqrt(25-x^2) | -x/abs(y)",
    ),
    (CIRCLE + "; y>0", "implicit-derivative", "-x/sqrt(25-x^2)", "x/sqrt(25-x^2)"),
    (CIRCLE, "implicit-derivative order=2", r"-25/y^3 | \frac{d^2y}{dx^2}=-(x^2+y^2)/y^3", "-1/y:implicit-chain"),
    ("x^3+y^3=1", "implicit-derivative order=2", "-2x/y^5", "-2x/y^2:implicit-chain"),
    (CIRCLE, "implicit-derivative order=3", "-75x/y^5", "75x/y^5"),
    (CIRCLE, "implicit-derivative order=2, at=[3, 4]", "-25/64", "-3/4:wrong-order"),
    ("(x-100)^2+(y-50)^2=1", "implicit-derivative", "((y-50)^2-1)/((x-100)(y-50))", "(100-x)/sqrt(1-(x-100)^2)"),
    (FOLIUM, "implicit-derivative", "(2y-x^2)/(y^2-2x) | (6y-3x^2)/(3y^2-6x)", "(2y-x^2)/y^2"),
    ("sin(y) = x", "implicit-derivative", "sec(y) | cos(y)/(1-x^2)", "1/sqrt(1-x^2)"),
    ("x = tan(y)", "implicit-derivative", "cos(y)^2 | 1/(1+x^2)", "sec(y)^2:reciprocal"),
    ("y = x + sin(x y)", "implicit-derivative", "(1+y cos(x y))/(1-x cos(x y))", "1+y cos(x y)"),
    ("x^y = y^x", "implicit-derivative", "(ln(y)-y/x)/(ln(x)-x/y)", "1"),
    ("sqrt(x)+sqrt(y)=1", "implicit-derivative", "-sqrt(y/x) | 1-1/sqrt(x)", "-sqrt(x/y)"),
    ("x^(2/3)+y^(2/3)=4", "implicit-derivative", "-(y/x)^(1/3)", "-(x/y)^(1/3)"),
    ("e^(x/y)=x-y", "implicit-derivative", "y(y-e^(x/y))/(y^2-x e^(x/y)) | y(2y-x)/(y^2-x^2+x y)", "1"),
    ("ln(x y)=x+y", "implicit-derivative", "y(x-1)/(x(1-y))", "y(1-x)/(x(1-y))"),
    ("x^2/a^2+y^2/b^2=1; a>0; b>0", "implicit-derivative", "-b^2 x/(a^2 y) | (y^2-b^2)/(x y)", "-a^2 x/(b^2 y)"),
    ("|x|+|y|=1", "implicit-derivative", "-sign(x y)", "-1"),
    ("x y+e^y=e", "implicit-derivative order=2, at={x=0}", "1/e^2", "-1/e"),
    ("y = x^x", "implicit-derivative", "y(ln(x)+1) | x^x(1+ln(x))", "y ln(x)"),
    ("x^2+y^2=100; y>0", "rate of='y', given={x=1}, at={x=6}", "-3/4 | dy/dt=-0.75", "3/4:sign"),
    ("V = 4/3 pi r^3", "rate of='r', given={V=100}, at={r=25}", "1/(25pi)", "1/(2500pi):rate-chain"),
    ("A(r) = pi r^2", "rate of='A', given={r=2}, at={r=3}", "12pi", "6pi:rate-chain"),
    ("V = pi r^2 h/3; r = h/2", "rate of='h', given={V=2}, at={h=3}", "8/(9pi)", "8/(3pi)"),
    ("PV = 600", "rate of='V', given={P=20}, at={P=150}", "-8/15", "8/15"),
    ("z^2=x^2+y^2; z>0", "rate of='z', given={x=-50, y=-60}, at={x=0.3, y=0.4}", "-78", "-110"),
    ("1/R=1/p+1/q", "rate of='R', given={p=0.3, q=0.2}, at={p=80, q=100}", "107/810", "0.5"),
    ("15/(x+s)=6/s", "rate of='s', given={x=5}, at={x=40}", "10/3", "25/3"),
    ("y = 3x+1", "rate of='y', given={x=2}", "6", "3"),
    ("tan(theta)=x/20; 0<theta<pi/2", "rate of='theta', given={x=4}, at={x=15}", "16/125 | 0.128", "1/5"),
    ("y = sqrt(x)", "rate of='x', given={y=5}, at={y=2}", "20", "5/4"),
    ("x^3+x+1", "inverse-derivative at=3", "1/4 | (f^{-1})'(3) = 1/4", "4:reciprocal | 1/28:inverse-point"),
    ("2x+cos(x)", "inverse-derivative at=1", "1/2", "2"),
    ("x+sin(x)", "inverse-derivative at='2pi'", "1/2", "2"),
    ("x+e^x", "inverse-derivative at=1", "1/2", "1/(1+e)"),
    ("(x+1)/(x-1)", "inverse-derivative at=3", "-1/2", "-2"),
    ("sin(x); -pi/2<=x<=pi/2", "inverse-derivative at=0.5", "2/sqrt(3)", "sqrt(3)/2"),
    ("3+x^2+tan(pi x/2); -1<x<1", "inverse-derivative at=3", "2/pi", "pi/2"),
    ("sqrt(x^3+4x+4)", "inverse-derivative at=3", "6/7", "7/6"),
    ("x^(1/3)", "inverse-derivative at=0", "0", "1"),
    ("x^5+2x", "inverse-derivative at=1", "0.4386", "1/6"),
    ("x^2 y", "directional-derivative at=[1, 2], direction=[3, -4]", "8/5 | D_u f(1,2) = 1.6", "8:not-normalized"),
    ("x e^y", "directional-derivative at=[2, 0], direction=['cos(pi/3)', 'sin(pi/3)']", "1/2+sqrt(3)", "1"),
    ("x|x|+y", "directional-derivative at=[0, 0], direction=[1, 1]", "1/sqrt(2)", "1"),
    ("x^2-2", "newton-root start=1, iterations=2", "17/12 | 1.417 | x_1=1.5, x_2=1.4167", "3/2:step-count | 1.414"),
    ("x^3-2x-5", "newton-root start=2", "2.1", "1.9:step-sign"),
    ("cos(x) = x", "newton-root start=1, iterations=8", "0.7391", "0.7504"),
    ("x^(1/3)", "newton-root start=1, iterations=3", "-8", "8"),
    ("x^3-2x+2", "newton-root start=0, iterations=5", "1", "0"),
    ("x y; x+y=10", "multipliers goal='max'", "5 | λ=5", "-5:sign | 25:value-for-point"),
    ("x y; 10=x+y", "multipliers goal='max'", "-5", "5"),
    ("x y; x^2+4y^2=8", "multipliers goal='max'", "1/4", "-1/4:max-for-min"),
    ("x^2+y^2+z^2; x+y+z=3; x-y=2", "multipliers goal='min'", "(2, 2) | lambda=2, mu=2", "(1, 1)"),
    ("x+y; x^2+y^2<=2; x<=5", "multipliers goal='max'", r"(1/2, 0) | \lambda_2=0, \lambda_1=1/2", "(0, 1/2)"),
    ("x^2+y^2; x+y=k; k>0", "multipliers goal='min'", "k", "k/2"),
    (
        CIRCLE,
        "implicit-derivative at=[3, 4]",
        r"dy/dx|_(3,4) = -3/4 | \left.\frac{dy}{dx}\right|_{x=3,y=4}=-0.75 | y' at (3, 4) = -3/4",
        "dy/dx|_(3,4) = 3/4:sign | dy/dx",
    ),
    (CIRCLE, "implicit-derivative", r"2x+2y dy/dx=0, dy/dx=-x/y | x+y\frac{dy}{dx}=0 => y'=-x/y", "x+y dy/dx=0"),
    ("x^2+y^2", "gradient at=[1, 1]", "∇f|_(1,1) = (2, 2)", "∇f|_(1,1) = (1, 1)"),
    ("x^2", "derivative at=3", "f'(x)|_{x=3} = 6 | df/dx|_x=3 = 6", "f'(x)|_{x=3} = 3"),
    ("x^2", "tangent at=3", "f'(3)=6, f(3)=9, y=6x-9 | m=6, b=-9, y=mx+b=6x-9", "m=6, y=6x"),
    ("x^2", "normal at=0", "the y-axis", "the x-axis"),
    ("x^3-3x", "normal at=1", "the vertical line x=1 | x=1 (vertical)", "horizontal line y=-2"),
    (
        "x^2+y^2=100; y>0",
        "rate of='y', given={x=1}, at={x=6}",
        r"y=8, dy/dt=-3/4 | 12+16dy/dt=0, dy/dt=-3/4 | \dot y=-3/4 | decreasing at a rate of 3/4",
        "increasing at 3/4:sign",
    ),
    ("x^2 y", "directional-derivative at=[1, 2], direction=[3, 4]", "∇f·u = 16/5", "∇f·u = 16"),
    ("x y; x+y=10", "multipliers goal='max'", "x=5, y=5, λ=5", "x=4, y=6, λ=4"),
    ("x^2+y^2+z^2; x+y+z=3; x-y=2", "multipliers goal='min'", "λ_1 = λ_2 = 2", "λ_1 = λ_2 = 1"),
]
REFUSED = [
    (CIRCLE, "tangent at=[1, 1]", "does not satisfy"),
    (CIRCLE, "tangent at=3", "more than one point"),
    (CIRCLE, "tangent at=6", "no point"),
    (CIRCLE, "derivative", "needs a function"),
    (CIRCLE, "argmin", "needs a function"),
    (CIRCLE, "implicit-derivative at=[5, 0]", "vertical"),
    (FOLIUM, "tangent at=[0, 0]", "singular point"),
    ("z^2=x^2+y^2", "tangent at=[0, 0, 0]", "singular point"),
    ("x^(2/3)+y^(2/3)=4", "tangent at=[8, 0]", "cusp"),
    ("x^2+y^2=-1", "implicit-derivative", "no point"),
    ("x^2+y^2=0", "implicit-derivative", "none of its points"),
    ("x^2+y^2<25", "implicit-derivative", "neither a formula nor one equation"),
    ("x^2", "tangent at=[1, 2]", "does not satisfy"),
    ("|x|", "tangent at=0", "from the left"),
    ("x^(2/3)", "tangent at=0", "from the left"),
    ("sign(x)", "tangent at=0", "not continuous"),
    ("1/x", "normal at=0", "not defined"),
    ("x y", "normal at=[1, 1]", "one variable"),
    ("x^2", "inverse-derivative at=4", "no inverse"),
    ("x+1/x", "inverse-derivative at=3", "no inverse"),
    ("sin(x)", "inverse-derivative at=0", "no inverse"),
    ("tan(x)", "inverse-derivative at=1", "no inverse"),
    ("x^3", "inverse-derivative at=0", "vertical tangent"),
    ("e^x", "inverse-derivative at=-1", "never takes"),
    ("2x+|x|", "inverse-derivative at=0", "from the left"),
    ("(x y)^(1/3)", "directional-derivative at=[0, 0], direction=[1, 1]", "not smooth"),
    ("x y", "directional-derivative at=[0, 0], direction=[0, 0]", "zero vector"),
    ("x^2-2", "newton-root start=0", "slope is 0"),
    ("x^2+1", "newton-root start=1, iterations=2", "slope is 0 at x_1"),
    ("ln(x)", "newton-root start=3, iterations=2", "outside the domain"),
    (CIRCLE, "rate of='y', given={x=1}, at={x=3}", "depends on y"),
    (CIRCLE, "rate of='y', given={x=1}, at={x=5}", "no value"),
    ("A = x y", "rate of='A', given={x=1}, at={x=3, y=2}", "add the rate of y"),
    ("A = x y", "rate of='A', given={x=1, y=2}, at={x=3}", "depends on y"),
    ("A = x y", "rate of='q', given={x=1, y=2}", "not a variable"),
    ("x^2+y^2", "multipliers", "needs a constraint"),
    ("x y; x+y=1", "multipliers goal='min'", "no minimum"),
    ("x; x^3=y^2", "multipliers goal='min'", "no multiplier"),
]


@pytest.mark.parametrize(("function", "ask", "right", "wrong"), MARKED)
def test_marks(function, ask, right, wrong):
    own = examiner(function, ask)
    for answer in right.split(" | "):
        assert (mark := own.mark(Cell(answer))[1]).verdict == "correct", (answer, mark)
    for answer, _, code in (each.partition(":") for each in wrong.split(" | ")):
        assert (mark := own.mark(Cell(answer))[1]).verdict == "incorrect", (answer, mark)
        assert not code or code in mark.mistakes, (answer, mark)


@pytest.mark.parametrize(
    ("function", "ask", "answer"),
    [
        (CIRCLE, "implicit-derivative", "dx/dy = -x/y"),
        (CIRCLE, "implicit-derivative", "-x/y(x)"),
        (CIRCLE, "implicit-derivative", "2x+2yy' = -x/y"),
        (CIRCLE, "implicit-derivative", "y dy/dx = -x/y"),
        (CIRCLE, "implicit-derivative at=[3, 4]", "y''|_(3,4) = -3/4"),
        (CIRCLE, "implicit-derivative order=2", "dy/dx = -25/y^3"),
        ("V = pi r^2", "rate of='r', given={V=5}, at={r=10}", r"\frac{dV}{dt} = 1/(4pi)"),
        ("x y; x+y=10", "multipliers goal='max'", "x = 5"),
        ("x^3-3x", "tangent at=1", "f(1) = -2"),
        ("x^2", "tangent at=3", "(y-9)/(x-3) = 6"),
        ("atan(x^2 y) = x + x y^2", "implicit-derivative", "1"),  # its only points have x = 0
    ],
)
def test_a_doubtful_answer_goes_to_a_person(function, ask, answer):
    assert examiner(function, ask).mark(Cell(answer))[1].verdict == "review"


def test_an_equation_keeps_its_identity_when_its_sides_are_swapped():
    def sheet(function):
        return from_source(json.dumps({"exercise": [{"function": function, "parts": ["implicit-derivative"]}]}))

    recorded = compare(Questions(), sheet(CIRCLE)).questions
    assert not compare(recorded, sheet("25 = y^2 + x^2")).edited
    assert compare(recorded, sheet("x^2 + y^2 = 26")).edited


@pytest.mark.parametrize(("function", "ask", "reason"), REFUSED)
def test_a_question_whose_hypotheses_fail_is_refused(function, ask, reason):
    with pytest.raises(InputError, match=reason):
        print(examiner(function, ask).result.answer)


@pytest.mark.parametrize(
    "text", ["sqrt(x y) = x", r"\sin(y) = x", "x(x+y) = 3", "xy = 4", "xcos(y) = 1", "ln(y)=x", "abs(y)=x", "cbrt(y)=x"]
)
def test_a_left_side_is_not_taken_for_a_name(text):
    assert read_statement(text).is_equation


@pytest.mark.parametrize("text", ["y = x^2", "f(x) = x^2", "cost(x) = x^2", "SSE = x^2", "y(x) = x^2"])
def test_a_head_still_names_a_function(text):
    assert repr(Function(text).derivative(at=3)).endswith("= 6")


@pytest.mark.parametrize(
    ("function", "first", "slip", "later", "follows"),
    [
        ("sin(2x)+x", "derivative", "cos(2x)+1", "tangent at=0", "y=2x"),
        ("x^3+2x", "derivative", "3x^2+1", "inverse-derivative at=3", "1/4"),
        ("x^3+2x", "derivative", "3x^2+1", "newton-root start=1", "1/4"),
        ("x^2 y", "gradient", "(2x y, 2x^2)", "directional-derivative at=[1, 1], direction=[3, 4]", "14/5"),
        (CIRCLE, "implicit-derivative", "x/y", "normal at=[3, 4]", "y-4=-4(x-3)/3"),
        (CIRCLE, "implicit-derivative", "x/y", "implicit-derivative order=2", "(y^2-x^2)/y^3"),
    ],
)
def test_follow_through(function, first, slip, later, follows):
    before, own = examiner(function, first), examiner(function, later)
    wrong = Earlier(before.mark(Cell(slip))[0].first.value, is_explained=True)
    beliefs = Beliefs((before.ask.belief(before.subject, wrong, Beliefs()),))
    answer = own.mark(Cell(follows))[0].first.value
    assert any(own.key.matches(answer, each) for each in own.ask.follows(own.subject, own.result, beliefs))


def rate(of, given, at):
    return {"ask": "rate", "of": of, "given": given, "at": at}


@pytest.mark.parametrize(
    ("function", "domain", "first", "slip", "later", "follows"),
    [
        (CIRCLE, [], "implicit-derivative", "x/y", rate("y", {"x": 2}, {"x": 3, "y": 4}), "3/2"),
        (CIRCLE, [], "implicit-derivative", "x/y", rate("x", {"y": 3}, {"x": 3, "y": 4}), "4"),
        ("V = r^3+r", [], "derivative", "3r^2", rate("r", {"V": 6}, {"r": 1}), "2"),
        ("A(r) = (2r+1)^2", [], "derivative", "2(2r+1)", rate("A", {"r": 5}, {"r": 1}), "30"),
        ("x y", ["x^2+4y^2=8"], "argmin", "(2, 1)", "multipliers", "1/4"),
        ("x^2+y^2", ["x+y=4"], "gradient", "(3x, 3y)", "multipliers", "6"),
    ],
)
def test_rates_and_multipliers_follow_through(function, domain, first, slip, later, follows):
    found = marks(function, (first, slip), (later, follows), (later, "17"), domain=domain)
    assert [each.verdict for each in found] == ["incorrect", "follow-through", "incorrect"]


@pytest.mark.parametrize(
    ("function", "ask", "field", "false"),
    [
        ("x^2", "tangent at=1", "flat", "y-3x+2"),
        ("x^2", "tangent at=1", "flat", "y-2x"),
        ("x^(1/3)", "tangent at=0", "flat", "y"),
        (CIRCLE, "normal at=[3, 4]", "flat", "3x+4y-25"),
        (CIRCLE, "implicit-derivative", "value", "-x/abs(y)"),
        (CIRCLE, "implicit-derivative order=2", "value", "-1/y"),
        ("x y+e^y=e", "implicit-derivative order=2, at=[0, 1]", "value", "1/e"),
        ("V = pi r^2", "rate of='r', given={V=5}, at={r=10}", "rate", "1"),
        ("x^2 y", "directional-derivative at=[1, 2], direction=[3, 4]", "rate", "3"),
        ("x^2-2", "newton-root start=1", "end", "1.4"),
    ],
)
def test_the_second_opinion_refutes_a_false_claim(function, ask, field, false, monkeypatch):
    monkeypatch.setattr(second_opinion.LOG, "disabled", True)
    own = examiner(function, ask)
    (claim,) = own.ask.claims(own.subject, own.result)
    assert second_opinion.refutation([replace(claim, **{field: read_statement(false).formula})])


def test_the_second_opinion_refutes_a_false_inverse_and_a_false_multiplier(monkeypatch):
    monkeypatch.setattr(second_opinion.LOG, "disabled", True)
    assert second_opinion.refutation([OneToOne(posed(Function("x^3-x").problem))])
    own = examiner("x y; x+y=10", "multipliers goal='max'")
    _, claim = own.ask.claims(own.subject, own.result)
    assert second_opinion.refutation([replace(claim, multipliers=(t.ONE,))])


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("tangent to x^2+y^2=25 at (3, 4)", "y = -3*x/4 + 25/4"),
        ("find the equation of the normal line to y = x^3 at x = 1", "y = -x/3 + 4/3"),
        ("second implicit derivative of x y = 1", "2*y/x^2"),
        ("rate of r if V = pi r^2 given dV/dt = 5 when r = 10", "dr/dt = 1/(4*pi)"),
        ("directional derivative of x^2 y at (1, 2) in the direction of (3, 4)", "16/5"),
        ("lagrange multiplier of x y subject to x+y=4 goal max", "lambda = 2"),
    ],
)
def test_the_repl(line, answer):
    assert Session({}).answer(line).endswith(answer)


def test_python():
    assert Function("V = pi r^2").rate("V", {"r": 2}, {"r": 3}).expr == 12 * sp.pi
    assert Function("x^2-2").newton_root(1, 2).expr == sp.Rational(17, 12)
    for result in (Function(FOLIUM).normal([3, 3]), Function("x^2").tangent(1), Function("x^2-2").newton_root(1, 2)):
        assert result.plot().axes[0].lines


def test_random_values_reach_the_equation_and_the_options():
    part = {"ask": "rate", "of": "y", "given": {"x": "v"}, "at": {"x": "3n"}}
    table = {"function": "x^2+y^2=25n^2", "domain": "y>0", "random": {"n": [1, 2], "v": [4]}, "parts": [part]}
    (exercise,) = from_source(json.dumps({"exercise": [table]})).exercises
    (ask,) = exercise.parts.values()
    assert [ask.result(exercise.subject(variant)).expr for variant in exercise.variants] == [-3, -3]


@pytest.mark.parametrize(
    ("function", "ask", "answer", "verdict"),
    [
        (CIRCLE, "implicit-derivative at=[3, 4]", "dy/dx = -3/4 at (3,4)", "correct"),
        (CIRCLE, "implicit-derivative at=[3, 4]", "At the point (3, 4), y' = -0.75", "correct"),
        (CIRCLE, "implicit-derivative at=[3, 4]", "-3/4 when x = 3 and y = 4", "correct"),
        (CIRCLE, "implicit-derivative at=[3, 4]", "-3/4 at (4, 3)", "review"),
        (CIRCLE, "implicit-derivative at=[3, 4]", "3/4 at (3, 4)", "incorrect"),
        (CIRCLE, "tangent at=[3, 4]", "3x + 4y = 25 at (3, 4)", "correct"),
        ("x^2", "tangent at=3", "at x = 3: y = 6x - 9", "correct"),
        ("x^2", "tangent at=3", "y = 6x - 9 at (3, 8)", "review"),
        ("x^2", "derivative at=3", "f'(x) = 6 at x = 3", "correct"),
        ("x y", "directional-derivative at=[1, 2], direction=[3, 4]", "2 at (1, 2)", "correct"),
        ("x^3+x", "inverse-derivative at=2", "1/4 at 2", "correct"),
        ("V = s^3", "rate of='V', given={s=2}, at={s=1}", "dV/dt = 6 when s = 1", "correct"),
    ],
)
def test_an_answer_may_repeat_the_point_of_the_question(function, ask, answer, verdict):
    assert examiner(function, ask).mark(Cell(answer))[1].verdict == verdict
