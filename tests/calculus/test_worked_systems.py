"""Systems are worked by the route that a teacher takes. Each expected line is worked by hand."""

import re

import pytest

from symopt import Function
from symopt.render import document, terminal


def working(text, domain):
    steps = Function(text, domain=domain).maximize().steps
    shown = " ".join(" ".join(terminal.passages([*map(document.passage, steps)])).split())
    return re.sub(r"\*(?=\D)", "", shown)


@pytest.mark.parametrize(
    ("text", "domain", "lines"),
    [
        ("x^2 y", "x^2 + y^2 = 3", ["Put x^2 = 2y^2 into (3): 2y^2 + y^2 = 3", "In both cases (2′) becomes x^2 = 2"]),
        ("x y", "x^2 + 4y^2 = 8", ["Put x^2 = 4y^2 into (3)", "In both cases"]),
        ("x y^2", "x^2 + 2y^2 = 6", ["λ = x/2", "In both cases"]),
        ("x + 2y + 3z", "x^2 + y^2 + z^2 = 14", ["λ ≠ 0", "x = 1/(2λ), y = 1/λ and z = 3/(2λ)", "λ = ±1/2"]),
        ("x^2 + y^2 - 2x - 4y", "x^2 + y^2 <= 20", ["x = 1/(1 - λ) and y = 2/(1 - λ)"]),
        ("x^2 + 2y^2 - 4y", "x^2 + y^2 <= 9", ["(0, 1) lies inside the region, as 0^2 + 1^2 < 9"]),
        ("x^2 + y^2 - 2y", "x^2 + y^2 <= 9", ["says that -2 = 0, which is false"]),
        ("-x^2 - y^2", "x + 2y >= 5", ["(0, 0) is not inside the region, as 0 + 2*0 < 5"]),
        ("x^2 + y^2", ["x + y >= 0", "x <= 1", "y <= 1"], ["(0, 0) is on the edge x + y = 0, not inside"]),
    ],
)
def test_the_key_lines_are_shown(text, domain, lines):
    shown = working(text, domain)
    assert [line for line in lines if line not in shown] == []


def test_a_second_system_numbers_on():
    shown = working("x^2 + 2y^2 - 4y", "x^2 + y^2 <= 9")
    assert re.findall(r"= [^ ]+ \((\d)\)", shown) == ["1", "2", "3", "4", "5"]
