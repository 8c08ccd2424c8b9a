"""Keys at the edge of a domain: open ends, points outside it, and which bases a power takes. All are worked by hand."""

import pytest
import sympy as sp

from symopt import Function, InputError, Undecided

GAP = r"x + \begin{cases} 0 & x <= 0 \\ 5 & x > 1 \end{cases}"


def test_a_condition_does_not_close_the_domain_where_it_is_undefined():
    function = Function("x + y", domain=["ln(x) <= 1", "ln(y) <= 1"])  # the square (0, e] by (0, e]
    assert function.maximize().value == 2 * sp.E
    least = function.minimize()
    assert isinstance(least, Undecided) or (least.value, least.points) == (0, ())


def test_a_decimal_exponent_needs_a_base_of_at_least_zero():
    assert Function("x^0.6 y^0.4", domain="x + y = 10").maximize().points == ((6, 4),)  # the shares are the exponents
    assert Function("x^0.6").minimize().points == ((0,),)
    assert Function("x^(3/5)").minimize().value == -sp.oo


def test_a_parameter_in_an_exponent_allows_a_base_of_zero():
    assert Function("f(x) = |x|^p", assume="p >= 1").convexity().curvature == "convex"
    likelihood = Function("f(p) = p^k (1 - p)^(n - k)", domain="0 <= p <= 1", assume=["k > 0", "n > k"])
    assert likelihood.minimize().points == ((0,), (1,))


def test_a_whole_exponent_allows_a_negative_base():
    assert Function("f(x) = x^n", assume="n in {2, 4}").derivative(at=-1).expr.subs(sp.Symbol("n", real=True), 2) == -2


@pytest.mark.parametrize(
    ("text", "domain", "method", "options"),
    [
        ("x^2", ["x in {1, 2, 3}"], "classify", {"at": 0}),
        ("sqrt(x)^6", [], "classify", {"at": 0}),
        ("x^2 + y^2", ["x >= 0"], "classify", {"at": (0, 0)}),
        ("x^2", ["x != 0"], "taylor", {"about": 0}),
        ("x^2", ["x < -1 or x > 1"], "derivative", {"at": 0}),
        (GAP, [], "derivative", {"at": 0}),
    ],
)
def test_a_point_outside_the_domain_or_at_its_end_is_refused(text, domain, method, options):
    with pytest.raises(InputError, match="domain"):
        getattr(Function(text, domain=domain), method)(**options)


def test_the_question_prints_a_condition_that_an_exponent_implies(cli, tmp_path):
    (tmp_path / "sheet.toml").write_text("[[exercise]]\nfunction = 'x^0.6 - x'\nparts = ['argmax']\n")
    assert "where x >= 0" in cli("solve", tmp_path / "sheet.toml").out.replace("≥", ">=")


def test_an_authors_key_is_not_called_proved(cli, tmp_path):
    (sheet := tmp_path / "sheet.toml").write_text("[[exercise]]\nparts = [{ ask = 'answer', key = '2x' }]\n")
    (exercise,) = cli("solve", sheet, "--json").json["exercises"]
    assert exercise["parts"][0]["source"] == "author"
    assert "not proved" in cli("solve", sheet).out and "not proved" in cli("validate", sheet).out
