"""The site during a test, under Locust on loopback; and the instructor's pages with ten times the stored answers.

The server, its workers and Locust share two cores.
"""

import argparse
import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from symopt.web import startup

SHEET = """title = "Midterm"

[[exercise]]
id = "cost"
function = 'c(w) = (w-a)^2 + (w-b)^2'
random = { a = "1..4", b = "5..9" }
parts = ["derivative", "stationary", "min"]

[[exercise]]
id = "decay"
function = 'f(x) = x^2 e^{-a x}'
random = { a = "2..9" }
parts = ["derivative", "stationary"]

[[exercise]]
id = "wave"
function = 'g(x) = sin(a x^2 + b)'
random = { a = "2..5", b = "1..5" }
parts = ["derivative"]

[[exercise]]
id = "bowl"
function = 'f(x, y) = a x^2 + x y + b y^2'
random = { a = "1..4", b = "1..4" }
parts = ["gradient", "hessian", "argmin"]
"""
# Two ways to be right, and two to be wrong. N is a number that differs between students.
ANSWERS = {
    "cost.derivative": ("2(w-{a}) + 2(w-{b})", "4w - 2*({a}+{b})", "(w-{a}) + (w-{b})", "4w - {N}"),
    "cost.stationary": ("w = ({a}+{b})/2", "{a}/2 + {b}/2", "w = {a}+{b}", "w = {N}/4"),
    "cost.min": ("({b}-{a})^2/2", "2(({a}-{b})/2)^2", "({a}+{b})/2", "{N}/2"),
    "decay.derivative": (
        "2x e^(-{a}x) - {a}x^2 e^(-{a}x)",
        "(2x - {a}x^2) exp(-{a}x)",
        "2x e^(-{a}x) + x^2 e^(-{a}x)",
        "-{N}x e^(-{a}x)",
    ),
    "decay.stationary": ("x = 0, x = 2/{a}", "0 and 2/{a}", "x = 2/{a}", "x = 0, x = {N}"),
    "wave.derivative": ("2*{a}x cos({a}x^2 + {b})", "cos({b}+{a}x^2)*{a}*2x", "cos({a}x^2+{b})", "{N}x sin({a}x^2)"),
    "bowl.gradient": ("(2*{a}x + y, x + 2*{b}y)", "[y+2*{a}x, 2*{b}y+x]", "(2*{a}x, 2*{b}y)", "({N}x + y, x + y)"),
    "bowl.hessian": ("[[2*{a}, 1], [1, 2*{b}]]", "[2*{a}, 1; 1, 2*{b}]", "[[{a}, 1], [1, {b}]]", "[[{N}, 0], [0, 2]]"),
    "bowl.argmin": ("(0, 0)", "x = 0, y = 0", "({a}, {b})", "(1/{N}, -1/{N})"),
}
GOALS = {"preview": 100, "mark": 500}  # for 95%, in ms
PAGES = [
    "/teach/",
    "/mark/",
    *(f"/mark/midterm/{page}" for page in ("", "parts/cost.min", "review", "zeros", "students/")),
]


def new_test(slug):
    from symopt.web.models import Edition, Kind, Person, Role, Sheet

    instructor, _ = Person.objects.get_or_create(role=Role.INSTRUCTOR)
    sheet = Sheet.objects.create(slug=slug, title=slug, kind=Kind.TEST, draft=SHEET)
    sheet.edition = Edition.objects.create(sheet=sheet, number=1, text=SHEET, by=instructor)
    sheet.save()
    return sheet


def new_students(count):
    from symopt.web.models import Person, Role

    first = Person.objects.count()
    return Person.objects.bulk_create(Person(role=Role.STUDENT, student_id=f"s{first + n}") for n in range(count))


def enrol(count):
    """For each student, their link and what they will type."""
    from django.test import RequestFactory

    from symopt.web import identity
    from symopt.web.models import Draw, Paper

    sheet, students, chance, plans = new_test("midterm"), new_students(count), random.Random(1), []
    links = identity.new_links(RequestFactory(SERVER_NAME="localhost").get("/"), students)
    for student, link in zip(students, links, strict=True):
        paper, answers = Paper.objects.create(sheet=sheet, person=student), []
        for exercise in sheet.edition.parsed.exercises:
            variant = chance.choice(exercise.variants)
            draw = Draw.objects.create(paper=paper, exercise=exercise.id, values=variant)
            for part in exercise.graded:
                text = chance.choice(ANSWERS[part]).format(N=chance.randrange(10, 99), **dict(variant))
                answers.append({"part": part, "text": text, "draw": draw.pk, "numbers": str(variant)})
        start = chance.randrange(len(answers))
        plans.append({"link": link, "edition": sheet.edition_id, "answers": answers[start:] + answers[:start]})
    return plans


def cpu_seconds(server):
    """Of its own processes, and of their workers."""
    processes = [server, *server.children(recursive=True)]
    own = [each for each in processes if each.cmdline() == server.cmdline()]
    return [sum(sum(each.cpu_times()[:2]) for each in group) for group in (own, set(processes) - set(own))]


def await_rest(server):
    """A server is started some time before a test, so its workers are up."""
    for _ in range(30):
        before = sum(cpu_seconds(server))
        time.sleep(2)
        if sum(cpu_seconds(server)) - before < 0.05:
            return


def under_load(folder, plans, seconds):
    """What Locust saw of each kind of request, and the CPU seconds of the server and of its workers."""
    (folder / "plans.json").write_text(json.dumps(plans))
    command = [sys.executable, "-m", "symopt", "serve", folder, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url, server = process.stdout.readline().partition("/enter")[0], psutil.Process(process.pid)
            students = [sys.executable, Path(__file__).with_name("site_students.py"), url, folder, str(seconds)]
            await_rest(server)
            before = cpu_seconds(server)
            subprocess.run(students, check=True, timeout=seconds + 180)
            await_rest(server)
            used = [now - then for now, then in zip(cpu_seconds(server), before, strict=True)]
        finally:
            process.terminate()
    return json.loads((folder / "seen.json").read_text()), used


def marking_times():
    """From an answer's arrival to its first stored mark. A test shows no mark, so Locust cannot see this."""
    from django.db.models import Min

    from symopt.web.models import Answer

    times = Answer.objects.annotate(marked=Min("marks__at")).values_list("received", "marked")
    return [1000 * (marked - received).total_seconds() if marked else math.inf for received, marked in times]


def percentile(times, share):
    return sorted(times)[int(share * (len(times) - 1))] if times else math.inf


def report(seen, used):
    """Whether the goals are met."""
    times, errors = seen["times"] | {"mark": marking_times()}, seen["errors"]
    print("| Request | Count | Median, ms | 95%, ms | 99%, ms | Slowest, ms |\n|---|---|---|---|---|---|")
    for name, own in times.items():
        print(f"| {name} | {len(own)} |", *(f"{percentile(own, share):.0f} |" for share in (0.5, 0.95, 0.99, 1)))
    lost = len(times.get("submit", ())) - len(times["mark"])
    print(f"\nErrors: {len(errors)}", *sorted(set(errors))[:5], f"Sent and not stored: {lost}", sep="\n")
    print(f"Previews of a text that was new for its part and numbers: {seen['new'] / len(times['preview']):.0%}")
    each = (f"{1000 * seconds / sum(map(len, seen['times'].values())):.1f} ms" for seconds in used)
    print("CPU for each request of any kind: {} in the server, {} in its workers\n".format(*each))
    return not errors and not lost and all(percentile(times[name], 0.95) <= most for name, most in GOALS.items())


def copy_papers(papers, sheet, people):
    """Each paper again, on that sheet and for those people, with its answers and their marks."""
    from symopt.web.models import Answer, Draw, Mark, Paper

    def copies(model, rows, changed):
        rows = list(rows.values())
        made = model.objects.bulk_create(model(**row | {"id": None} | changed(row)) for row in rows)
        return {row["id"]: new.pk for row, new in zip(rows, made, strict=True)}

    owners, edition = iter(people), {"edition_id": sheet.edition_id}
    new_papers = copies(Paper, papers, lambda _: {"sheet_id": sheet.pk, "person_id": next(owners).pk})
    draws = copies(Draw, Draw.objects.filter(paper__in=papers), lambda row: {"paper_id": new_papers[row["paper_id"]]})
    old = Answer.objects.filter(draw__paper__in=papers)
    answers = copies(Answer, old, lambda row: edition | {"draw_id": draws[row["draw_id"]]})
    marks = Mark.objects.filter(answer__in=old)
    marks = copies(Mark, marks, lambda row: edition | {"answer_id": answers[row["answer_id"]]})
    linked = [Answer(pk=answers[id], mark_id=marks.get(mark)) for id, mark in old.values_list("pk", "mark")]
    Answer.objects.bulk_update(linked, ["mark"], batch_size=500)


def page_times(client, pages):
    """Of the first visit, and of the best of three more."""
    from symopt.web import jobs

    def once(page):
        start = time.perf_counter()
        response = client.get(page)
        jobs.finish()
        assert (client.get(page) if response.status_code == 302 else response).status_code == 200, page
        return 1000 * (time.perf_counter() - start)

    return [f"{once(page):.0f}, {min(once(page) for _ in range(3)):.0f}" for page in pages]


def instructors_pages():
    from django.db import transaction
    from django.test import Client

    from symopt.web import console, workers
    from symopt.web.models import Answer, Paper, Person, Sheet

    client, sheet = Client(SERVER_NAME="localhost"), Sheet.objects.get()
    client.get(console.link())
    people = list(Person.objects.filter(papers__sheet=sheet).order_by("pk"))
    papers = Paper.objects.filter(sheet=sheet, person__in=people).order_by("person")
    columns = {f"{Answer.objects.count():,} answers": page_times(client, PAGES)}
    with transaction.atomic():
        for n in range(9):
            copy_papers(papers, new_test(f"quiz-{n}"), people)
    columns["Ten times the sheets"] = page_times(client, PAGES)
    with transaction.atomic():
        for _ in range(9):
            copy_papers(papers, sheet, new_students(len(people)))
    columns["And ten times the students on one"] = page_times(client, PAGES)
    workers.stop()
    print("| Page: first visit and later ones, in ms |", *(f"{name} |" for name in columns), "\n|---|---|---|---|")
    for page, *row in zip(PAGES, *columns.values(), strict=True):
        print(f"| {page} |", *(f"{each} |" for each in row))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=400, choices=range(1, 1001), metavar="1..1000")
    parser.add_argument("--seconds", type=int, default=260, choices=range(65, 261), metavar="65..260")
    options = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    os.environ.pop("DATABASE_URL", None)  # which may name a real course
    with tempfile.TemporaryDirectory() as name:
        startup.configure(folder := Path(name))
        from django.db import transaction

        with startup.opened(), transaction.atomic():
            plans = enrol(options.students)
        is_met = report(*under_load(folder, plans, options.seconds))
        instructors_pages()
    sys.exit(0 if is_met else "A goal was missed.")


if __name__ == "__main__":
    main()
