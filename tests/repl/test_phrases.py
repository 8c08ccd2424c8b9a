"""Lines as students and teachers type them."""

import re

import pytest
from conftest import ROOT
from pydantic import StrictInt

from symopt.asks.base import Maths, known_asks
from symopt.asks.scalar.base import FunctionAsk
from symopt.evidence import InputError, Proved, say
from symopt.repl.asking import described
from symopt.repl.commands import commands
from symopt.repl.routing import request_for
from symopt.repl.session import Session

# Each line is typed after these definitions.
DEFINITIONS = ("f(x) = x^3 - 3x", "let g(x,y) = x^2 + xy + y^2", "y = ln(x)")
ANSWERS = r"""
derivative of x^3 | c'(x) = 3*x^2
find the derivative of x^3 at 2 | c'(2) = 12
What is the derivative of ln(x^2+1)? | 2*x/(x^2 + 1)
differentiate x^2 y with respect to y | = x^2
derivative of x^2 y wrt x and y | = 2*x
derivative of a x^2 + bx | 2*a*x + b
derivative of e^(at) | a*e^(a*t)
derivative of \frac{1}{x} | -1/x^2
d/dx x^2 | 2*x
d/dt t^3 - 2t | 3*t^2 - 2
d^2/dx^2 x^4 | 12*x^2
find the third derivative of sin(2x) | -8*cos(2*x)
derivative of x^3 at x = 2 | = 12
(x^2+1)' | 2*x
dy/dx | 1/x
find dy/dx if y = x^2 | 2*x
find the local minima of f | x = 1
where is f concave down | f is concave on (-oo, 0].
where is f decreasing? | f is decreasing on [-1, 1].
critical points of abs(x - 2) | x = 2
what is the domain of ln(x - 1) | (1, oo).
range of x^2 + 1 | [1, oo).
points of inflection of f | x = 0
mean value theorem for f on [0, 3] | c = sqrt(3)
df/dx at 2 | = 9
f'(2) | f'(2) = 9
f''(x) | 6*x
f'(1) + f(2) | 2
f'(x) = 0 | x = -1 or x = 1
f(x) = 2 | x = -1 or x = 2
critical points of f | x = -1 and x = 1
gradient of g at y = 2, x = 1 | [4, 5]
what's the hessian of x^2 y at (1, 1) | [[2, 2], [2, 0]]
is ln x concave? | strictly concave.
where is f convex | [0, oo).
minimize of x^2+1 | The minimum is 1, at x = 0.
minimize x+y subject to xy=4, x>0 | The minimum is 4, at (x, y) = (2, 2).
maximize xy s.t. x+y=10 | The maximum is 25, at (x, y) = (5, 5).
minimize x subject to x^2 + y^2 = 1 | The minimum is -1, at (x, y) = (-1, 0).
find the maximum value of sin x on [0, pi] | The maximum is 1, at x = pi/2.
minimum of x + 1/x for x > 0 | The minimum is 2, at x = 1.
min x^2 + a x where a > 0 | The minimum is -a^2/4, at x = -a/2.
taylor polynomial of cos x about 0 of degree 2 | 1 - x^2/2
second order taylor series of cos x | 1 - x^2/2
linear approximation of sqrt x at x=9 | 3 + (x - 9)/6
gradient descent on x^2 from 1 with step 0.1 for 3 iterations | 0.512
descend x^2 from 1 line search max=1, shrink=0.5 | x_1 = 0
sqrt(8) | 2*sqrt(2) ≈ 2.82843
what is 1/3+1/6 | 1/2
5! | 120
max(2, 3) | 3
evaluate x^2+1 at x=3 | 10
1 + 1 = 3 | False.
2x+3=7 | x = 2
find x if 2x = 4 | x = 2
solve for y: 2x + y = 2x + 5 | y = 5
solve ax+b=0 for x assuming a != 0 | x = -b/a
x^2 < 9 | (-3, 3)
solve x + y = 3 and x - y = 1 | (x, y) = (2, 1)
solve sin x = 1/2 on [0, 2pi] | x = pi/6 or x = 5*pi/6
roots of x^2 - 1 | x = -1 or x = 1
simplify (x^2-1)/(x-1) | x + 1 for x != 1
factorise x^3 - x | x*(x - 1)*(x + 1)
expand (x+1)^3 | x^3 + 3*x^2 + 3*x + 1
"""


@pytest.fixture
def session(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # `sketch` writes a picture
    session = Session({})
    for line in DEFINITIONS:
        session.answer(line)
    return session


@pytest.mark.parametrize(("line", "answer"), [row.split(" | ") for row in ANSWERS.strip().splitlines()])
def test_a_line_is_ours_and_is_answered(session, line, answer):
    assert request_for(line, session.names)
    assert session.answer(line).endswith(answer)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("derivitive of x^2", "Did you mean derivative?"),
        ("minimze x^2", "Did you mean minimize?"),
        ("hello", "'hello' is not a command"),
        ("derivative x^2 of x", "'of' does not belong"),
        ("derivative of x^2 by x", "'by' is not"),
        ("derivative of x^2 dx", "'dx' is not"),
        ("minimize the area", "'area' is not"),
        ("2y'(-1)", "outside the function's domain"),
        ("solve x = 1 for t", "t does not occur"),
        ("hessian g about 1 from 2", "'from' does not go with hessian"),
    ],
)
def test_a_slip_is_named(session, line, message):
    with pytest.raises(InputError, match=re.escape(message)):
        session.answer(line)


@pytest.mark.parametrize(
    "line",
    [
        "steps = 3",
        "f",
        "f.minimize()",
        "print(1/3)",
        "n + 1",
        "roots * 2",
        "import math",
        "[1, 2]",
        "range(3)",
        "%time 1",
        "a = 2",
    ],
)
def test_python_stays_python(session, line):
    assert request_for(line, session.names | {"n": 1, "roots": [1, 2]}) is None


def test_a_solution_set_can_be_checked(session):
    session.answer("solve x^2 > 1")
    assert session.answer("check x < -1 or x > 1").endswith("Correct.")
    assert "Not correct" in session.answer("check x > 1")


def test_the_manuals_phrases(session):
    table = (ROOT / "docs/python.md").read_text("utf-8").partition("| Type | For |")[2].partition("\n\n")[0]
    session.answer("c(w) = w^2")
    assert not [line for line in re.findall("`(.*?)`", table) if "Undecided" in session.answer(line)]


@pytest.mark.parametrize("name", sorted(set(known_asks()) - {"choice", "true-false", "manual", "example"}))
def test_every_ask_is_a_command_with_an_example(name):
    example, meaning = described(commands()[name])
    assert meaning and request_for(example, {}).command.name == name


class Echo(FunctionAsk):
    turn_count: StrictInt
    on: list[Maths] = []
    given: dict[str, Maths] = {}
    loudly: bool = False

    def question(self, subject):
        return say("Echo #1 #2 times.", subject.problem.symbol, self.turn_count)

    def solve(self, subject):
        return Proved(claim=say("#1", f"{self.turn_count} {self.on} {self.given} {self.loudly}"))

    def claims(self, subject, result):
        return ()


def test_a_new_ask_arrives_by_itself(session, monkeypatch, request):
    monkeypatch.setattr(Echo, "names", ("loud-echo",))
    known_asks.cache_clear()
    request.addfinalizer(known_asks.cache_clear)
    answered = session.answer("find the loud echo of f on [0, pi] with turn count 3 given x = 2 loudly")
    assert answered == "Echo f 3 times.\n3 ['0', 'pi'] {'x': '2'} True"
    assert "Echo c 2 times." in session.answer("help")
    assert "turn-count, on, given, loudly" in session.answer("help loud-echo")
