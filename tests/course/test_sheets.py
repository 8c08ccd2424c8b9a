"""Reading a sheet, and who gets which of its variants."""

from pathlib import Path

import pytest
from conftest import write_csv
from quizzes import RANDOM, SHEET, handed_out, verdicts


@pytest.fixture(autouse=True)
def sheet(cli):
    Path("s.toml").write_text(SHEET)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(w+3)^2", "(w+3", ", exercise sq: function: this bracket is never closed"),
        ('"derivative"', '"derivativ"', "part 1: 'derivativ' is not a known ask: did you mean 'derivative'?"),
        ("marks = 2", "mark = 2", "part 2: 'mark' is not an option here: did you mean 'marks'?"),
        ('"derivative"', '"stationary"', "two parts are called sq.stationary"),
        ('"derivative"', '{ ask = "taylor" }', "degree is missing"),
        ('"derivative"', '{ ask = "gradient", at = [1, 2] }', "part sq.gradient: at: give 1 coordinate"),
        ('"derivative"', '{ ask = "classify", at = 1 }', "w = 1 is not a stationary point"),
        ("'c(w) = (w+2)^2 + (w+3)^2'", '"\\tan w"', "single quotes"),
        ("'c(w) = (w+2)^2 + (w+3)^2'", '"\\sin w"', "single quotes"),
        ('title = "Quiz"', "version = 2", "upgrade symopt"),
    ],
)
def test_a_bad_sheet_gets_one_message(cli, old, new, message):
    Path("s.toml").write_text(SHEET.replace(old, new))
    done = cli("solve", "s.toml")
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1) and message in done.err


def test_variants_are_frozen(cli):
    Path("r.toml").write_text(RANDOM)
    answers = write_csv("a.csv", [["student", "r.argmin"], ["a", "0"]])
    assert "r.variants.json is missing" in cli("grade", "r.toml", answers).err
    assert "may not lie in the folder of papers" in cli("handout", "r.toml", "--roster", answers, "--out", ".").err
    cli("handout", "r.toml", "--roster", write_csv("class.csv", [["student"], ["a"], ["b"]]), "--out", "p")
    first = handed_out()
    assert (
        f"<mn>{2 * int(first['a'])}</mn>" in Path("p/a.html").read_text()
        and "minimum is" not in Path("p/a.html").read_text()
    )
    Path("r.toml").write_text(RANDOM.replace("500", "900"))
    cli("handout", "r.toml", "--roster", write_csv("class.csv", [["student"], ["late"], ["b"]]), "--out", "p")
    assert handed_out().items() > first.items()
    Path("r.toml").write_text('title = "Reworded"\n' + RANDOM.replace("500", "900"))
    write_csv(answers, [["student", "r.argmin"], ["a", first["a"]], ["b", first["a"]]])
    assert verdicts(cli("grade", "r.toml", answers, "--json")) == {
        "a": ["correct"],
        "b": ["incorrect"],
        "late": ["blank"],
    }
    assert (
        "no paper was handed to 'x'"
        in cli("grade", "r.toml", write_csv(answers, [["student", "r.argmin"], ["x", "1"]])).err
    )


def test_a_student_who_answers_under_another_address_keeps_their_numbers(cli):
    Path("r.toml").write_text(RANDOM)
    cli("handout", "r.toml", "--roster", write_csv("class.csv", [["student"], ["a"], ["b"]]), "--out", "p")
    answers = write_csv("a.csv", [["student", "r.argmin"], ["Home@example.org", handed_out()["b"]]])
    assert "--same 'home@example.org=THAT ID'" in cli("grade", "r.toml", answers).err
    assert "nobody on the roster" in cli("grade", "r.toml", answers, "--same", "home@example.org=c").err
    for pair in ("home@example.org=b", "Home@example.org=a", "home@example.org=b"):
        cli("grade", "r.toml", answers, "--same", pair, "--out", "m")
    assert verdicts(cli("grade", "r.toml", answers, "--out", "m", "--json")) == {"b": ["correct"], "a": ["blank"]}
