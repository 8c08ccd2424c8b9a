"""A new ask and a new kind of answer each need only their own code, and keys are plain data."""

import pickle
from dataclasses import dataclass

import pytest
from scripts import marks

import symopt
from symopt.asks.base import known_asks
from symopt.asks.scalar.base import FunctionAsk, new_question
from symopt.calculus.derivatives import differentiation
from symopt.evidence import say
from symopt.grading.answers import Composite, Misshapen, differs
from symopt.grading.kinds.base import AnswerKind, known_kinds
from symopt.grading.kinds.formula import FormulaAnswer
from symopt.grading.marking import mark
from symopt.notation import tree as t
from symopt.reals.compare.equality import IDENTICAL


@dataclass(frozen=True)
class Ordering(Composite):
    letters: tuple[str, ...]

    @property
    def described(self):
        return " then ".join(self.letters)


@dataclass(frozen=True)
class OrderingAnswer(AnswerKind):
    value_type = Ordering

    def value_of(self, tree, question):
        if not isinstance(tree, t.Joined):
            raise Misshapen("list the letters")
        return Ordering(tuple(each.name for each in tree.items))

    def compare(self, answer, expected, key, explain):
        return IDENTICAL if answer == expected else differs(answer, expected)


class Slope(FunctionAsk):
    def question(self, subject):
        return say("Find the slope.")

    def expects(self, subject):
        return new_question(subject, FormulaAnswer())

    def solve(self, subject):
        return differentiation.derivative(subject.problem, subject.problem.variables, None)

    def claims(self, subject, result):
        return known_asks()["derivative"](ask="derivative").claims(subject, result)

    def key(self, subject, result):
        return self.new_key(subject, result, result.tree)


@pytest.fixture
def named(monkeypatch):
    """Names the classes for one test, as a module in the package would for good."""
    monkeypatch.setattr(OrderingAnswer, "names", ("ordering",))
    monkeypatch.setattr(Slope, "names", ("slope",))
    known_kinds.cache_clear()
    known_asks.cache_clear()
    yield
    known_kinds.cache_clear()
    known_asks.cache_clear()


def test_a_new_kind_of_answer_is_found_read_and_marked(named):
    found = [symopt.check(answer, "b, a, c", kind="ordering") for answer in ("Answer: b, a, c", "a, b, c", "b", "")]
    assert [each.verdict for each in found] == ["correct", "incorrect", "incorrect", "blank"]
    assert found[1].read_as == "a then b then c"


def test_a_new_ask_is_found_solved_and_marked(named):
    found = marks("x^3", ("slope", "3x^2"), ("slope", "-3x^2"))
    assert [(each.verdict, each.mistakes) for each in found] == [("correct", []), ("incorrect", ["sign"])]


@pytest.mark.parametrize(
    ("options", "right", "wrong", "code"),
    [
        ({"ask": "derivative"}, "3x^2 - 3", "3x^3 - 3x", "power-rule"),
        ({"ask": "stationary"}, "1 (min), -1 (max)", "0, sqrt(3), -sqrt(3)", "solved-f-zero"),
        ({"ask": "classify"}, "1: min, -1: max", "1: max, -1: min", "max-for-min"),
        ({"ask": "convex-on"}, "x > 0", "x < 0", "sign"),
        ({"ask": "argmin"}, "none", "1", "local-for-global"),
        ({"ask": "taylor", "about": 1, "degree": 2}, "-2 + 3(x-1)^2", "-2 + 6(x-1)^2", "taylor-factorial"),
        ({"ask": "newton", "start": 2}, "5/4", "11/4", "step-sign"),
        ({"ask": "answer", "key": "(1, 2)"}, "(1, 2)", "(2, 1)", "swapped"),
    ],
)
def test_a_pickled_key_marks_and_diagnoses(options, right, wrong, code):
    ask, subject = known_asks()[options["ask"]](**options), symopt.Function("x^3 - 3x").subject
    key = ask.key(subject, ask.result(subject))
    copy = pickle.loads(pickle.dumps(key))
    assert copy == key
    assert mark(right, copy).verdict == "correct"
    assert code in mark(wrong, copy).mistakes
