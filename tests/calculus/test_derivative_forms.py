"""Derivatives end in the form that a textbook would box, and their steps run forwards."""

import pytest

from symopt import Function
from symopt.evidence import Working
from symopt.notation.prose import plain


@pytest.mark.parametrize(
    ("function", "boxed"),
    [
        ("x^3 - 3x^2", "3*x^2 - 6*x"),
        ("x(x - 1)^2", "(x - 1)*(3*x - 1)"),
        ("x(12 - 2x)^2", "12*(2 - x)*(6 - x)"),
        ("sin(x)^3 cos(2x)", "sin(x)^2*(3*cos(x)*cos(2*x) - 2*sin(x)*sin(2*x))"),
        ("asin(tanh(x))", "sech(x)"),
        ("ln(1 + e^(-x))", "-1/(e^x + 1)"),
        ("3.2e^(-0.4x)", "-1.28*e^(-0.4*x)"),
        ("(50 - 0.5x)x - 0.02x^2", "50 - 1.04*x"),
        ("0.5x^2 + x/4", "x + 1/4"),
        ("(2x + 1)^3 (x - 1)^2", "2*(x - 1)*(2*x + 1)^2*(5*x - 2)"),
        ("x^2 + 8/x", "2*x - 8/x^2"),
        ("sin(x)/(1 + cos(x))", "1/(1 + cos(x))"),
        ("x^2 e^(-x)/(1 + x)", "x*(2 - x^2)*e^(-x)/(1 + x)^2"),
        ("x/sqrt(x^2 + 1)", "1/(x^2 + 1)^(3/2)"),
        ("ln(x + sqrt(x^2 + 1))", "1/sqrt(x^2 + 1)"),
        ("ln(sec(x) + tan(x))", "sec(x)"),
        ("e^x sin(x)", "e^x*(sin(x) + cos(x))"),
        ("(x + 1)/(x - 1) + x", "1 - 2/(x - 1)^2"),
        ("sqrt(x) ln(x)", "(ln(x) + 2)/(2*sqrt(x))"),
        ("x^2 atan(1/x)", "2*x*atan(1/x) - x^2/(x^2 + 1)"),
        ("x sqrt(4 - x^2)", "2*(2 - x^2)/sqrt(4 - x^2)"),
        ("x^sin(x)", "x^sin(x)*(cos(x)*ln(x) + sin(x)/x)"),
        ("x^x", "x^x*(ln(x) + 1)"),
        ("asin(x/3)", "1/sqrt(9 - x^2)"),
        ("acos(2x/5)", "-2/sqrt(25 - 4*x^2)"),
        ("atan(x/2)", "2/(4 + x^2)"),
        ("2^(2/3) x", "4^(1/3)"),
        (r"x \log_4(x)", "log_4(x) + 1/ln(4)"),
        ("sigmoid(x)", "sigmoid(x)*(1 - sigmoid(x))"),
        ("exp(-x^2/2)", "-x*exp(-x^2/2)"),
    ],
)
def test_the_final_form(function, boxed):
    assert plain(Function(function).derivative().tree) == boxed


def test_two_variables_keep_one_exponential_and_the_root_as_typed():
    assert plain(Function("e^(-x^2 - y^2)").gradient().tree) == "[-2*x*e^(-x^2 - y^2), -2*y*e^(-x^2 - y^2)]"
    assert "sqrt(16 - (x - 3)^2 - y^2)" in plain(Function("sqrt(16 - (x - 3)^2 - y^2)").gradient().tree)


def test_parts_come_first_and_the_result_last():
    steps = Function("f(x) = x^2 e^(-x)/(1 + x)").derivative().steps
    texts = [plain(each.text) for each in steps]
    assert "quotient rule" in texts[0] and "u = x^2*e^(-x) and v = 1 + x" in texts[0] and "product rule" in texts[1]
    (working,) = steps[-1].shown
    assert isinstance(working, Working) and all(move.note for move in working.moves[1:])


@pytest.mark.parametrize("function", ["x^3 - 3x + 1", "sin(3x)", "2cos(x) + e^x"])
def test_what_is_done_at_sight_takes_one_line(function):
    (only,) = Function(function).derivative().steps
    assert len(only.shown) == 1 and not isinstance(only.shown[0], Working)


def workings(result):
    return [line for each in result.steps for line in each.shown if isinstance(line, Working)]


def notes(working):
    return [plain(move.note) for move in working.moves if move.note]


@pytest.mark.parametrize("function", ["x e^(-x^2/2)", "ln(x)/x^2", "(x^2 - 1)^3", "(2x + 1)^3 (x - 4)^2"])
def test_a_common_factor_is_taken_out_first_and_stays_out(function):
    result = Function(function).derivative(order=2)
    assert notes(workings(result)[-1])[0].startswith(("take out", "cancel"))
    assert not any("computer" in note for each in workings(result) for note in notes(each))
    rules = [move.rule for move in workings(result)[-1].moves]
    assert rules.index("algebra.common-factor") < [*rules, "algebra.multiply-out"].index("algebra.multiply-out")


def test_a_bracket_gets_its_chain_rule_and_is_kept_as_a_factor():
    _, part, last = Function("x(12 - 2x)^2").derivative().steps
    assert plain(part.text) == "Find v' by the chain rule:"
    assert plain(part.shown[0].members[-1]) == "-4*(12 - 2*x)"
    assert "(12 - 2*x)*(12 - 6*x)" in [plain(move.line) for move in last.shown[0].moves]


def test_a_part_is_differentiated_only_once():
    texts = [plain(each.text) for each in Function("x e^(-x^2/2)").derivative(order=2).steps]
    assert sum(text.startswith("Find v'") for text in texts) == 1 and "found above" in texts[-1]


def test_small_moves_share_a_line():
    assert all(len(each.moves) <= 2 for each in workings(Function("ln(x^2 + y^2)").hessian()))


def test_a_bracket_keeps_the_order_of_its_terms():
    last = workings(Function("e^(-2x) cos(3x)").derivative(order=2))[-1]
    assert all("2*cos(3*x) + 3*sin(3*x)" in plain(move.line) for move in last.moves[:2])


def test_leads_and_notes_say_what_is_done():
    assert "term by term, with the chain rule for (w - 3)^2" in plain(
        Function("(w - 3)^2 + 2w").derivative().steps[0].text
    )
    assert notes(workings(Function("x/3 + x/6").derivative())[0]) == ["add the numbers"]
    (line,) = Function("2 pi r^2 + 1000/r").derivative(order=2).steps[-1].shown
    assert not any("d/dr" in plain(member) for member in line.members)


def test_a_hessian_takes_two_steps_and_a_point_is_put_in():
    assert len(Function("x^2 y + y^3").hessian().steps) == 2
    last = Function("x/(x^2 + 1)").derivative(at=2).steps[-1]
    assert plain(last.shown[0].members[1]) == "(1 - 2^2)/(2^2 + 1)^2"


def test_logarithms_lose_no_zero_of_the_function():
    result = Function("(x + 1)(x - 2)^3/(x + 3)^2").derivative()
    assert "logarithms" in plain(result.steps[0].text)
    assert result.expr.subs(result.problem.variables[0], -1) * 4 == -27


@pytest.mark.parametrize(
    ("function", "kept", "lost"),
    [
        ("x exp(-x)", "exp(-x)", "e^"),
        (r"\log_4(x^2 + 1)", "log_4(x^2 + 1)", "ln(x^2"),
        ("x^2/(1 + x)", "1 + x", "x + 1"),
    ],
)
def test_a_solution_keeps_the_authors_notation(cli, function, kept, lost):
    printed = cli("solve", function, "--ask", "derivative", "--ask", "classify").out
    assert kept in printed and lost not in printed


def displays(result):
    return [line for each in result.steps for line in each.shown]


def printed(result):
    rows = (
        [move.line for move in line.moves] if isinstance(line, Working) else getattr(line, "members", ())
        for line in displays(result)
    )
    return [*(plain(each.text) for each in result.steps), *(plain(member) for row in rows for member in row)]


@pytest.mark.parametrize(
    "function", ["x^2 e^(-x/2)", "x e^(-x/3)", "x^3 e^(2x/3)", "x sqrt(4 - x/2)", "(x/2 - 1)^3 e^x", "x^2 sin(x/2)"]
)
def test_numeric_fractions_come_out_at_most_once(function):
    found = Function(function).derivative(order=2)
    for working in (line for line in displays(found) if isinstance(line, Working)):
        assert sum(move.rule == "algebra.common-denominator" for move in working.moves) <= 1
    assert "sqrt(2)" not in " ".join(printed(found))


@pytest.mark.parametrize(
    ("function", "order", "shown"),
    [
        ("x^2 e^(-x/2)", 2, "(2 - x - (1/2)*x*(2 - x/2))*e^(-x/2)"),
        ("x sqrt(4 - x/2)", 1, "(16 - 3*x)/(4*sqrt(4 - x/2))"),
        ("x^2 sqrt(5 - x)", 1, "(1/2)*(5 - x)^(-1/2)*(-1)"),
        ("sqrt(1 + x)", 3, "(3/8)*(1 + x)^(-5/2)"),
        ("1/(1 + 2x)", 2, "4*(1 + 2*x)^(-3)*2"),
        ("ln(1 + 3x)", 2, "-3*(1 + 3*x)^(-2)*3"),
        ("asin(x/3)", 1, "For the chain rule, write c(x) as asin(u), with u = x/3."),
        ("2x(12 - x^2)", 1, "24*x - 2*x^3"),
        ("p(600 - 15p)", 1, "Multiply out first:"),
        ("x^cos(x)", 1, "Take logarithms, for x > 0:"),
        ("(x^2 + 1)^x", 1, "Take logarithms:"),
    ],
)
def test_the_working_shows(function, order, shown):
    assert shown in printed(Function(function).derivative(order=order))


def test_letters_go_before_a_function_and_stay_with_their_terms():
    lines = printed(Function("x^2 y^3 + cos(x y)").gradient())
    assert "3*x^2*y^2 - x*sin(x*y)" in lines
    assert not any("sin(x*y)*x" in line or "x*(3*" in line for line in lines)


def test_factoring_keeps_the_sign():
    assert "-6*y*(y + 1) = 0" in " ".join(printed(Function("6x^2 - 2x^3 + 3y^2 + 6x y").stationary_points()))


def test_taylor_derivatives_come_before_their_table():
    text = " ".join(printed(Function("sqrt(1 + x)").taylor(about=0, degree=3)))
    assert text.rindex("use the power rule") < text.index("Evaluate these at the point")
