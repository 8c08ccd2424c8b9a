"""Hidden functions, units, and what an author adds to a key."""

import zipfile
from pathlib import Path

import pytest
from conftest import ROOT, write_csv

from symopt.asks.base import known_asks
from symopt.course.cells import Cell
from symopt.course.gradescope import running
from symopt.course.service import scripts, solutions
from symopt.course.service.examiner import examiner_of
from symopt.course.sheets.sheet import from_table
from symopt.evidence import InputError


def exercise(*parts, **table):
    return from_table({"exercise": [{"id": "e", **table, "parts": list(parts)}]}).exercises[0]


def examiner(part, variant=0, **table):
    own = exercise(part, **table)
    return examiner_of(own, own.graded[0], own.variants[variant])


def misses(part, table, **expected):
    """Each keyword is a verdict or a mistake's code, with the answers that should get it."""
    own = examiner(part, **table)
    marks = ((want, text, own.mark(Cell(text))[1]) for want, texts in expected.items() for text in texts.split(" | "))
    return [(text, m.verdict, m.explanation) for want, text, m in marks if want not in (m.verdict, *m.mistakes)]


def given(key, units, **more):
    return {"ask": "answer", "key": key, "units": units, **more}


PEN = {"function": "A(x) = x(100-2x)", "domain": "0<x<50", "hide": True, "text": "A pen has three sides."}
FALL = {"function": "s(t) = t^2"}
CASES = [
    (given(20, "°C"), {}, {"correct": "20 °C", "review": "20 C"}),
    (given(5, "thousands of dollars"), {}, {"correct": "$5,000", "review": "5 thousand"}),
    (given("2m", "m"), {"variables": ["m"]}, {"correct": "m + m"}),
    (given(144, "s"), {}, {"review": "2:24 | 2 min 24 s | 144 s in all"}),
    (given(10, "cm"), {}, {"review": "10 x 10 x 5 | 10 cm by 10 cm by 5 cm | 10 cm wide", "invalid": "10 ) cm"}),
    (
        {"ask": "value"},
        {"function": "C(x) = 10 + 2max(0, x - 5)"},
        {
            "correct": "10 if x <= 5, 2x if x > 5 | 10 (x < 5), 2x (x >= 5) | C = 2x for x > 5, C = 10 otherwise",
            "incorrect": "10 if x < 5 else 10 + 2x | 10 if x <= 5, 2x if x > 5, 0 if x = 6",
        },
    ),
    ({"ask": "value"}, PEN, {"correct": "100x-2x^2 | A = x(100-2x)", "incorrect": "x(100-x)", "unevaluated": "A(x)"}),
    (
        {"ask": "value", "at": "pi/6"},
        {"function": "f(x) = sin x"},
        {"correct": "f(pi/6) = 0.5", "unevaluated": "f(pi/6)"},
    ),
    (
        {"ask": "derivative", "at": 3, "units": "m/s"},
        FALL,
        {
            "correct": r"6 | 6 m/s | 6m/s | 21.6 km/h | 600 cm/s | 6 m s^-1 | 6 ms^{-1} | 6\,\text{m/s} | $6$ m/s"
            r" | 6 metres per second | s'(3) = 2*3 = 6 m/s. | 6 \frac{m}{s} | 6 (m/s) | 6 m·s⁻¹ | 0.36 km/min"
            r" | $6 \mathrm{m}/\mathrm{s}$",
            "incorrect": "6 km/h | 9 m/s | 600",
            "units": "6 m | 6 m/s^2 | 6 kg | $6",
            "review": "6 M/S | 6 m/s = 21.6 km/h",
        },
    ),
    (
        {"ask": "derivative", "units": "m/s"},
        FALL,
        {"correct": "2t | 2t m/s | 200t cm/s | (7.2t) km/h", "incorrect": "2t cm/s", "units": "2t m"},
    ),
    (
        {"ask": "derivative", "units": "m"},
        {"function": "f(m) = m^2"},
        {"correct": r"2m | 2 m | 2m \text{m} | 2m metres | 200m cm", "review": "2m m", "incorrect": "3m"},
    ),
    (
        {"ask": "argmax", "units": "m"},
        PEN,
        {"correct": "25 | x = 25 m | 2500 cm | x = 0.025 km", "incorrect": "25 cm", "units": "25 m^2"},
    ),
    (
        {"ask": "argmin", "units": "m"},
        {"function": "(x-1)^2 + (y-2)^2"},
        {"correct": "(1, 2) m | (100 cm, 200 cm) | x = 1 m, y = 2 m | (100, 200) cm", "incorrect": "(1, 2) cm"},
    ),
    ({"ask": "max", "traps": [{"answer": 2500, "credit": 0.5}]}, PEN, {"trap-1": "2500", "review": "2,500"}),
    ({"ask": "max", "units": "m^2"}, PEN, {"correct": "1250 m² at x = 25 m", "review": "1250 square units"}),
    (
        {"ask": "classify", "units": "min"},
        {"function": "t^3 - 3t"},
        {"correct": "max at -1 min, min at 1 min", "review": "t=1 min, t=-1 max"},
    ),
    (
        {"ask": "rate", "of": "r", "given": {"V": 6}, "at": {"r": 2}, "units": "cm/s"},
        {"function": "V = r^3", "variables": ["V", "r"]},
        {"correct": "dr/dt = 1/2 cm/s | increasing at 5 mm/s", "incorrect": "decreasing at 5 mm/s"},
    ),
    ({"ask": "integral", "on": [0, 3], "units": "J"}, FALL, {"correct": "9 N m | 0.009 kJ", "units": "9 W"}),
    (given("9", "ft^2"), {}, {"correct": "9 square feet | 1 yd² | 1296 in^2 | 9 sq. ft. | 9 ft2", "units": "9 ft"}),
    (given("60", "cm³/min"), {}, {"correct": "1 mL/s | 60 cubic centimeters per minute | 3.6 L/hr"}),
    (
        given("1250", "$"),
        {},
        {"correct": r"$1250 | $1,250 | \$1250.00 | 1250 dollars | 125000 cents | $1250$", "units": "1250 m"},
    ),
    (given("5", "dollars per item"), {}, {"correct": "$5/item | $5 per unit", "review": "$5"}),
    (given("2", "thousands of dollars"), {}, {"correct": "2 | $2000 | $2 thousand", "incorrect": "$2"}),
    (given("5", "%"), {}, {"correct": r"5 | 5% | 5\% | 5 percent", "incorrect": "0.05"}),
    (
        given("pi/6", "radians"),
        {},
        {"correct": r"pi/6 | 30° | 30^\circ | 30 degrees | pi/6 rad", "incorrect": "30 | 31°"},
    ),
    (given("30", "degrees"), {}, {"correct": "30 | 30° | pi/6 rad", "incorrect": "pi/6"}),
    (given("20", "°C"), {}, {"correct": "20 °C | 20 degrees Celsius", "review": "68 °F | 20 degrees"}),
    (given("150", "min"), {}, {"correct": "2.5 h | 150 min | 9000 sec", "review": "2 h 30 min"}),
    (given("sqrt(2)", "m/s", digits=3), {}, {"correct": "1.41 | 5.09 km/h | 141 cm/s", "incorrect": "5.2 km/h"}),
    (
        {"ask": "answer", "key": "f'(a) + f(1)", "also": ["-a"], "traps": [{"answer": "f(a)"}, {"answer": "3a"}]},
        {"function": "f(x) = x^3", "random": {"a": [2]}},
        {"correct": "13 | 12+1 | -2", "unevaluated": "f'(2)+f(1) | 12 + f(1)", "trap-1": "8", "trap-2": "6"},
    ),
    ({"ask": "answer", "key": "s''(t) s(2t)"}, FALL, {"correct": "8t^2", "unevaluated": "s''(t) s(2t)"}),
    ({"ask": "answer", "key": "(1, 0)", "also": ["(-1, 0)"]}, {}, {"correct": "[-1, 0]", "incorrect": "(0, 1)"}),
    ({"ask": "argmax", "traps": [{"answer": "x = 50"}, {"answer": 25}]}, PEN, {"trap-1": "50", "correct": "25"}),
]


@pytest.mark.parametrize(("part", "table", "expected"), CASES)
def test_marks(part, table, expected):
    assert misses(part, table, **expected) == []


@pytest.mark.parametrize(
    ("answers", "verdicts"),
    [
        (["x(100-x)", "100-2x", "50", "2500"], ["follow-through"] * 3),
        (["x(100-3x)", "100-6x", "50/3", "7"], ["follow-through", "follow-through", "incorrect"]),
        (["x(100-x)", "100-4x", "25", "1250"], ["correct"] * 3),
        (["100x", "100", "none", "none"], ["incorrect"] * 3),
        (["-x^2", "-2x", "0", "0"], ["incorrect"] * 3),
        (["x(100-2x)", "", "50", "2500"], ["blank", "incorrect", "incorrect"]),
    ],
)
def test_later_parts_follow_the_students_model(answers, verdicts):
    pen = exercise("value", "derivative", "argmax", "max", **PEN)
    (marks,) = scripts.mark_scripts(pen, (), [tuple(zip(pen.parts, map(Cell, answers), strict=True))], {}, False)
    assert [mark.verdict for mark in marks.values()][1:] == verdicts


OPTIONS = {"text": "Answer.", "on": [1, 2], "degree": 2, "direction": [1], "key": "f(1)"}
SECRET = {"function": "f(x) = r^2 + 7919", "let": {"r": "x - 4321"}, "domain": "x < 8765", "hide": True}
CORNER = {"function": "f(x) = |r| + 7919"}
SPECIAL = {
    "as-lp": ({}, CORNER | {"domain": "x <= 8765"}),
    "standard-form": ({}, CORNER | {"domain": "x <= 8765"}),
    "choice": ({"options": ["up", "down"], "key": "a"}, {}),
    "true-false": ({"key": True}, {}),
    "example": ({"key": "x", "such-that": [{"ask": "value", "at": 0, "is": "0"}]}, {"domain": []}),
    "gradient-descent": ({"step": 0.1}, {}),
    "inverse-derivative": ({"at": 7920}, {"domain": "x > 4321"}),
    "multipliers": ({"text": "Find the multiplier."}, {"domain": "x >= 8765"}),
    "rate": ({"of": "y", "given": {"x": 1}, "at": {"x": 1}}, {"function": "y = r^2 + 7919", "variables": ["x", "y"]}),
    "stable-steps": ({}, {"domain": []}),
}


@pytest.mark.parametrize("name", sorted(known_asks()))
def test_a_hidden_function_appears_only_in_the_solution(name):
    required = [field.alias or each for each, field in known_asks()[name].model_fields.items() if field.is_required()]
    options, table = SPECIAL.get(name, ({}, {}))
    own = exercise({each: OPTIONS.get(each, 1) for each in required} | {"ask": name} | options, **SECRET | table)
    shown = [solutions.statement(own, ()), solutions.question(own, f"e.{name}", ())]
    shown.append(solutions.hints(own, f"e.{name}", ()))
    for text in ("f(x)", "r", "2r", "f'(x)", "x", "1", "(1, 2)") if own.graded else ():
        mark = examiner_of(own, f"e.{name}", ()).mark(Cell(text))[1]
        shown += [scripts.preview(own, f"e.{name}", (), Cell(text)), mark.read_as, mark.feedback]
    assert [each for each in ("7919", "4321", "8765", "8642") if each in repr(shown)] == []
    assert "4321" in repr(solutions.solution(own, f"e.{name}", (), True, None).part.passages)


def test_the_authors_solution_comes_first_and_no_earlier():
    own = exercise({"ask": "max", "solution": "Second.", "units": "m^2"}, solution="First.", **PEN)
    solved = solutions.solution(own, "e.max", (), True, None)
    assert [each.text[0].text for each in solved.part.passages[:2]] == ["First.", "Second."]
    assert "Second." not in repr([solved.unanswered, solutions.hints(own, "e.max", ())])
    assert "".join(each.text for each in solved.unanswered.question[-1].text).endswith("in m^2.")


def test_what_never_applies_is_found_in_its_variant():
    part = {"ask": "answer", "key": "2a", "also": ["a + 2"], "traps": [{"answer": "a^2"}, {"answer": "3a"}]}
    two, three, seven = (examiner(part, n, random={"a": [2, 3, 7]}).faults() for n in range(3))
    assert ([each[:6] for each in two], three, seven) == (
        ["also: ", "trap 1"],
        ["trap 2 equals trap 1, so it never applies"],
        [],
    )


def test_a_trap_has_its_own_feedback_and_credit():
    own = examiner(
        {"ask": "derivative", "traps": [{"answer": "t", "feedback": "Bring it down.", "credit": 0.5}]}, **FALL
    )
    mark = own.mark(Cell("t"))[1]
    assert (mark.feedback, [own.ask.credits[code] for code in mark.mistakes]) == ("Not correct. Bring it down.", [0.5])


@pytest.mark.parametrize(
    "part",
    [
        given("1", "blorps"),
        given("1", "9**9**9"),
        {"ask": "answer", "key": "f'(0)"},
        {"ask": "min", "traps": [{"answer": "2+"}]},
    ],
)
def test_what_cannot_be_meant_is_refused(part):
    with pytest.raises(InputError):
        exercise(part, function="f(x) = |x|")


def test_only_units_change_a_questions_identity():
    def fingerprint(table=FALL, **more):
        return exercise({"ask": "derivative", **more}, **table).fingerprint("e.derivative")

    assert fingerprint() == fingerprint(FALL | {"hide": True}, solution="So.", traps=[{"answer": "t"}])
    assert fingerprint() != fingerprint(units="m/s")


def test_a_question_that_would_show_the_domain_needs_a_text():
    with pytest.raises(InputError, match="give the part a text"):
        exercise("multipliers", function="x^2 + y^2", domain="x + y = 7", hide=True)


def test_a_word_problem_from_paper_to_marks(cli):
    sheet = str(ROOT / "exercises/word-problems.toml")
    answers = {"pen.value": "x(100-x)", "pen.argmax": "5000 cm", "pen.max": "A(1)"}
    cli("grade", sheet, write_csv("a.csv", [["student", *answers], ["a", *answers.values()]]), "--out", "marks")
    assert Path("marks/marks.csv").read_text("utf-8-sig").splitlines()[1].startswith("a,,1,2,0,")
    cli("gradescope", sheet)
    zipfile.ZipFile("autograder.zip").extractall("source")
    Path("submission").mkdir()
    Path("submission/answers.txt").write_text("".join(f"{part}: {text}\n" for part, text in answers.items()))
    Path("submission_metadata.json").write_text('{"users": [{"email": "a@example.edu"}]}')
    output = repr(running.mark_submission(Path()))
    assert "Two sides meet the wall." in output and "2*x" not in output and "1250" not in output


@pytest.mark.parametrize(("part", "option"), [(given("2 m", "m"), "key"), (given(2, "m", also=["30cm"]), "also")])
def test_a_key_leaves_its_units_out(part, option):
    with pytest.raises(InputError, match=f"{option}: .* holds units"):
        exercise(part)
