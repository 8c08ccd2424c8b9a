"""Derivatives where a parameter, a negative base or a flat part meets the rules."""

import pytest

import symopt
from symopt.api.results import Undecided
from symopt.course.cells import Cell
from symopt.course.service.examiner import examiner_of
from symopt.course.sheets.sheet import from_table
from symopt.notation.prose import plain


def verdict(answer, function, assume=(), **options):
    table = {"function": f"f(x) = {function}", "assume": list(assume), "parts": [{"ask": "derivative", **options}]}
    (exercise,) = from_table({"exercise": [table]}).exercises
    return examiner_of(exercise, exercise.graded[0], ()).mark(Cell(answer))[1].verdict.value


@pytest.mark.parametrize(
    ("function", "options", "right", "wrong"),
    [
        ("x^n", {}, "n x^(n-1)", "n |x|^(n-1)"),
        ("x^n", {}, "n x^n/x", "n x^(n-1) sign(x)"),
        ("x^n |x|", {}, "(n+1) x^(n-1) |x|", "(n+1) x^n"),
        ("x^n x^(1/3)", {}, "(n+1/3) x^(n-1) x^(1/3)", "(n+1/3) |x|^(n-2/3)"),
        ("x^n", {"at": -1}, "n (-1)^(n-1)", "n"),
        ("x^(2n)", {"at": -1}, "-2n", "2n"),
    ],
)
@pytest.mark.parametrize("values", ["{2, 3}", "{1, 2}"])
def test_a_whole_exponent_is_marked_at_negative_bases_too(function, options, right, wrong, values):
    found = [verdict(answer, function, [f"n in {values}"], **options) for answer in (right, wrong)]
    assert found == ["correct", "incorrect"]


@pytest.mark.parametrize(
    ("function", "slope"),
    [("cbrt(x)^pi", "pi x^(pi/3 - 1)/3"), ("cbrt(x)^x", "x^(x/3) (ln(x) + 1)/3"), ("cbrt(x)^0.6", "x^(-4/5)/5")],
)
def test_a_power_of_a_cube_root_is_printed_so_that_it_reads_back(function, slope):
    printed = plain(symopt.Function(function).derivative().tree)
    assert symopt.check(printed, key=slope, domain="x > 0").verdict == "correct"


@pytest.mark.parametrize(
    "function", ["|a x|", "|a x + b|", "sqrt(a x + b)", "(a x)^(1/3)", "asin(a x + b)", "|max(x, a)|"]
)
def test_a_parameter_that_can_flatten_an_edge_needs_an_assumption(function):
    assert "assume, for example, a > 0" in str(symopt.Function(function, variables="x").derivative())
    assert not isinstance(symopt.Function(function, variables="x", assume="a != 0").derivative(), Undecided)


@pytest.mark.parametrize("function", ["1/sqrt(a x + b)", "ln|a x + b|", "|a x - 1|", "sqrt(x^2 + a)", "max(a x, 0)"])
def test_no_assumption_is_asked_for_where_the_formula_holds(function):
    assert not isinstance(symopt.Function(function, variables="x").derivative(), Undecided)


def test_an_arcsine_that_rests_at_its_end_is_flat_there():
    slope = symopt.Function("asin(min(x, 1))").derivative().expr
    (x,) = slope.free_symbols
    assert [slope.subs(x, at) for at in (0, 2)] == [1, 0]


@pytest.mark.parametrize(("function", "at"), [("a |x|", 0), ("|a| x", 1)])
def test_a_kink_leaves_a_derivative_by_a_parameter_undecided(function, at):
    found = symopt.Function(function, variables="x").derivative(wrt="a", at=at)
    assert isinstance(found, Undecided)
    assert "report" not in str(found)


def test_a_base_that_a_parameter_can_flatten_is_left_out():
    assert str(symopt.Function("(a x)^p", variables="x", assume="p > 0").derivative()).endswith("where a*x != 0")
    assert verdict("a n (a x + b)^(n - 1)", "(a x + b)^n") == "correct"
