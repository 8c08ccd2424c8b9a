"""What validate finds in a sheet."""

from pathlib import Path

import pytest
from conftest import write_csv
from quizzes import RANDOM, handed_out


@pytest.mark.parametrize(
    ("lines", "code", "words"),
    [
        ("function = 'f(x) = e^2x'", 0, "read as e^2*x"),
        ("function = 'f(w) = x^2 - 2x'", 0, "constant in w"),
        ("function = 'x^2'\ndomain = ['3 < x < 1']", 0, "no point meets"),
        ("function = 'x^(3/5) y^(2/5)'\ndomain = ['2x + 3y = 60']", 0, "add x >= 0"),
        ("function = 'f(x) = -(x - a)^2'\nrandom = { A = '1..3' }", 1, "random value A changes no"),
    ],
)
def test_validate_points_at_likely_slips(cli, lines, code, words):
    Path("s.toml").write_text(f"[[exercise]]\nparts = ['max']\n{lines}")
    done = cli("validate", "s.toml")
    assert done.code == code and words in done.out and "sensible" not in done.out


def test_validate_flags_unfair_variants(cli):
    unfair = (
        RANDOM.replace("w^2 - 2a w", "w^3 - 3a w")
        .replace('"1..500"', '[-1, 1, 4, 9, "1/1002001"]')
        .replace("argmin", "stationary")
    )
    Path("r.toml").write_text(unfair)
    done = cli("validate", "r.toml")
    assert (
        done.code == 1 and "with a = -1: it has no point" in done.out and "with a = 1/1002001: ugly numbers" in done.out
    )
    Path("r.toml").write_text(unfair + "require = ['a >= 1']")
    assert cli("validate", "r.toml").code == 0


def test_validate_names_who_holds_numbers_that_are_now_ruled_out(cli):
    Path("r.toml").write_text(RANDOM.replace("500", "5"))
    cli("handout", "r.toml", "--roster", write_csv("class.csv", [["student"], ["ann"]]), "--out", "p")
    Path("r.toml").write_text(RANDOM.replace("500", "5") + f"require = ['a != {handed_out()['ann']}']")
    done = cli("validate", "r.toml")
    assert done.code == 1 and "ann already got them" in done.out


@pytest.mark.parametrize(
    ("exercise", "message"),
    [
        ("parts = [{ ask = 'answer', key = '1/0' }]", "1/0"),
        ("function = 'c(x) = a x^2'\nassume = ['a > 0', 'a < 0']\nparts = ['min']", "contradict"),
    ],
)
def test_a_key_that_means_nothing_is_refused(cli, exercise, message):
    Path("s.toml").write_text(f"[[exercise]]\n{exercise}")
    done = cli("validate", "s.toml")
    assert done.code and message in done.out + done.err


def test_a_finding_has_its_line(cli):
    Path("s.toml").write_text(
        "[[exercise]]\nfunction = '|x|'\nparts = [\n  'min',\n  { ask = 'derivative', at = 0 },\n]"
    )
    assert cli("validate", "s.toml").out.startswith("line 5, 1.derivative: cannot be asked")
