"""Definitions and commands in the REPL."""

import pytest

from symopt.repl.session import Session


@pytest.mark.parametrize(
    ("lines", "printed"),
    [
        (["h(w) = w^2 on w >= 1", "minimize 2h"], "The minimum is 2, at w = 1."),
        (["h(w) = w^2 on w >= 1", "g(x) = h(x - 2) + 1", "minimize g"], "The minimum is 2, at x = 3."),
        (["h(w) = a w^2 assuming a > 0", "g(w) = h + 1", "minimize g"], "The minimum is 1, at w = 0."),
        (["c(w) = w^2", "c(w) = c(w) + w", "derivative c"], "c'(w) = 2*w + 1"),
        (["minimize x^2 + y^2 on x >= 1 on y >= 2"], "The minimum is 5, at (x, y) = (1, 2)."),
        (["derivative x^2 at 1 at 2"], "Sorry: 'at' is given twice"),
        (["descend w^2 from 1 step a"], "Sorry"),
        (["taylor w^2 degree ²"], "Sorry"),
    ],
)
def test_repl_lines(capsys, lines, printed):
    session = Session({})
    for line in lines:
        session.run(line)
    assert printed in capsys.readouterr().out


def test_a_save_that_fails_gives_no_leave_to_replace_the_file(tmp_path, capsys):
    session, notes = Session({}), tmp_path / "notes.md"
    session.run(f"save {notes}")
    notes.write_text("precious")
    for line in ("derivative w^2", f"save {notes}"):
        session.run(line)
    assert "exists already" in capsys.readouterr().out and notes.read_text() == "precious"
