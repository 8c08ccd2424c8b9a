"""Keys that go by cases on a parameter. Each expected answer was worked by hand."""

from dataclasses import replace

import pytest

import symopt
from symopt.asks.cases import merging, splitting
from symopt.course.cells import Cell
from symopt.course.service.examiner import Examiner, examiner_of
from symopt.course.service.solutions import solution
from symopt.course.sheets.sheet import from_table
from symopt.evidence import Undecided
from symopt.notation import tree as t
from symopt.notation.printer import to_text
from symopt.notation.prose import plain


def exercise(function, part, domain=(), assume=(), variables="x"):
    table = {"function": function, "variables": list(variables), "domain": list(domain), "assume": list(assume)}
    (found,) = from_table({"title": "Cases", "exercise": [table | {"parts": [part]}]}).exercises
    return found


def examiner(*arguments, **options):
    own = exercise(*arguments, **options)
    return examiner_of(own, next(iter(own.parts)), ())


def mark(own, text):
    return own.mark(Cell(text))[1]


@pytest.fixture(scope="module")
def projection():
    return examiner("(x - a)^2", "argmin", ["x >= 0"])


@pytest.mark.parametrize(
    ("posed", "formula"),
    [
        (("(x - a)^2", "argmin", ["0 <= x <= 1"]), "min(max(a, 0), 1)"),
        (("(x - a)^2/2 + b|x|", "argmin", [], ["b > 0"]), "sign(a)*max(abs(a) - b, 0)"),
        (("a x", "min", ["-1 <= x <= 1"]), "-abs(a)"),
        (("x^4 - 2a x^2", "min"), "-max(a, 0)^2"),
        (("c x + y", "max", ["x + 2y <= 4", "x >= 0", "y >= 0"], [], "xy"), "max(4*c, 2)"),
        (("(x - a)^2", "argmin", ["x >= 0"], ["a >= 0"]), "a"),
    ],
)
def test_cases_merge_into_one_formula(posed, formula):
    assert to_text(examiner(*posed).result.formula) == formula


@pytest.mark.parametrize(
    ("posed", "right", "wrong"),
    [
        (("a x^2 + b x", "argmin"), "-b/(2a) if a > 0, all reals if a = 0 and b = 0, none otherwise", "-b/(2a)"),
        (("a x^2 + x", "stationary"), "-1/(2a) if a != 0, none if a = 0", "-1/(2a)"),
        (("x^3 - 3a x", "stationary"), "+-sqrt(a) if a >= 0, none if a < 0", "+-sqrt(a) if a > 0, else none"),
        (("x^3 + a x^2", "local-min"), "0 if a > 0, -2a/3 if a < 0, else none", "max(0, -2a/3)"),
        (("a x^2", "convexity"), "convex if a >= 0, concave if a <= 0", "convex"),
        (("a x^2 + x^3", {"ask": "classify", "at": 0}), "min if a > 0, max if a < 0, else saddle", "saddle"),
        (("|x - a| + |x - b|", "argmin"), "[a, b] if a <= b, [b, a] if a > b", "[a, b]"),
        (("x^2 + a x", "range", ["x >= 0"]), "[-min(a, 0)^2/4, oo)", "[-a^2/4, oo)"),
        (("x^2", "min", ["a x >= b"], ["b > 0"]), "b^2/a^2 if a != 0, else none", "b^2/a^2"),
        (("e^(a x)", {"ask": "limit", "at": "oo"}), "oo if a > 0, 1 if a = 0, 0 if a < 0", "oo if a > 0, else 0"),
        (("x^(-p)", {"ask": "integral", "on": [1, "oo"]}), "1/(p - 1) if p > 1, else diverges", "1/(p - 1)"),
        (("a x^2 + y^2", "stable-steps", [], ["a > 0"], "xy"), "0 < eta < min(1/a, 1)", "0 < eta < 1"),
        (("a x^2 + 2b x y + c y^2", "min", [], ["a > 0", "a c >= b^2"], "xy"), "0", "none"),
        (("(1 - x)^2 + a (y - x^2)^2", "min", [], [], "xy"), "0 if a >= 0, else none", "0"),
        (("(1 + x)^r - r x", "argmin", ["x > -1"], ["r > 1"]), "0", "none"),
        (("a sin(x) + b cos(x)", "min"), "-sqrt(a^2 + b^2)", "-|a| - |b|"),
        (("x^p - c x", "argmin", ["x >= 0"], ["p > 1"]), "(max(c, 0)/p)^(1/(p - 1))", "(|c|/p)^(1/(p - 1))"),
        (("x^p/p - a x", "min", ["x >= 0"], ["p > 1", "1/p + 1/q = 1"]), "-max(a, 0)^q/q", "-|a|^q/q"),
        (("x + y", "min", ["x^a y^a >= Q"], ["a > 0", "Q >= 0"], "xy"), "2 Q^(1/(2a))", "2 Q^(1/a)"),
        (("(x - a)^2/2 + b|x|", "argmin", [], ["b > 0"]), "sign(a) (|a| - b)_+", "(a - b)^+"),
        (("|a| x + x^2", "derivative"), "2x + a if a > 0, else 2x - a", "2x + a if a > 1, else 2x - a"),
    ],
)
def test_an_answer_is_compared_in_every_case(posed, right, wrong):
    own = examiner(*posed)
    assert (mark(own, right).verdict, mark(own, wrong).verdict) == ("correct", "incorrect")


@pytest.mark.parametrize(
    "text",
    [
        "(a + |a|)/2",
        "a_+",
        "[a]^{+}",
        "x = {a if a > 0, 0 if a <= 0}",
        r"\left\{\begin{array}{ll} a & a \ge 0 \\ 0 & a < 0 \end{array}\right.",
        "a if a >= 0, else 0",
        "if a > 0, x = a; if a <= 0, x = 0",
        "a > 0: x = a; a <= 0: x = 0",
        "x = a (a > 0), x = 0 (a <= 0)",
        "a for a >= 0 and 0 for a <= 0",
        "If a is positive then x = a, otherwise x = 0.",
        "0 if a < 0 else a if a < 5 else |a|",
        r"x = \begin{cases} a & \text{if } a \ge 0 \\ 0 & \text{otherwise} \end{cases}",
    ],
)
def test_the_usual_ways_to_write_cases(projection, text):
    assert mark(projection, text).verdict == "correct"


@pytest.mark.parametrize(
    "text", ["a", "a if a >= 0", "a if a > 0, 0 if a < 0", "a if a > 1/1000, else 0", "1 if a = 7, else max(a, 0)"]
)
def test_a_case_or_a_boundary_that_is_missed(projection, text):
    found = mark(projection, text)
    assert found.verdict == "incorrect"
    assert "missing-case" in found.mistakes


def test_cases_that_contradict_each_other_earn_nothing(projection):
    assert mark(projection, "a if a >= 0, 0 if a <= 1").verdict == "review"


def test_a_formula_with_a_hole_on_a_boundary_needs_a_person(projection):
    assert mark(projection, "(a^2 + a|a|)/(2a)").verdict == "review"


def test_a_positive_part_after_a_call_is_not_guessed(projection):
    assert mark(projection, "sin(a)_+").verdict == "invalid"


def test_a_family_with_a_parameter_may_start_at_another_member():
    own = examiner("a x + sin(x)", "stationary", assume=["0 < a < 1"])
    assert mark(own, "+-acos(-a) + 2 pi k").verdict == "correct"
    assert mark(own, "acos(-a) + 2 pi k").verdict != "correct"


def test_the_working_keeps_to_the_period_that_it_names():
    said = [plain(each.text) for each in examiner("a sin(x) + b cos(x)", "max", assume=["a > 0", "b > 0"]).result.steps]
    assert any("only x = atan(a/b) and x = atan(a/b) + pi." in each for each in said)
    assert not any("(-pi" in plain(each.text) for each in examiner("|cos(x)|", "critical").result.steps)


def test_a_needless_proviso_needs_a_person():
    assert mark(examiner("(x - a)^2", "argmin"), "a if a > 0").verdict == "review"


def test_the_working_that_cases_share_is_shown_once(projection):
    rules = [each.rule for each in projection.result.steps]
    assert rules.count("cases.case") == 2
    assert plain(projection.result.steps[1].text).startswith("Find c'(x)")
    assert projection.result.steps.count(projection.result.steps[1]) == 1


def test_no_hint_holds_the_answer_in_any_case():
    hints = str(examiner("x^3 - 3a x", "argmin", ["x >= 0"]).hints())
    assert "cases" in hints and "sqrt(" not in hints


def test_json_lists_the_cases():
    own = exercise("a x^2 + 1", "min")
    fields = solution(own, next(iter(own.parts)), (), False, None).fields
    assert {case["when"]: case["exact"] for case in fields["cases"]} == {"a > 0": "1", "a < 0": "-oo", "a = 0": "1"}


def test_python_gives_each_case_its_own_result():
    found = symopt.Function("a x", variables="x", domain="-1 <= x <= 1").minimize()
    assert str(found) == (
        "By cases: if a > 0, the minimum is at x = -1; if a < 0, the minimum is at x = 1; "
        "if a = 0, the minimum is taken on [-1, 1]."
    )
    assert [str(each.value) for _, each in found.cases] == ["-a", "a", "0"]


def test_the_second_opinion_refutes_a_wrong_merge(projection, monkeypatch, caplog):
    def first_for_all(cases, switches):
        return [merging.Row(replace(cases[0].key.value, points=((t.Name("a"),),)), tuple(cases))]

    monkeypatch.setattr(merging, "merged", first_for_all)
    monkeypatch.setattr("symopt.second_opinion.claims.LOG.disabled", True)
    assert "a check refutes" in plain(Examiner(projection.ask, projection.subject).result.answer)


def test_the_number_of_cases_is_bounded(projection, monkeypatch):
    monkeypatch.setattr(splitting, "MOST_CASES", 2)
    assert isinstance(Examiner(projection.ask, projection.subject).result, Undecided)
