"""A student's own function against the conditions of `example`. Each verdict was worked out by hand."""

import pytest

from symopt.course.cells import Cell
from symopt.course.service.examiner import examiner_of
from symopt.course.sheets.sheet import from_table
from symopt.evidence import InputError
from symopt.notation.prose import plain


def examiner(key, *conditions, text=None, **exercise):
    part = {"ask": "example", "key": key, "such-that": conditions, "text": text}
    (found,) = from_table({"exercise": [{"parts": [part], **exercise}]}).exercises
    return examiner_of(found, "1.example", found.variants[0])


def asked(ask, answer, **options):
    return {"ask": ask, "is": answer, **options}


FLAT = ("x^3", asked("derivative", 0, at=0), asked("classify", "saddle", at=0))
NO_MINIMUM = ("e^x", asked("convexity", ["convex", "both"]), asked("argmin", "none"))
SADDLE = ("x^2 - y^2", asked("classify", "saddle", at=[0, 0]))
KINK = ("|x|", asked("derivative", "DNE", at=0))
CASES = [
    (KINK, {}, "correct", ["x^(1/3)", "x^2 if x > 0 else -x", "g(t) = t for t > 0; g(t) = 0 for t <= 0"]),
    (KINK, {}, "incorrect", ["x|x|", "|x - 1|", "x^2 if x > 0 else 0", "sin(x)/x if x != 0, 1 otherwise"]),
    (("x^2 if x > 0 else -x", KINK[1]), {}, "correct", ["|x|"]),
    (KINK, {}, "review", ["1/x", "x^(3/2)"]),
    (FLAT, {}, "correct", ["x^5+2", "x-sin x", "x|x|", "f(x) = x^3", "g(t) = t^3", "t^3", "y = -x^3", "x -> x^3"]),
    (
        FLAT,
        {},
        "correct",
        [
            r"\begin{cases} x^2 & x > 0 \\ -x^4 & x \le 0 \end{cases}",
            "$f(x)=x^{3}$",
            "x^3, x in R",
            "x*x^2 = x^3",
            "f(x)=x^3 for all x",
        ],
    ),
    (FLAT, {}, "incorrect", ["x^2", "x", "|x|", "1/x", "0", "none", "x^4/x", "x^(1/3)"]),
    (FLAT, {}, "review", ["a x^3", "f(x) = c", "x = y^3", "x^3 = y"]),
    (
        FLAT,
        {},
        "review",
        ["f'(x) = 3x^2", "f(x)=x^3\nf'(x)=3x^2", "x^3, x^2"],
    ),
    (NO_MINIMUM, {}, "correct", ["x", "e^(-x)", "-ln x", "1/x, x > 0"]),
    (NO_MINIMUM, {}, "incorrect", ["x^2", "x^3", "1/x", "5", "max(x, 0)"]),
    (NO_MINIMUM, {"text": "On the real line."}, "review", ["-ln x"]),
    (NO_MINIMUM, {"text": "On the real line."}, "correct", ["ln(1 + e^x)"]),
    (NO_MINIMUM, {"domain": "x > 0"}, "correct", ["1/x", "-ln x", "x^2"]),
    (("-x", *NO_MINIMUM[1:]), {"domain": "x >= -7"}, "incorrect", ["-ln x", "-ln(x + 7)", "-sqrt(x + 5)"]),
    (SADDLE, {"variables": ["x", "y"]}, "correct", ["xy", "x^3+y^2", "g(u, v) = uv", "z = xy"]),
    (SADDLE, {}, "correct", ["x1 x2", "w_1^2 - w_2^2"]),
    (("(x-1)^2", asked("argmin", 1)), {}, "incorrect", ["e^x + x^2 - 4.71828x"]),
    (("e^x + x^2", asked("argmin", "-0.3517")), {}, "correct", ["e^x + x^2 + 1"]),
    (SADDLE, {}, "incorrect", ["x^2+y^2", "x+y"]),
    (("(x-a)^2", asked("argmin", "a")), {"random": {"a": [3, 4]}}, "correct", ["|x - 3|"]),
    (("(x-a)^2", asked("argmin", "a")), {"random": {"a": [3, 4]}}, "incorrect", ["|x - 4|"]),
    (("(x-a)^2", asked("argmin", "a")), {"variables": ["x"], "assume": "a > 0"}, "correct", ["(x - a)^2 + 1"]),
    (("e^x", asked("derivative", "f(x)")), {}, "correct", ["3e^x"]),
    (("1/x", asked("limit", "oo", at=0, side="right")), {}, "correct", ["-ln x"]),
]


@pytest.mark.parametrize(
    ("question", "setting", "verdict", "answer"), [(*case, each) for *case, answers in CASES for each in answers]
)
def test_verdicts(question, setting, verdict, answer):
    _, mark = examiner(*question, **setting).mark(Cell(answer))
    assert mark.verdict == verdict and not mark.bug and not mark.mistakes, mark


def test_feedback_names_the_condition_and_its_witness():
    feedback = examiner(*FLAT).mark(Cell("x^3 + 7x"))[1].feedback
    assert "f'(0) is 0 is not met" in feedback and "f'(0) = 7" in feedback and "x^3" not in feedback


def test_the_question_states_the_conditions_and_no_hint_shows_the_example():
    own = examiner(*NO_MINIMUM)
    assert plain(own.ask.question(own.subject)).endswith("such that f is convex and f has no global minimum.")
    assert len(own.hints()) == 2 and "e^x" not in str(own.hints()) and "e^x" in plain(own.result.answer)


@pytest.mark.parametrize(
    ("question", "said"),
    [
        (("x^2", *FLAT[1:]), "key: the condition that f has a stationary point"),
        (("x^3", {"ask": "min"}), "say what the answer must be"),
        (("x^3", asked("sketch", 1)), "use another ask"),
        (("x^3", asked("min", "(1")), "condition 1: is: "),
        (("x^3", asked("min", 1, att=2)), "'att' is not an option"),
    ],
)
def test_an_authors_mistake(question, said):
    with pytest.raises(InputError, match=said):
        examiner(*question).result  # noqa: B018


@pytest.mark.parametrize(
    ("condition", "answer"),
    [
        (asked("derivative", 0, at=0), "|x|"),
        (asked("derivative", 0, at=0), "1/x"),
        (asked("derivative", 0, at=0), "sqrt(x)"),
        (asked("classify", "minimum", at=0), "x"),
        (asked("second-derivative-test", "minimum"), "x^3 - x"),
        (asked("integral", "1/3", on=[0, 1]), "ln(x - 1)"),
    ],
)
def test_a_student_is_not_told_to_change_the_question(condition, answer):
    _, mark = examiner("x^2", condition).mark(Cell(answer))
    assert mark.verdict == "incorrect" and not any(cure in mark.feedback for cure in ("hoose", "`at`"))
