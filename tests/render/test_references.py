"""A part says what it takes over from earlier parts, whatever their order."""

import itertools

import pytest

from symopt import Function
from symopt.render import terminal
from symopt.render.document import Part, passage
from symopt.render.references import referring_back


def paper(function, *methods):
    parts = [Part(name, (), None, tuple(map(passage, getattr(function, name)().steps))) for name in methods]
    return parts, referring_back(parts)


def printed(part):
    return " ".join(" ".join(terminal.passages(part.passages)).split())


def test_the_formula_and_the_points_are_restated():
    _, (_, _, last) = paper(Function("f(x) = x^2 - 6x"), "derivative", "classify", "minimize")
    assert "From part (a), f'(x) = 2*x - 6." in printed(last)
    assert "From part (b), f'(x) = 0 at x = 3" in printed(last)


def test_a_part_that_repeats_an_earlier_step_still_works_it():
    (_, alone), (_, derivative) = paper(Function("x^2 e^x"), "classify", "derivative")
    assert derivative.passages[-1] == alone.passages[-1] and "part (a)" not in printed(derivative)


@pytest.mark.parametrize(
    ("function", "methods"),
    [
        (Function("x^3 - 3x", domain="-3 <= x <= 2"), ("derivative", "classify", "minimize", "maximize")),
        (Function("x^2 + x y + y^2 - 3x"), ("gradient", "hessian", "classify", "minimize")),
    ],
)
def test_in_any_order_each_part_concludes_and_names_only_earlier_parts(function, methods):
    for order in itertools.permutations(methods):
        for place, (alone, shown) in enumerate(zip(*paper(function, *order), strict=True)):
            assert shown.passages[-1] == alone.passages[-1]
            assert not any(f"part ({letter})" in printed(shown) for letter in "abcd"[place:])


def test_a_solution_outside_its_piece_is_not_said_to_be_none():
    _, (_, lowest) = paper(Function("x^2 + 3|x - 1|"), "classify", "minimize")
    assert "gives no solution." not in printed(lowest)
