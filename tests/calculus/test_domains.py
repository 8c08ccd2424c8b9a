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


@pytest.mark.parametrize("domain", ["x <= -1 or sqrt(x) >= 2", "sqrt(x) >= 2 or x <= -1"])
def test_one_option_of_a_domain_requires_nothing_of_the_other(domain):
    assert Function("(x + 3)^2", domain=domain).minimize().points == ((-3,),)
    assert Function("x", domain=["x in {-20, -19, ..., 20}", domain]).minimize().value == -20


def test_the_condition_of_a_case_needs_a_value_only_where_it_is_reached():
    function = Function(r"\begin{cases} (x + 1)^2 & x <= 0 \\ 1 & ln(x) < 1 \\ 2 & \text{otherwise} \end{cases}")
    assert function.minimize().points == ((-1,),)


@pytest.mark.parametrize("text", ["(-2)^x", "0^x + x", "x^2 + 0 sqrt(x - x - 1)"])
def test_a_formula_that_is_defined_nowhere_is_refused(text):
    with pytest.raises(InputError, match="no real value"):
        Function(text)


def test_a_power_of_a_base_that_may_be_zero_is_not_positive():
    scaled = Function("f(x) = b^a (b + 1) x^2", assume=["b >= 0", "a > 0"])  # it is constant for b = 0
    assert "if b = 0, the minimum is taken on (-oo, oo)" in repr(scaled.minimize())
    assert Function("f(x) = b^a (b + 1) x^2", assume=["b > 0", "a > 0"]).minimize().points == ((0,),)
    assert not Function("f(x) = |x|^a (x^2 + 1)", assume="a > 0").invariance("ln(|x|^a (x^2 + 1))").same


def test_a_power_of_a_piece_that_is_zero():
    least = Function("f(x) = max(x, 0)^a", assume="a > 1").minimize()
    assert (least.value, least.families[0].interval.has_high) == (0, True)


@pytest.mark.parametrize(
    ("text", "assume", "curvature"),
    [
        ("|x - 1|^p + |x|^p", "p >= 1", "convex"),
        ("|x - y|^p + |x|^p", "p >= 1", "convex"),
        ("(x^2 + y^2 + |x|)^pi", None, "convex"),
    ],
)
def test_the_rules_of_convexity_take_any_exponent(text, assume, curvature):
    assert Function(text, "x y" if "y" in text else "x", assume=assume).convexity().curvature == curvature


def test_an_edge_on_which_a_condition_divides_by_zero():
    least = Function("x + y", domain=["x/y >= 1", "y >= 0"]).minimize()  # the wedge 0 < y <= x
    assert (least.value, least.points) == (0, ())


def test_a_kink_at_which_a_power_of_a_parameter_has_no_slope():
    well = Function("(x^2 - 1)^n + y^2", variables="x y", assume="n in {2, 4}")  # two valleys, with a ridge between
    assert well.convexity().curvature.value == "neither"
