"""Random weeks of edits, commands and kills. No student's questions or decided marks may change unasked.

The model knows an exercise by a constant that is added to its function, and reads the numbers off the papers.
"""

import itertools
import json
import os
import random
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from conftest import read_csv, write_csv

from symopt.cli import main

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="a kill is simulated in a forked process")
SPELLINGS = ["c(w) = (w-a)^2 + {}", "f(w) = {} + (w - a)**2", r"\left(w-a\right)^2 + {}"]
PARTS = {"argmin": "'argmin'", "answer": "{ ask = 'answer', key = '2a' }"}  # neither follows from the other
STEPS = 20


@dataclass
class Exercise:
    constant: int
    id: str
    spelling: str = SPELLINGS[0]
    highest: int = 50
    parts: list[str] = field(default_factory=lambda: ["argmin", "answer"])

    def toml(self):
        function = self.spelling.replace("{}", str(self.constant))
        return (
            f"[[exercise]]\nid = '{self.id}'\nfunction = '{function}'\n"
            f"random = {{ a = '1..{self.highest}' }}\nparts = [{', '.join(map(PARTS.get, self.parts))}]\n"
        )


def killed(arguments, after):
    """Runs a command that dies, with no clearing up, just before its n-th change to a file."""
    if child := os.fork():
        os.waitpid(child, 0)
        return
    count = itertools.count()

    def deadly(method):
        return lambda *given, **named: os._exit(9) if next(count) == after else method(*given, **named)

    try:
        for name in ("write_bytes", "replace", "unlink"):
            setattr(Path, name, deadly(getattr(Path, name)))
        sys.argv = ["symopt", *arguments]
        main()
    finally:
        os._exit(0)


class Week:
    def __init__(self, cli, seed):
        self.cli, self.dice, self.fresh = cli, random.Random(seed), itertools.count(1001)
        self.exercises = [self.new_exercise(), self.new_exercise()]
        self.students, self.files, self.answered = ["s1", "s2", "s3"], [], set()
        self.numbers = {}  # by student and constant
        self.scores = {}  # by student, constant and ask: what is due, by the mathematics or by a decision
        self.hand_out()
        self.late_file()

    def new_exercise(self):
        constant = next(self.fresh)
        return Exercise(constant, f"e{constant}")

    def save(self):
        Path("s.toml").write_text("".join(each.toml() for each in self.exercises))

    def run(self, *arguments):
        self.save()
        return self.cli(*arguments)

    def hand_out(self):
        write_csv("class.csv", [["student"], *([student] for student in self.students)])
        arguments = ["handout", "s.toml", "--roster", "class.csv", "--out", "p", "--format", "md", "--workers", "1"]
        self.save()
        if self.dice.random() < 0.3:
            killed(arguments, self.dice.randrange(10))
        done = self.run(*arguments)
        assert done.code == 0, done.err
        for student in self.students:
            for formula in re.findall(r"\$\$(.*)\$\$", Path(f"p/{student}.md").read_text()):
                number, constant = int(re.search(r"w - (\d+)", formula)[1]), int(re.search(r"\d{4}", formula)[0])
                assert self.numbers.setdefault((student, constant), number) == number

    def grade(self, name, *options):
        return self.run("grade", "s.toml", name, "--out", "m", "--workers", "1", *options)

    def parts(self):
        return {f"{each.id}.{ask}": (each.constant, ask) for each in self.exercises for ask in each.parts}

    def marked(self, done):
        assert done.code == 0, done.err
        self.graded = self.parts()

    def check(self):
        """After one more command, every file must tell the same story."""
        assert self.cli("review", "m").code == 0
        header, *rows = read_csv("m/marks.csv")
        table = {(row[0], part): cell for row in rows for part, cell in zip(header, row, strict=True)}
        for mark in json.loads(Path("m/marks.json").read_text())["marks"]:
            assert mark["score"] == self.scores.get((mark["student"], *self.graded[mark["part"]]), 0), mark
            assert table[mark["student"], mark["part"]] == ("" if mark["score"] is None else f"{mark['score']:g}")
        assert all(f"<b>{row[-3]}</b>" in Path(f"m/feedback/{row[0]}.html").read_text() for row in rows if row[-3])
        assert not list(Path().rglob("*.draft"))

    def rename(self):
        self.dice.choice(self.exercises).id = f"e{next(self.fresh)}"

    def respell(self):
        exercise = self.dice.choice(self.exercises)
        exercise.spelling, exercise.highest = self.dice.choice(SPELLINGS), self.dice.randrange(20, 90)

    def reorder(self):
        self.dice.shuffle(self.exercises)
        self.dice.choice(self.exercises).parts.reverse()

    def insert(self):
        if len(self.exercises) < 4:
            self.exercises.insert(0, self.new_exercise())
            assert self.grade(self.files[0]).code == 2
            self.hand_out()

    def take_off_for_a_while(self):
        self.regrade()  # or the folder would take a new exercise for this one's replacement
        exercise = self.exercises.pop()
        self.hand_out()
        self.regrade()
        self.exercises.insert(0, exercise)
        self.hand_out()
        self.regrade()

    def change_the_mathematics(self):
        exercise = self.dice.choice(self.exercises)
        old, exercise.constant = exercise.constant, next(self.fresh)
        assert self.grade(self.files[0]).code == 2
        assert self.run("handout", "s.toml", "--roster", "class.csv", "--out", "p").code == 2
        exercise.constant = old

    def enrol(self):
        self.students.append(f"s{len(self.students) + 1}")
        self.hand_out()

    def late_file(self):
        waiting = [student for student in self.students if student not in self.answered][:2]
        if not waiting:
            return
        name, questions = f"{len(self.files)}.csv", list(self.parts().values())
        rows = []
        for student in waiting:
            rows.append([student])
            for constant, ask in questions:
                right = self.numbers[student, constant] * (1 if ask == "argmin" else 2)
                answer, self.scores[student, constant, ask] = self.dice.choice([(right, 1), (-777, 0), ("#REF!", None)])
                rows[-1].append(answer)
        write_csv(name, [["student", *(f"{name} Q{n}" for n in range(len(questions)))], *rows])
        self.save()
        if self.dice.random() < 0.5:
            killed(["grade", "s.toml", name, "--out", "m", "--in-order", "--workers", "1"], self.dice.randrange(20))
        self.marked(self.grade(name, "--in-order"))
        self.files.append(name)
        self.answered.update(waiting)

    def regrade(self):
        self.marked(self.grade(self.dice.choice(self.files)))

    def rule(self, arguments, marks):
        """A command that is killed must have happened for all of the marks, or for none."""
        score, reason = self.dice.choice([0, 0.25, 0.5, 1]), f"reason {next(self.fresh)}"
        arguments = [*arguments, str(score), "--reason", reason]
        if self.dice.random() < 0.5:
            killed(arguments, self.dice.randrange(12))
            self.cli("review", "m")
        else:
            assert self.cli(*arguments).code == 0
        if reason in Path("m/decisions.json").read_text():
            self.scores |= {(student, *self.graded[part]): score for student, part in marks}

    def decide(self):
        groups = self.cli("review", "m", "--json", *self.dice.choice([[], ["--incorrect"]])).json["groups"]
        if groups:
            group = self.dice.choice(groups)
            self.rule(["decide", "m", group["group"]], [(mark["student"], mark["part"]) for mark in group["marks"]])

    def override(self):
        student, part = self.dice.choice(sorted(self.answered)), self.dice.choice(list(self.graded))
        self.rule(["override", "m", student, part], [(student, part)])


@pytest.mark.parametrize("seed", range(int(os.environ.get("SYMOPT_WEEKS", 3))))
def test_nothing_changes_unasked(cli, seed):
    week = Week(cli, seed)
    edits = [week.rename, week.respell, week.reorder, week.insert, week.take_off_for_a_while]
    commands = [week.enrol, week.late_file, week.regrade, week.decide, week.override]
    for step in [*week.dice.choices([*edits, week.change_the_mathematics, *commands * 2], k=STEPS), week.regrade]:
        step()
        week.check()
