"""Every part has a ladder of hints, and no hint holds its answer."""

import re
from contextlib import suppress

import pairs
import pytest
from conftest import ROOT

from symopt import Function, InputError
from symopt.asks.base import known_asks
from symopt.course.service import solutions
from symopt.course.service.examiner import Examiner, examiner_of
from symopt.course.sheets import sheet
from symopt.evidence import chain, say, step
from symopt.grading.marking import mark
from symopt.render import terminal
from symopt.render.document import Line
from symopt.render.spoilers import Secret
from symopt.repl.session import Session

KINDS = "minimum|maximum|saddle|inconclusive"
VERDICTS = {
    "convexity": "convex|concave|affine|neither",
    "classify": KINDS,
    "second-derivative-test": KINDS,
    "invariance": "yes|no|same",
}


def formulas(hint):
    for passage in hint:
        texts = [passage.text]
        for shown in passage.shown:
            if isinstance(shown, Line):
                yield f" {shown.sign} ".join(member.text for member in shown.members)
                yield from (member.text for member in shown.members if member.text != "0")
            else:
                texts += [cell for row in (shown.header, *shown.rows) for cell in row]
        yield from (piece.text for text in texts for piece in text if piece.latex)


def leaks(examiner, hints):
    found = [each for hint in hints for each in formulas(hint) if mark(each, examiner.key).verdict == "correct"]
    words = " ".join(line for hint in hints for line in terminal.passages(hint))
    return found + re.findall(rf"\b(?:{VERDICTS.get(examiner.ask.ask, '(?!)')})\b", words, re.IGNORECASE)


def examiner(function, ask, **options):
    return Examiner(known_asks()[ask](ask=ask, **options), function.subject)


@pytest.mark.parametrize("path", sorted(ROOT.glob("exercises/**/*.toml")), ids=lambda path: path.name)
def test_the_shipped_sheets(path):
    counts = []
    for exercise in sheet.load(path).exercises:
        variant = exercise.variants[0]
        for part in exercise.graded:
            own = examiner_of(exercise, part, variant)
            on_the_paper = solutions.hints(exercise, part, variant)
            assert not leaks(own, (*own.hints(), *on_the_paper)), part
            assert on_the_paper, part
            counts += [] if own.ask.is_given else [len(on_the_paper)]  # an author's key has no steps to hint at
    assert sum(count > 1 for count in counts) >= 0.8 * len(counts)


@pytest.mark.parametrize("seed", range(4))
def test_generated_problems(seed):
    counts = []
    for problem in (pairs.draw(f"hints-{seed}-{n}") for n in range(6)):
        for ask in ("gradient", "stationary", "classify", "argmin", "max", "convexity", "convex-on"):
            with suppress(InputError, pairs.OutOfTime), pairs.time_limit(pairs.SECONDS):
                own = examiner(Function(**problem.arguments), ask)
                if own.key:
                    assert not leaks(own, hints := own.hints()), (problem.arguments, ask)
                    counts.append(len(hints))
    assert min(counts) >= 1 and sum(count > 1 for count in counts) >= 0.8 * len(counts)


@pytest.mark.parametrize(
    ("function", "ask", "told", "kept"),
    [
        ("(x-2)^2 + (x-3)^2", "derivative", "2(x-2) + 2(x-3)", "2(x-2)"),
        ("(2x-5)^2", "stationary", "10/4", "5"),
        ("e^x + x^2", "argmin", "-0.3517", "-1"),
        ("x^2 + y^3", "gradient", "3y^2", "y^2"),
    ],
)
def test_the_answer_is_known_in_any_form(function, ask, told, kept):
    own = examiner(Function(function), ask)
    secret = Secret(own.result, own.key)
    lines = [step("any", say("So:"), chain(Function(text).statement.formula)) for text in (told, kept)]
    assert [secret.is_told_by(line) for line in lines] == [True, False]


def test_a_hint_keeps_the_answers_of_the_other_parts(cli):
    alone, beside = (
        cli("solve", "(w-2)^2 + (w-3)^2", "--ask", "stationary", *more, "--detail", "hint").out
        for more in ([], ["--ask", "derivative"])
    )
    assert "Hint 1. Where is the slope zero?" in alone and "4*w - 10" in alone and "5/2" not in alone
    assert "4*w - 10" not in beside and "First do this part: Find the derivative" in beside


def test_steps_and_hints_as_data(cli):
    plain, full = (cli("solve", "x^3 - 3x", "--ask", "stationary", "--json", *more).json for more in ([], ["--steps"]))
    (part,) = full["exercises"][0]["parts"]
    hints, steps = part.pop("hints"), part.pop("steps")
    assert full == plain and len(hints) > 2 and all(isinstance(hint, str) for hint in hints)
    assert all(each.keys() >= {"rule", "text", "lines", "steps"} for each in steps)
    assert "3*x^2 - 3 = 0" in [line for each in steps for line in each["lines"]]


@pytest.mark.parametrize(
    ("line", "answer"),
    [("minimize x^2 - 14x", "7"), ("solve 2(x+1) = 16", "7"), ("x^2 > 49", "(7, ∞)"), ("factor x^3 - 49x", "7")],
)
def test_the_repl_climbs_one_rung_at_a_time(line, answer):
    session = Session({})
    session.answer(line)
    *hints, end = dict.fromkeys(session.answer("hint").partition("\n")[2] for _ in range(15))
    assert len(hints) > 1 and not end and not any(answer in hint for hint in hints)
