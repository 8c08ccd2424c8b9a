"""Formulas in a terminal."""

import pytest

from symopt.evidence import Table, equation, say, step
from symopt.notation.names import vocabulary
from symopt.notation.reader import read
from symopt.render import terminal
from symopt.render.document import Passage, passage, text_of

WORDS = vocabulary("x", "lambda", "eta_1", author=True)


@pytest.mark.parametrize("columns", range(20, 40))
def test_a_short_formula_stays_on_one_line(monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    sentence = say("The maximum is at #1, where #2.", read("(1, 1)", WORDS), read("x + 1 = 2", WORDS))
    printed = "\n".join(terminal.passages([Passage(text_of(sentence))]))
    assert "(1, 1)" in printed and "x + 1 = 2" in printed


@pytest.mark.parametrize(
    ("typed", "shown"),
    [("lambda x >= pi", "λ*x ≥ π"), ("eta_1 != 0", "η_1 ≠ 0"), ("-oo < x <= sqrt(2)", "-∞ < x ≤ sqrt(2)")],
)
def test_symbols_are_printed_as_such_and_can_be_pasted_back(typed, shown):
    assert terminal.plain(text_of(read(typed, WORDS))) == shown
    assert read(shown, WORDS) == read(typed, WORDS)


def test_a_wide_table_and_a_long_line_fit(monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    long = read("+".join(f"{n}x^{n}" for n in range(2, 30)), WORDS)
    shown = step("", "So:", equation(read("x", WORDS), long), Table(("name", "value"), (("f", long),)))
    lines = list(terminal.passages([passage(shown)]))
    assert max(map(len, lines)) <= 60 and lines[1].startswith("    x = 2*x^2 + 3*x^3")
    assert "".join(lines).count("29*x^29") == 2
