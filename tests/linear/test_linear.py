import itertools
from fractions import Fraction

import numpy as np
import pytest
from conftest import write_csv
from openpyxl import Workbook
from scipy.optimize import linprog
from sympy import Integer

import symopt
from symopt import Function
from symopt.linear import highs, solving
from symopt.linear.program import Infeasible, Optimal, Unbounded
from symopt.linear.reformulation import reformulate


def random_program(seed, width=3, height=5):
    """Small whole numbers make many of these degenerate, unbounded or infeasible."""
    generator = np.random.default_rng(seed)
    c, a, b = (generator.integers(-2, 3, shape) for shape in (width, (height, width), height))
    names = [f"x_{n + 1}" for n in range(width)]

    def side(row):
        return " + ".join(f"({weight}) {name}" for weight, name in zip(row, names, strict=True))

    domain = [f"{side(row)} {'<=' if n else '='} {end}" for n, (row, end) in enumerate(zip(a, b, strict=True))]
    peer = linprog(c, a[1:], b[1:], a[:1], b[:1], (None, None), options={"presolve": False})
    return Function(side(c), variables=names, domain=domain), peer


@pytest.mark.parametrize("seed", range(60))
def test_certificates_and_the_standard_form_against_scipy(seed):
    function, peer = random_program(seed)
    kind, outcome = {0: (Optimal, "attained"), 2: (Infeasible, "infeasible"), 3: (Unbounded, "unbounded")}[peer.status]
    program, standard = reformulate(function.problem).program, function.standard_form()
    found, in_standard = solving.solve(program), solving.solve(standard.program)
    assert function.minimize().outcome == outcome and isinstance(found, kind) and isinstance(in_standard, kind)
    assert found.proves(program)
    if kind is Optimal:
        back = standard.back(in_standard.point)
        assert float(function.minimize().value) == pytest.approx(peer.fun)
        assert program.allows(back) and float(program.objective.at(back)) == pytest.approx(peer.fun)


@pytest.mark.parametrize("seed", range(25))
def test_a_useless_basis_is_repaired(seed, monkeypatch):
    function, peer = random_program(seed)
    monkeypatch.setattr(highs, "propose", lambda program: highs.Proposal(True, [], [], None))
    found = solving.solve(reformulate(function.problem).program)
    assert type(found) is {0: Optimal, 2: Infeasible, 3: Unbounded}[peer.status]


def test_a_false_certificate_does_not_pass():
    program = reformulate(Function("x + y", domain=["x >= 1", "y >= 2"]).problem).program
    one, point = Fraction(1), {"x": Fraction(1), "y": Fraction(2)}
    assert Optimal(point, (one, one)).proves(program)
    assert not Optimal(point | {"x": Fraction(2)}, (one, one)).proves(program)
    assert not Infeasible((one, one)).proves(program) and not Unbounded(point, {"x": -one}).proves(program)


def test_a_difference_that_floating_point_cannot_see():
    assert Function("x + y", domain=["x + y >= 1", "x + y <= 1 - 1e-30"]).minimize().outcome == "infeasible"


def test_a_program_of_two_hundred_variables():
    generator = np.random.default_rng(1)
    a, c = generator.integers(1, 9, (120, 200)) * (generator.random((120, 200)) < 0.06), generator.integers(1, 20, 200)
    rows = [" + ".join(f"{w}x_{n}" for n, w in enumerate(row) if w) for row in (c, *a)]
    found = Function(
        rows[0], domain=[f"{row} >= 10" for row in rows[1:]] + [f"x_{n} >= 0" for n in range(200)]
    ).minimize()
    assert float(found.value) == pytest.approx(linprog(c, -a, [-10] * 120).fun)


@pytest.mark.parametrize(
    ("text", "domain", "answer"),
    [
        ("x + y", ["x > 0", "y >= 1"], "the infimum is 1, and it is not attained"),
        ("x + y", ["x > y", "y >= x"], "the domain is empty"),
        ("y", ["y >= 0", "0 < x < 1"], "at every point with y = 0, x > 0 and x < 1"),
        ("|w-1| + |w-3|", [], "2, at w ∈ [1, 3]"),
        ("max(0, 1-x-y) + |x| + 2|y|", ["x <= 1/2"], "1, at every point of the segment from (0, 0) to (1/2, 0)"),
        ("x + 2y", ["|x| + |y| <= 1"], "-2, at (x, y) = (0, -1)"),
    ],
)
def test_strict_inequalities_and_optimal_sets(text, domain, answer):
    assert answer in str(Function(text, domain=domain).minimize())


@pytest.mark.parametrize("seed", range(10))
def test_as_lp_round_trip_gives_the_median(seed):
    points = np.random.default_rng(seed).integers(-9, 9, 7)
    rewritten = Function(" + ".join(f"|w - ({p})|" for p in points)).as_lp()
    assert rewritten.back(solving.solve(rewritten.program).point) == {"w": np.median(points)}


@pytest.mark.parametrize("text", ["-|x|", "|x| - max(x, 1)", "||x| - 1|", "x^2"])
def test_as_lp_refuses_what_would_not_be_equivalent(text):
    with pytest.raises(symopt.InputError):
        Function(text).as_lp()


def test_linearize_says_whether_it_is_a_bound():
    assert (
        str(Function("(w+1)^2", domain="w >= 0").linearize(0))
        == "Minimize 2*w + 1 subject to w >= 0. Its optimal value is a true lower bound on the minimum."
    )
    assert "only an approximation" in str(Function("w^3").linearize(1))
    assert "only an approximation" in str(Function("x + y", domain="x^2 + y^2 >= 1").linearize([1, 0]))


def test_an_ill_conditioned_fit_is_exact():
    """NIST's Wampler2 problem: its data lie exactly on this polynomial."""
    weights = [Fraction(1, 10**n) for n in range(6)]
    columns = {f"x{n}": [x**n for x in range(21)] for n in range(1, 6)}
    columns["y"] = [sum(w * x**n for n, w in enumerate(weights)) for x in range(21)]
    assert [list(symopt.fit(columns, "y", loss).exact.values()) for loss in ("l2", "l1")] == [weights] * 2


@pytest.mark.parametrize("count", [40, 6000])
def test_both_fits_against_numpy_and_scipy(count):
    generator = np.random.default_rng(count)
    x = np.c_[np.ones(count), generator.normal(size=(count, 3)).round(2) * [1, 1000, 1] + [0, 0, 500]]
    y = (x @ [3, 1, 0.002, -2] + generator.standard_t(2, count)).round(3)
    columns = {"a": x[:, 1], "b": x[:, 2], "twice": 2 * x[:, 1], "c": x[:, 3], "y": y}
    squares, absolute = (symopt.fit(columns, "y", loss) for loss in ("l2", "l1"))
    assert squares.dependent == absolute.dependent == ("twice",) and (squares.exact is None) == (count > 40)
    assert np.allclose([w for name, w in squares.weights.items() if name != "twice"], np.linalg.lstsq(x, y)[0])
    assert absolute.loss == pytest.approx(-linprog(-y, A_eq=x.T, b_eq=np.zeros(4), bounds=(-1, 1)).fun, rel=1e-7)


LINE = {"intercept": 0.25, "x": 1.5}


@pytest.mark.parametrize(
    "content",
    [
        "x,y\n0.5,1\n1.5,2.5\n2,3.25\n",
        "\ufeffA title;\r\n\r\nx;y\r\n0,5;1\r\n;\r\n1,5;2,5\r\n2;3,25\r\n",
        'sep=,\nx, Y\n"0,5",1\n"1,5","2,5"\n2,"3,25"',
    ],
)
def test_data_as_people_save_it(cli, tmp_path, content):
    (tmp_path / "d.csv").write_bytes(content.encode())
    assert cli("fit", "d.csv", "--target", "y", "--json").json["weights"] == LINE


def test_a_workbook(cli):
    book = Workbook()
    for row in (["A title"], [], ["x", "y"], [0.5, 1], [1.5, "2.5"], [2, 3.25]):
        book.active.append(row)
    book.save("d.xlsx")
    assert cli("fit", "d.xlsx", "--target", "y", "--loss", "l1", "--json").json["weights"] == LINE


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("", "row 3: in column 'y', the cell is empty"),
        ("n/a", "row 3: in column 'y', 'n/a'"),
        ("1,234", "row 3: '1,234' could hold"),
    ],
)
def test_a_bad_cell_is_named(cli, cell, message):
    done = cli("fit", write_csv("d.csv", [["x", "y"], [1, 2], [2, cell], [3, 4]]), "--target", "y")
    assert done.code == 2 and message in done.err


@pytest.mark.parametrize("outlier", [1e9, 1e12, -1e15, 1e30])
def test_the_size_of_an_outlier_does_not_move_a_large_l1_fit(outlier):
    x, noise = np.random.default_rng(0).normal(size=(2, 300))
    y = np.r_[np.sign(outlier) * 1000, (2 * x + 1 + noise)[1:]]
    rows = np.c_[np.ones(300), x, np.eye(300), -np.eye(300)]
    best = linprog(np.r_[0, 0, np.ones(600)], A_eq=rows, b_eq=y, bounds=[(None, None)] * 2 + [(0, None)] * 600)
    found = symopt.fit({"x": x, "y": np.r_[outlier, y[1:]]}, "y", "l1")
    assert list(found.weights.values()) == pytest.approx(best.x[:2], rel=1e-8)


def test_the_standard_form_of_a_maximization_keeps_its_signs():
    found = Function("4x + 3y", domain=["x + y >= -2", "2x + y <= 16", "x, y >= 0"]).standard_form(maximize=True)
    assert str(found).startswith("Minimize -4*x - 3*y subject to -x - y + s_1 = 2, 2*x + y + s_2 = 16")


@pytest.mark.parametrize(
    ("text", "described"),
    [
        ("max(0, 1-x-y) + max(0, 1+x-y)", "x + y >= 1 and x - y <= -1"),
        ("max(x, y) - min(x, y)", "x - y = 0"),
        ("|x-y| + |x-y-1|", "x - y >= 0 and x - y <= 1"),
    ],
)
def test_an_unbounded_optimal_set_is_given_in_the_original_variables(text, described):
    assert str(Function(text).minimize()).endswith(f"every point with {described}.")


def test_linearize_takes_a_constraint_with_a_pole():
    assert "subject to x + y >= 2 and" in str(Function("x + y", domain=["y >= 1/x", "x >= 1/2"]).linearize([1, 1]))


def test_empty_columns_beside_the_data_are_passed_over(cli):
    data = write_csv("d.csv", [["", "", "x", "y"], ["", "", 1, 3], ["", "", 2, 5]])
    assert cli("fit", data, "--target", "y", "--json").json["weights"] == {"intercept": 1, "x": 2}


@pytest.mark.parametrize("seed", range(20))
def test_the_described_optimal_set_holds_exactly_the_optimal_points(seed):
    rows = np.random.default_rng(seed).integers(-2, 3, (3, 3))
    found = Function(" + ".join(f"max(0, ({a})x + ({b})y + ({c}))" for a, b, c in rows), "x y").minimize()
    for point in itertools.product(range(-3, 4), repeat=2):
        is_optimal = np.maximum(0, rows @ [*point, 1]).sum() == found.value
        exact, signs = tuple(map(Integer, point)), found.problem.signs
        assert is_optimal == (exact in found.points or any(f.locus.contains(exact, signs) for f in found.families))


@pytest.mark.parametrize(
    ("domain", "about", "tangent"),
    [
        ("sqrt(x^2 + y^2) <= 1", [1, 0], "x <= 1"),
        ("ln(e^x + e^y) <= 1", [0, 0], "(x + y)/2 <= 1 - ln(2)"),
        ("(x + 1)^2 - x^2 <= 5", [1, 1], "2*x <= 4"),
        ("x^2/x <= 5", [1, 1], "x <= 5"),
        ("x <= sqrt(2)", [1, 1], "x <= sqrt(2)"),
    ],
)
def test_linearize_gives_one_linear_row_for_each_stated_constraint(domain, about, tangent):
    found = str(Function("x + y", domain=domain).linearize(about))
    assert f"subject to {tangent}. Its optimal value is a true lower bound" in found
