"""The lines of worked iterations and step sizes, against arithmetic that was done on paper."""

import pytest
from sympy import Rational

from symopt import Function
from symopt.descent.digits import Truncated
from symopt.descent.exact import Method
from symopt.descent.step_sizes import best_step, stable_steps
from symopt.descent.worked import iterate
from symopt.evidence import Chain, InputError, Table, Working
from symopt.notation.prose import plain


def point(*numbers):
    return tuple(map(Rational, numbers))


def lines(result):
    found = []
    for shown in (shown for each in result.steps for shown in each.shown):
        if isinstance(shown, Chain):
            found.append(" = ".join(map(plain, shown.members)))
        elif isinstance(shown, Working):
            found += [plain(shown.start), *(plain(move.line) for move in shown.moves)]
        elif isinstance(shown, Table):
            found += [" | ".join(map(plain, row)) for row in shown.rows]
    return found


def test_a_decimal_step_is_worked_in_decimals():
    found = iterate(Method(Function("ln(1 + x)").problem, point(1), 2, step=point("0.1")))
    assert {"x_1 = 1 - 0.1*0.5 = 0.95", "x_2 = 0.95 - 0.1*0.512820… = 701/780 = 0.898717…"} <= set(lines(found))
    assert plain(found.answer) == "x_2 = 701/780 ≈ 0.898718"


def test_a_line_search_shows_each_trial():
    found = iterate(Method(Function("w^4 - 2w").problem, point(0), 1, search=point(2, "0.5")))
    assert {"2 | 4 | 248", "1 | 2 | 12", "0.5 | 1 | -1", "w_1 = 0 - 0.5*(-2) = 1"} <= set(lines(found))


def test_a_point_beyond_a_bound_is_not_called_the_iterate():
    found = iterate(Method(Function("(w + 1)^2", domain=["w >= 0"]).problem, point(1), 1, step=point("0.75")))
    assert "1 - 0.75*4 = -2" in lines(found) and "w_1 = 0" in plain(found.steps[-1].text)


def test_newtons_step_inverts_the_hessian():
    found = lines(iterate(Method(Function("x^4 + x y + (1 + y)^2").problem, point(1, -1), 1)))
    assert any(line.endswith("(1/23)*[[2, -1], [-1, 12]]*[3, 1] = [5/23, 9/23]") for line in found)


def test_the_best_step_is_the_lowest_point_of_a_parabola():
    assert lines(best_step(Function("x^2 + 8y^2").problem, point(4, 1)))[-2:] == ["4224*eta - 320 = 0", "eta = 5/66"]


@pytest.mark.parametrize(
    ("formula", "line"),
    [
        ("x^2 + x y + 2y^2", "lambda^2 - 6*lambda + 7 = 0"),
        ("3(w - 1)^2", "eta < 1/3"),
        ("x^2 + 8y^2", "eta < 1/8"),
    ],
)
def test_stable_steps_show_their_working(formula, line):
    assert line in lines(stable_steps(Function(formula).problem))


@pytest.mark.parametrize(("formula", "words"), [("(w - 3)^2 + 2w", "w = 2,"), ("(x - 1)^2 + 2(y + 3)^2", "= (1, -3),")])
def test_stable_steps_state_the_minimizer(formula, words):
    (text,) = (
        plain(each.text) for each in stable_steps(Function(formula).problem).steps if each.rule == "descent.error"
    )
    assert words in text


@pytest.mark.parametrize(
    ("formula", "update"),
    [
        ("2x^2 + y^2", "x_(t+1) = x_t - 4*η x_t = (1 - 4*η) x_t"),
        ("(x - 1)^2 + 3(y + 2)^2", "y_(t+1) + 2 = y_t + 2 - 6*η (y_t + 2) = (1 - 6*η) (y_t + 2)"),
    ],
)
def test_a_diagonal_hessian_needs_no_eigenvectors(formula, update):
    found = stable_steps(Function(formula).problem)
    assert update in [line.replace("eta", "η") for line in lines(found)]
    assert not any("eigen" in plain(each.text) for each in found.steps)


def test_any_other_hessian_is_shown_and_the_error_is_defined():
    found = stable_steps(Function("x^2 + x y + 2y^2").problem)
    words = " ".join(plain(each.text) for each in found.steps)
    assert "H = [[2, 1], [1, 4]]" in lines(found) and "is quadratic" in words and "the error after" in words
    assert "reverses" in plain(found.steps[-1].shown[0].moves[-1].note)


@pytest.mark.parametrize(
    ("value", "digits"),
    [
        (Rational(40, 41), "0.975609"),
        (Rational(-200, 3), "-66.6666"),
        (Rational(2, 300), "0.00666666"),
        (1 - Rational(1, 3**60), "0.999999"),
        (1 + Rational(1, 3**60), "1.00000"),
        (Rational(2 * 10**30, 3), "6.66666e29"),
    ],
)
def test_dots_follow_true_digits(value, digits):
    assert Truncated(value).decimal(6) == digits


def test_newtons_step_stacks_no_fractions():
    found = lines(iterate(Method(Function("x^2 - 2ln(x)").problem, point(2), 2)))
    assert found[-1] == "x_2 = 0.8 - (-0.9)/5.125 = 40/41 = 0.975609…"
    assert "1/3 - (1/9)*3/2" in lines(iterate(Method(Function("x^3/3").problem, point("1/3"), 1)))[-1]


def test_the_last_step_reaches_the_fraction_in_the_answer():
    assert "= 1979/2178 =" in lines(iterate(Method(Function("x^4 - 3x").problem, point(1), 2)))[-1]


def test_iterates_of_very_many_digits_are_shown():
    """Newton's method takes x to -x^3 here, and 2^(3^10) is 10^17775.520214."""
    found = iterate(Method(Function("sqrt(1 + x^2)").problem, point(2), 10))
    assert "3.31" in plain(found.answer) and "e17775" in plain(found.answer)


def test_no_step_is_taken_from_an_end_of_the_formula():
    with pytest.raises(InputError, match="end of the domain"):
        iterate(Method(Function("x^2 + sqrt(x)^4").problem, point(0), 1, step=point(1)))


def test_the_step_size_takes_no_letter_of_the_start():
    assert str(Function("x^2", "x", assume="eta > 0").best_step("eta")) == "alpha = 1/2"


def test_a_start_has_a_value_for_all_that_is_assumed():
    with pytest.raises(InputError, match="may have no value"):
        Function("x^2", "x").best_step("1/a")
    assert str(Function("x^2", "x", assume="a > 0").best_step("1/a")) == "eta = 1/2"


def test_an_iterate_whose_digits_are_lost_is_undecided():
    """Newton's method takes x to 3x^2/(2 + 6x), which is never 0."""
    assert "lost to cancellation" in str(iterate(Method(Function("x^2 + x^3").problem, point(1), 40)).reason)
