"""Formulas with vectors mean what they do in matrix algebra."""

import numpy as np
import pytest

from symopt import Function, InputError, gradient_descent
from symopt.calculus.matrices import derivatives

A, U, Y = np.array([[1, 2, 0], [3, 5, 1], [0, 4, 1]]), np.array([1, 2, -1]), np.array([2, 7, 3])
W = np.array([2, -1, 3])


def function(formula, **more):
    return Function(formula, variables="w", data={"A": A, "u": U, "y": Y, "d": 3}, **more)


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        (r"(Aw)^T(Aw)", (A @ W) @ (A @ W)),
        (r"w^T (u u^T) w", (U @ W) ** 2),
        (r"w^T (A + u y^T) w", W @ (A + np.outer(U, Y)) @ W),
        (r"w^T (\sum_{i=1}^3 a_i a_i^T) w", W @ A.T @ A @ W),
        (r"\|w - u^T w y\|^2", sum((W - (U @ W) * Y) ** 2)),
        (r"\|u^T w A w\|^2", sum(((U @ W) * (A @ W)) ** 2)),
        (r"\|A w - (u^T w) y\|^2", sum((A @ W - (U @ W) * Y) ** 2)),
        (r"\|w^T A - y\|^2", sum((W @ A - Y) ** 2)),
        (r"\|w^T A^T\|^2", sum((W @ A.T) ** 2)),
        (r"\|w\|^2 - 2 w_1", W @ W - 2 * W[0]),
        (r"\|w\|^2 + a_2^T w", W @ W + A[1] @ W),
        (r"\|(u - y)^T w\|^2", ((U - Y) @ W) ** 2),
        (r"\|(A + A^T) w - y\|^2", sum(((A + A.T) @ W - Y) ** 2)),
    ],
)
def test_values_are_those_of_matrix_algebra(formula, value):
    c = function(formula)
    assert c(*W.tolist()) == value
    assert c.to_numpy().value(W) == pytest.approx(value)


@pytest.mark.parametrize(
    "formula", [r"w^T A^{-1} w", r"w^T A^2 w", r"w^T (1/A) w", r"\|w w^T - A\|^2", r"\|A w - u \cdot w y\|^2"]
)
def test_what_is_not_meant_entry_by_entry_is_refused(formula):
    with pytest.raises(InputError, match=r"matrix|which vectors"):
        function(formula).gradient()


@pytest.mark.parametrize(
    ("formula", "form"),
    [
        (r"(w^T A) u", "= A*u,"),
        (r"\|w^T A - y\|^2", "= 2*A*(A^T*w - y),"),
        (r"\|A w + w_1 - y\|^2", "2*ones^T*(A*w + w_1 - y) for w_1 alone"),
        (r"y^T e^{A w}", "= A^T*(y ⊙ e^(A*w)),"),
        (r"\|w\|_1", "= sign(w), where no entry of w is 0"),
    ],
)
def test_vector_form_of_a_gradient(formula, form):
    assert form in repr(function(formula).gradient())


@pytest.mark.parametrize("domain", ["w != 0", "w <= 1, w != 0", "-1 <= w != 0"])
def test_vectors_differ_if_one_entry_does(domain):
    c = Function(r"\|w - u\|^2", variables="w", domain=domain, data={"u": [0, 1]})
    assert c.minimize().points == ((0, 1),)


def test_one_number_differs_from_every_entry():
    with pytest.raises(InputError):
        Function("w^2", variables="w", domain="w != x", data={"x": [1, 2]})(1)


def test_an_assumption_about_a_vector_is_part_of_the_domain():
    c = Function(r"\|w - u\|^2", variables="w", assume="w >= 0", data={"u": [-1, 2]})
    assert c.minimize().points == ((0, 2),)


def test_a_set_of_vectors_does_not_mix_their_entries():
    c = function(r"\|w\|^2", domain="w in {u, y}")
    assert c(1, 2, -1) == 6
    with pytest.raises(InputError):
        c(1, 7, 3)


def test_each_side_of_or_holds_in_every_entry():
    c = function(r"\|w\|^2", domain="w <= 0 or w >= 2")
    assert c(2, 2, 3) == 17
    with pytest.raises(InputError):
        c(0, 2, 3)


def test_the_domain_can_lengthen_a_vector():
    c = Function(r"\sum_{i=1}^2 w_i^2", variables="w", domain=r"\sum_{i=1}^3 w_i = 1")
    assert c.minimize().points == ((0, 0, 1),)


@pytest.mark.parametrize(
    ("conditions", "nearest"),
    [
        ({"domain": "y_i w_i >= 0"}, [(0, 0)]),
        ({"domain": "w_i (1 - w_i) >= 0"}, [(0, 1)]),
        ({"domain": "w_i <= i - 1"}, [(-1, 1)]),
        ({"domain": "y_i x_i^T w >= 1"}, [(1, -1)]),
        ({"domain": "w_i + 1 != 0"}, []),
        ({"assume": "w_i >= 0"}, [(0, 2)]),
    ],
)
def test_a_condition_with_a_free_index_holds_for_each_value(conditions, nearest):
    data = {"u": [-1, 2], "y": [1, -1], "X": [[1, 0], [0, 1]]}
    assert list(Function(r"\|w - u\|^2", variables="w", data=data, **conditions).minimize().points) == nearest


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        (r"\|w - 2u\|^2", sum((W - 2 * U) ** 2)),
        (r"\|2w + 1 - u\|^2", sum((2 * W + 1 - U) ** 2)),
        (r"\|A (w - A u)\|^2", sum((A @ (W - A @ U)) ** 2)),
        (r"\|w - \sum_{i=1}^3 y_i a_i\|^2", sum((W - Y @ A) ** 2)),
        (r"\sum_{i=1}^3 \sum_{j=i+1}^3 (w_i - w_j)^2", 9 + 1 + 16),
    ],
)
def test_a_vector_has_the_length_that_the_formula_gives_it(formula, value):
    assert function(formula)(*W.tolist()) == value


@pytest.mark.parametrize(
    ("formula", "coordinates"),
    [(r"\|w - v\|^2 + \|w\|^2", 6), (r"\|A w + v - y\|^2", 4), (r"\|w u + v - y\|^2", 2), (r"\|w + v - y\|^2", 6)],
)
def test_only_an_intercept_is_a_number_beside_vectors(formula, coordinates):
    c = Function(formula, variables=["w", "v"], data={"A": A, "u": U, "y": Y, "d": 3})
    assert len(c.gradient().expr) == coordinates


@pytest.mark.parametrize(
    ("formula", "domain"),
    [(r"\|w\|^2", "1^T w = 1"), (r"w^T (A + 2I) w", []), (r"w^T A w/w^T w", []), (r"\|w\|^2", "w >= A")],
)
def test_nothing_is_spread_over_entries_that_it_does_not_have(formula, domain):
    with pytest.raises(InputError, match=r"in data|in brackets"):
        function(formula, domain=domain).gradient()


def test_a_bound_by_rows_holds_for_each_row():
    assert function(r"\|w\|^2", domain="w_i >= a_i").minimize().points == ((2, 5, 4),)


def test_a_wrong_vector_form_is_refuted(monkeypatch, refuted_keys):
    monkeypatch.setattr(derivatives, "slope", lambda expr, x: 2 * expr.diff(x))
    assert "a check refutes" in repr(function(r"\|w\|^2").gradient())
    refuted_keys.write_text("")


@pytest.mark.parametrize(
    "formula", [r"\sum_{i=1}^2 \sum_{j=1}^2 (w_{ij} - i)^2", r"\sum_{i=1}^3 \sum_{j=1}^1 u_{ij} w_i"]
)
def test_two_indices_are_not_multiplied(formula):
    with pytest.raises(InputError, match="two indices"):
        function(formula).minimize()


def test_a_bound_compares_entries_with_the_same_index():
    assert function(r"\sum_{i=1}^3 (w_i - 3)^2", domain="w_i <= y_i").minimize().points == ((2, 3, 3),)
    with pytest.raises(InputError, match="different entries"):
        function(r"\sum_{i=0}^2 (w_i - 3)^2", domain="w_i <= y_i").minimize()


@pytest.mark.parametrize(("formula", "direction"), [(r"\|y - w A u\|^2", A @ U), (r"\|w A^T u - y\|^2", A.T @ U)])
def test_a_variable_before_a_matrix_is_a_number(formula, direction):
    ((step,),) = function(formula).minimize().points
    assert float(step) == pytest.approx(direction @ Y / (direction @ direction))


@pytest.mark.parametrize("formula", [r"\|A w + (v - y)\|^2", r"\|(y - v) - A w\|^2", r"\|A w - (y - v)\|^2"])
def test_an_intercept_is_a_number_in_brackets_too(formula):
    c = Function(formula, variables=["w", "v"], data={"A": A, "y": Y})
    assert c(*W.tolist(), 5) == sum((A @ W + 5 - Y) ** 2)


@pytest.mark.parametrize(
    ("formula", "residual"),
    [(r"\|(y - v)/2 - A w\|^2", (Y - 5) / 2 - A @ W), (r"\|3(A w - u) + 2(v - y)\|^2", 3 * (A @ W - U) + 2 * (5 - Y))],
)
def test_an_intercept_is_a_number_in_a_scaled_sum(formula, residual):
    c = Function(formula, variables=["w", "v"], data={"A": A, "y": Y, "u": U})
    assert float(c(*W.tolist(), 5)) == pytest.approx(residual @ residual)


@pytest.mark.parametrize("formula", [r"\|2(w - y) - 2v\|^2", r"\|2(w - v) - 2y\|^2"])
def test_scaling_a_sum_leaves_its_variables_vectors(formula):
    c = Function(formula, variables=["w", "v"], data={"y": Y})
    assert c(*W.tolist(), *U.tolist()) == 4 * sum((W - Y - U) ** 2)


def test_a_condition_makes_a_vector_of_what_is_added_to_one():
    c = Function(r"\|w - y\|^2", variables=["w", "v"], data={"y": Y}, domain=r"\|w - v\|^2 <= 100")
    assert len(c.gradient().expr) == 6


@pytest.mark.parametrize("formula", [r"\|t w\|^2", r"\|w/t\|^2"])
def test_a_scale_in_a_norm_is_not_taken_for_a_vector(formula):
    with pytest.raises(InputError, match="not clear whether t"):
        Function(formula, variables=["w", "t"], data={"d": 2}).gradient()


@pytest.mark.parametrize(
    "formula",
    [
        r"\|t w - u\|^2",
        r"\|w/t - u\|^2",
        r"\|w - t u\|^2",
        r"\|w - A^T t\|^2",
        r"\|w - \sum_{i=1}^3 t_i a_i\|^2",
        r"\sum_{i=1}^{d-1} w_i^2 + \|w\|^2 + t",
    ],
)
def test_a_length_that_can_be_read_in_two_ways_is_refused(formula):
    with pytest.raises(InputError, match="not clear"):
        Function(formula, variables=["w", "t"], data={"A": A, "u": U, "d": 3}).gradient()


@pytest.mark.parametrize(("formula", "residual"), [(r"\|t w - u\|^2", 5 * W - U), (r"\|w - t u\|^2", W - 5 * U)])
def test_another_term_may_say_which_variable_is_the_vector(formula, residual):
    c = Function(formula + r" + \|w\|^2", variables=["w", "t"], data={"u": U, "d": 3})
    assert c(*W.tolist(), 5) == residual @ residual + W @ W


@pytest.mark.parametrize("bound", [r"\|w\|^2 <= t", "w^T w <= t"])
def test_a_norm_in_the_domain_makes_a_vector(bound):
    c = Function("t", variables=["w", "t"], domain=[bound, "w >= 1"], data={"d": 3})
    assert c.minimize().value == 3


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        (r"\|u^T (2w) - 1\|^2", (2 * U @ W - 1) ** 2),
        (r"\sum_{i=1}^3 \|a_i^T (w - 1) - y_i\|^2", np.sum((A @ (W - 1) - Y) ** 2)),
        (r"u^T w^2", U @ W**2),
    ],
)
def test_what_transposed_data_multiply_is_a_vector(formula, value):
    assert function(formula)(*W.tolist()) == value


@pytest.mark.parametrize(
    "formula", [r"\sum_{i=1}^3 \|u_i w - 1\|^2", r"\|w - u^T u\|^2", r"\sum_{i=1}^3 \|w - y_i\|^2"]
)
def test_a_norm_of_a_number_is_refused_where_d_is_given(formula):
    with pytest.raises(InputError, match="not clear whether w"):
        function(formula).gradient()


def test_an_intercept_in_a_norm_of_a_number_stays_a_number():
    formula = r"\sum_{i=1}^3 \|a_i^T w + b - y_i\|^2"
    c = Function(formula, variables=["w", "b"], data={"A": A, "y": Y, "d": 3})
    assert c(*W.tolist(), 5) == np.sum((A @ W + 5 - Y) ** 2)


def test_an_entry_cannot_be_a_variable_too():
    with pytest.raises(InputError, match="both a variable and an entry"):
        Function(r"\|w - u\|^2 + w_1^2", variables=["w", "w_1"], data={"u": U}).minimize()


@pytest.mark.parametrize("last", ["3", "n"])
def test_a_given_value_fills_a_letter_outside_a_sum_and_not_its_index(last):
    c = Function(rf"\sum_{{k=1}}^{{{last}}} (w - k)^2 + k w", variables="w", data={"n": 3, "k": 5})
    assert c(7) == 6**2 + 5**2 + 4**2 + 5 * 7


def test_an_intercept_beside_an_inner_product_is_one_number():
    c = Function(r"\|b + u^T w - y\|^2", variables="w b", data={"u": U, "y": Y}, shapes={"w": [3]})
    assert c(*W.tolist(), 5) == np.sum((5 + U @ W - Y) ** 2)


@pytest.mark.parametrize("link", ["w - u = v", "w = u + v", "v + u - w = 0"])
def test_moving_a_term_across_an_equation_changes_no_shape(link):
    c = Function("y^T w", variables="w v", domain=[r"\|v\| <= 1", link], data={"u": U, "y": Y})
    assert float(c.minimize().value) == pytest.approx(Y @ U - np.linalg.norm(Y))


@pytest.mark.parametrize(
    ("formula", "domain"),
    [
        (r"\|w\|^2", ["A w + v = y"]),
        (r"\|w - y\|^2", ["v <= w"]),
        (r"\|v/y - 1\|^2 + \|w\|^2", []),
        (r"\|v w + (1 - v) y\|^2", []),
    ],
)
def test_shapes_settles_what_may_be_a_number_or_a_vector(formula, domain):
    posed = {"variables": "w v", "domain": domain, "data": {"A": A, "y": Y, "d": 3}}
    with pytest.raises(InputError, match=r"not clear.*shapes"):
        Function(formula, **posed)
    assert len(Function(formula, **posed, shapes={"w": ["d"]}).variables) == 4


def test_a_declared_vector_is_no_intercept():
    c = Function(r"\|A w + b - y\|^2", variables="w b", data={"A": A, "y": Y}, shapes={"w": [3], "b": [3]})
    assert c(*W.tolist(), *U.tolist()) == sum((A @ W + U - Y) ** 2)


@pytest.mark.parametrize(
    ("formula", "more", "message"),
    [
        (r"\|w - u\|^2 + |w|", {}, "is a vector"),
        (r"\|w - u\|^2 + \|w - z\|^2", {"data": {"u": U, "z": [1, 2]}}, "shape mismatch"),
        (r"\|w\|^2 - w_1", {}, "how long w"),
        (r"\|w\|^2", {"domain": "w_3 >= 1", "data": {"d": 2}}, "index goes beyond"),
        (r"\|w - u\|^2", {"domain": "e^T w = 1"}, "T has no values"),
        (r"\|X w - u\|^2 + \|w\|^2", {}, "needed for X"),
        (r"\|w - u\|^2", {"shapes": {"w": [2]}}, "2 entries meet 3"),
        (r"\|w - u\|^2", {"shapes": {"w": [3], "u": [2]}}, "data gives it"),
        (r"w_1^2", {"shapes": {"w": []}}, "has an index"),
    ],
)
def test_a_slip_does_not_turn_a_vector_into_something_else(formula, more, message):
    with pytest.raises(InputError, match=message):
        Function(formula, variables="w", **{"data": {"u": U}, **more})


def test_descent_keeps_to_an_assumption_about_a_vector():
    c = Function(r"\|w - u\|^2", variables="w", assume="w >= 0", data={"u": U})
    assert gradient_descent(c, start=1).point == pytest.approx(np.maximum(U, 0))


def test_double_bars_are_a_norm_wherever_they_stand():
    c = function(r"w^T \frac{u}{||u||}")
    assert c.to_numpy().value(W) == pytest.approx(W @ U / np.linalg.norm(U))
    assert len(Function("||w||^2", data={"d": 4}).variables) == 4


@pytest.mark.parametrize("condition", ["u^T w >= u_p", "w_n = 0", "w_i <= w_{i+1}"])
def test_only_a_lone_i_j_or_k_runs_through_the_entries(condition):
    with pytest.raises(InputError, match="nothing gives"):
        function(r"\|w\|^2", domain=condition)


def test_entries_and_rows_are_no_variables_of_their_own():
    assert Function(r"\|w - u\|^2", data={"u": U}, domain="w_i >= 0").minimize().points == ((1, 2, 0),)
    assert len(Function(r"\sum_{i=1}^3 (a_i^T w - y_i)^2", data={"A": A, "y": Y}).variables) == 3


def test_an_intercept_called_w_0_is_not_the_first_weight():
    formula, data = r"\|A w + w_0 - y\|^2", {"A": A, "y": Y}
    c = Function(formula, data=data, shapes={"w": [3], "w_0": []})
    assert c(*W.tolist(), 5) == sum((A @ W + 5 - Y) ** 2)
    with pytest.raises(InputError, match="counts from 1"):
        Function(formula, variables="w", data=data)


@pytest.mark.parametrize(("formula", "domain"), [(r"\|u*(A w - y)\|^2", []), (r"\|w\|^2", "w(1 - w) = 0")])
def test_a_product_that_may_be_meant_entry_by_entry_is_refused(formula, domain):
    with pytest.raises(InputError, match="how the vectors"):
        function(formula, domain=domain)


@pytest.mark.parametrize("formula", [r"\exp(w)^T u", r"\exp(w)^\top u"])
def test_a_function_of_a_vector_can_be_transposed(formula):
    assert float(function(formula)(*W.tolist())) == pytest.approx(np.exp(W) @ U)


def test_a_transpose_is_not_taken_for_a_power_where_t_has_a_value():
    posed = {"variables": "w", "data": {"A": A, "y": Y, "T": 3}}
    with pytest.raises(InputError, match="power or a transpose"):
        Function(r"\sum_{t=1}^T (y_t - w^T a_t)^2", **posed)
    assert Function(r"\sum_{t=1}^T (y_t - w^\top a_t)^2", **posed)(*W.tolist()) == sum((Y - A @ W) ** 2)


@pytest.mark.parametrize("variables", ["x_1 x_2", "x", None])
@pytest.mark.parametrize("conditions", [{"domain": "x_i >= 0"}, {"domain": "x >= 0"}, {"assume": "x_j >= 0"}])
def test_a_condition_on_a_letter_holds_for_each_of_its_numbered_entries(variables, conditions):
    assert Function("(x_1 + 1)^2 + (x_2 - 1)^2", variables, **conditions).minimize().points == ((0, 1),)


@pytest.mark.parametrize("domain", ["0 <= w_i <= u_i", "||w|| <= 1", "u^T w <= 3", "w_i >= i", "w != 0"])
def test_only_a_bound_by_numbers_is_spread_over_numbered_variables(domain):
    with pytest.raises(InputError, match="make w the variable"):
        Function("(w_1 - 3)^2 + w_2^2", domain=domain, data={"u": [1, 2]})


@pytest.mark.parametrize(
    ("formula", "value"),
    [(r"\sum_{i=1}^3 u_i*w_i/\sum_{i=1}^3 u_i*u_i", U @ W / (U @ U)), (r"1/\sum_{i=1}^3 w_i/2", 2 / W.sum())],
)
def test_a_sum_below_a_slash_takes_in_the_rest_of_its_term(formula, value):
    assert float(function(formula)(*W.tolist())) == pytest.approx(value)


def test_an_index_is_not_a_variable_and_a_residual_is_not_a_constant():
    with pytest.raises(InputError, match="cannot limit an index"):
        function(r"\|w\|^2", domain=["w_i >= 0", "i >= 2"])
    with pytest.raises(InputError, match="Euler"):
        function(r"\|A w + e - y\|^2 + \|e\|^2")


@pytest.mark.parametrize(
    ("formula", "data", "message"),
    [
        (r"\sum_{i=1}^3 (x_i - x_{i-1})^2", {"x_0": 0, "x_3": 3}, "both a given value and an entry"),
        (r"\sum_{i=1}^2 \|x - x_i\|^2", {"x_1": [2, 1], "x_2": [0, 3]}, "both a given value and an entry"),
        (r"\sum_{i=1}^2 \|x - x_i\|^2", {"X": [[2, 1], [0, 3]]}, "entry of x or a row of X"),
    ],
)
def test_an_entry_of_a_variable_is_not_also_data(formula, data, message):
    with pytest.raises(InputError, match=message):
        Function(formula, "x", data=data, shapes={"x": [2]} if "|" in formula else {})


def test_a_numbered_vector_in_the_data_is_no_entry():
    c = Function(r"\|x - x_1\|^2 + \|x - x_2\|^2", "x", data={"x_1": [2, 1], "x_2": [0, 3]})
    assert c.minimize().points == ((1, 2),)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        (r"\sum_{j=1}^2 (w_{1j}^2 + w_{2j}^2)", "two indices"),
        (r"w_{11}^2 + w_{12}^2", "two indices"),
        (r"\sum_{i=1}^3 \ln(1 + \exp(-y^{(i)} w u^{(i)}))", "write a subscript"),
        (r"\|w - w^{(0)}\|^2", "write a subscript"),
        (r"w^t A w", "power or a transpose"),
    ],
)
def test_other_ways_to_write_an_index_or_a_transpose_are_not_taken_for_arithmetic(formula, message):
    with pytest.raises(InputError, match=message):
        function(formula, shapes={"w": [3]})


@pytest.mark.parametrize("bound", ["x_i >= 0", "x >= 0"])
@pytest.mark.parametrize(
    ("formula", "variables", "row", "most"),
    [
        ("x_1 + 2x_2", None, "x_1 + x_2 + x_3 = 4", 8),
        ("x_1 + 2x_2", "x_1 x_2 x_3", "x_1 + x_2 + x_3 = 4", 8),
        ("x_1", None, "x_1 + x_2 = 4", 4),
        ("t", None, "t + x_1 + x_2 = 4", 4),
    ],
)
def test_a_bound_on_each_entry_reaches_those_that_only_a_constraint_names(formula, variables, row, most, bound):
    assert Function(formula, variables, domain=[row, bound]).maximize().value == most


def test_a_bound_on_each_entry_reaches_a_lone_entry_but_no_parameter_of_that_letter():
    assert Function("x_1 + x_2 + y_1", domain=["x_i >= 0", "y_j >= 1"]).minimize().value == 1
    assert Function("f(x_1, x_2) = x_1 + x_2 + x_0", domain="x_i >= 0").statement.domain[2:] == ()


def test_another_index_beside_numbered_variables_is_refused():
    with pytest.raises(InputError, match="make x the variable"):
        Function("x_1 + x_2", domain="x_n >= 0")


@pytest.mark.parametrize(("formula", "value"), [(r"Aw \cdot a", -8), (r"Aw \cdot Aw", 52), (r"a \cdot Aw", -8)])
def test_a_matrix_acts_before_an_inner_product(formula, value):
    f = Function(formula, variables=["w"], data={"A": [[2, 1], [0, 3]], "a": [1, -2]})
    assert f(1, 2) == value == f.to_numpy().value(np.array([1.0, 2.0]))


def test_a_decimal_factor_is_kept_beside_a_given_value_that_equals_it():
    assert Function("2.0 a w^2 + w", variables=["w"], data={"a": 2})(1) == 5


@pytest.mark.parametrize(
    "formula", [r"-\log \sigma(w)", "σ (2w)", r"\phi\left(w + 1\right)", "g(2w)", "3h(w - 1)", r"\Gamma(w)"]
)
def test_a_letter_that_may_name_a_function_is_refused_before_a_bracket(formula):
    with pytest.raises(InputError, match="known function"):
        Function(formula, variables=["w"])


@pytest.mark.parametrize("formula", [r"\lambda(w - 1)", "mg(w - 1)", "sigma*(w - 1)", r"f(w, \sigma) = \sigma(w - 1)"])
def test_a_letter_that_is_plainly_a_number_multiplies_a_bracket(formula):
    assert Function(formula).expr.subs(Function("w").variables[0], 1) == 0


@pytest.mark.parametrize(
    ("formula", "data"),
    [(r"f(w_1, w_2) = w_1^2 - 2\|w\|^2", {}), ("f(w) = ||w||^2 - 2w_1", {}), ("f(w) = w_1^2 + w_2^2", {"d": 3})],
)
def test_a_vector_whose_length_is_in_doubt_is_refused(formula, data):
    with pytest.raises(InputError):
        Function(formula, data=data)


def test_numpy_counts_the_norm_of_one_number():
    f = Function(r"\|w\|^2 + \|b - 1\|^2", variables=["w", "b"], shapes={"w": [2], "b": []}).to_numpy()
    assert f.value(np.array([0, 0, 3.0])) == 4
    assert f.gradient(np.array([0, 0, 3.0])).tolist() == [0, 0, 4]


@pytest.mark.parametrize(
    ("formula", "conditions", "cause"),
    [
        (r"\|w - a\|^2", {"domain": r"\mathbf{1} \cdot w = 1"}, "vector of ones"),
        (r"\|w - a\|^2", {"domain": r"w \cdot \vec1 <= 1"}, "vector of ones"),
        (r"\|w - a\|^2", {"domain": "w_i <= 1", "assume": "i >= 2"}, "cannot limit an index"),
        (r"\|w - a\|^2", {"domain": "w_i <= 1 and i >= 2"}, "cannot limit an index"),
        ("w_1^2 + w_2^2", {"domain": ["w_i >= 1", "i >= 2"]}, "cannot limit an index"),
        (r"\sum_{i=1}^2 w_i^2 - i w_1", {}, "outside its sum"),
        ("a^T (exp(w) - a*w)", {"shapes": {"w": [2]}}, "how the vectors"),
    ],
)
def test_what_would_be_read_as_another_problem_is_refused(formula, conditions, cause):
    with pytest.raises(InputError, match=cause):
        Function(formula, variables=["w"], data={"a": [2, 3]}, **conditions)


def test_a_decimal_beside_a_fraction_in_the_data_stays_a_decimal():
    f = Function(r"\sum_{i=1}^2 w_i^{a_i}", variables=["w"], domain="w <= 1", data={"a": ["1/2", 0.6]})
    assert f.minimize().points == ((0, 0),)


def test_the_vector_form_of_a_gradient_marks_an_inner_product_however_it_was_typed():
    dotted, transposed = (Function(f"ln(a{sign} exp(w))", "w", data={"a": [1, 2]}) for sign in (r"\cdot", "^T"))
    assert str(dotted.gradient()) == str(transposed.gradient())
