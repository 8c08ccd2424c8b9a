"""A mistake in a sheet gets one message, with its line, its cause and its cure."""

import pytest

from symopt.course.sheets.sheet import from_text
from symopt.evidence import InputError

SHEET = """\
title = "Week 1"

[[exercise]]
text = '''
parts = [
'''
function = 'f(x) = x^2'
parts = [
  "derivative",  # [
  { ask = "taylor", about = 0, degree = 1 },
]

[[exercise]]
id = "b"
function = 'ln(x)'
domain = ['x > 0']

[[exercise.parts]]
ask = "tangent"
at = 1
marks = 2
"""


@pytest.mark.parametrize(
    ("old", "new", "line", "said"),
    [
        ("title", "titel", 1, "did you mean 'title'"),
        ('"Week 1"', "“Week 1”", 1, "straight quotes"),
        ('"Week 1"', '"Week 1”', 1, "straight quotes"),
        ('"Week 1"', '"Week 1', 1, "Close the quotes"),
        ("title", "```toml\ntitle", 1, "code fence"),
        ("marks = 2\n", "marks = 2\n```", 22, "code fence"),
        ("[\n'''", "[\n", 4, "Close the quotes"),
        ("= x^2", "= (x^2", 7, "never closed"),
        ("= x^2", "= \u0445^2", 7, "cyrillic small letter ha"),
        ("= x^2", "= x\u2063^2", 7, "invisible separator"),
        ('id = "b"', "title = 'b'", 14, "move it above"),
        ('id = "b"', "require = 'a >'", 14, "require: "),
        ("'f(x) = x^2'", "x^2", 7, "in quotes"),
        ("'f(x) = x^2'", '"\\sin x"', 7, "single quotes"),
        ('"derivative",', '"derivativ",', 9, "did you mean 'derivative'"),
        ('"derivative",', '"deriv\u0430tive",', 9, "cyrillic small letter a"),
        ('"derivative",', '"derivative\u200b",', 9, "zero width space"),
        ('  "derivative",', '\u00a0 "derivative",', 9, "invisible no-break space"),
        ('"derivative",', '"derivative"', 10, "commas"),
        ("degree = 1", "degree = 1.5", 10, "write a whole number"),
        (", degree = 1", "", 10, "degree is missing"),
        ("degree = 1 }", "degree = 1, }", 10, "none after the last"),
        ("},\n]", "},", 8, "close it with ]"),
        ('id = "b"', '\ufeffid = "b"', 14, "byte-order mark"),
        ('id = "b"', 'id = "1"', 14, "rename one"),
        ('id = "b"', 'id = "b"\nid = "c"', 15, "given twice"),
        ("'ln(x)'", "'ln(-1) x'", 15, "no real value"),
        ("['x > 0']", "3", 16, "write text in quotes or a list"),
        ("['x > 0']", "['x >']", 16, "domain"),
        ("['x > 0']", "['x']", 16, "not a condition"),
        ("at = 1", "at = 'x'", 20, "must be a number"),
        ("at = 1", "at = \u22121", 20, "minus sign"),
        ("marks = 2", "marks = 'two'", 21, "write a number"),
        ("marks = 2", "mark = 2", 21, "did you mean 'marks'"),
    ],
)
def test_the_line_and_the_cure(old, new, line, said):
    with pytest.raises(InputError) as raised:
        from_text(SHEET.replace(old, new), "s.toml")
    message = str(raised.value)
    assert raised.value.line == line and message.startswith(f"s.toml, line {line}") and said in message, message


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_any_line_end_and_a_leading_byte_order_mark_are_read(end):
    sheet = from_text("\ufeff" + SHEET.replace("\n", end))
    assert [sheet.line("1"), sheet.line("1", "1.taylor"), sheet.line("b", "b.tangent")] == [3, 10, 18]


def test_a_formula_is_read_as_it_looks():
    (exercise, _) = from_text(SHEET.replace("f(x) = x^2", "f\u200b(x) = 1\u00ad0s\u200bin x")).exercises
    assert str(exercise.subject(()).problem.expr) == "10*sin(x)"
