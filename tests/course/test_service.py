"""The service that every front end calls."""

import io
import os
import pickle
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from quizzes import needs_fork

from symopt import InputError
from symopt.asks.base import Ask
from symopt.course.cells import Cell
from symopt.course.service.examiner import Preview
from symopt.course.service.service import Item, Response, Service
from symopt.course.sheets.sheet import from_table
from symopt.grading import marking
from symopt.render import terminal


def sheet_of(function, parts=("derivative", "stationary"), title="", **more):
    return from_table({"title": title, "exercise": [{"id": "e", "function": function, "parts": parts, **more}]})


def verdicts(service, sheet, variant=(), **answers):
    response = Response("e", variant, tuple((f"e.{part}", Cell(text)) for part, text in answers.items()))
    return [mark.verdict for mark in service.mark(sheet, [response])[response].values()]


@pytest.fixture
def service():
    with Service(1, forks=True) as found:
        yield found


@pytest.fixture
def solved(tmp_path, monkeypatch):
    """Counts the questions that workers solve."""
    log, usual = tmp_path / "solved", Ask.result
    log.touch()

    def result(self, subject):
        with log.open("a") as file:
            file.write(".")
        return usual(self, subject)

    monkeypatch.setattr(Ask, "result", result)
    return lambda: len(log.read_text())


class OnlyPlainData(pickle.Unpickler):
    def find_class(self, module, name):
        assert module.startswith(
            ("symopt.render.document", "symopt.course.service", "symopt.grading.marking", "symopt.grading.inputs")
        )
        return super().find_class(module, name)


def test_the_five_calls_give_plain_data(service):
    sheet, item = sheet_of("x^2 - 2a x", random={"a": "1..9"}), Item("e.stationary", (("a", "3"),))
    response = Response("e", item.variant, ((item.part, Cell("6/2")),))
    question, preview = service.question(sheet, item), service.read(sheet, item, Cell("6/2"))
    marks, hint, solution = service.mark(sheet, [response]), service.hint(sheet, item), service.solution(sheet, item)
    assert "x^2 - 6*x" in "".join(terminal.passages(question.statement))
    assert not (question.parts[0].answer or question.parts[0].passages)
    assert preview.read_as == "6/2" and marks[response][item.part].verdict == "correct"
    assert len(hint) > 1 and not any("x = 3" in line for rung in hint for line in terminal.passages(rung))
    assert solution.fields["points"][0]["exact"] == ["3"]
    found = [question, preview, marks[response], hint, solution]
    assert OnlyPlainData(io.BytesIO(pickle.dumps(found))).load() == found


@pytest.mark.parametrize(
    ("item", "message"),
    [
        (Item("f.derivative"), "no exercise 'f'"),
        (Item("e.derivativ", (("a", "1"),)), "did you mean 'e.derivative'"),
        (Item("e.derivative"), "needs these random values, and no others: a"),
        (Item("e.as-lp", (("a", "1"),)), "takes no answer"),
    ],
)
def test_what_is_not_on_the_sheet_is_refused(service, item, message):
    sheet = sheet_of("|x - a|", ["derivative", "as-lp"], random={"a": "1..9"})
    with pytest.raises(InputError, match=message):
        service.read(sheet, item, Cell("1"))
    with pytest.raises(InputError, match=message):
        service.mark(sheet, [Response(item.exercise, item.variant, ((item.part, Cell("1")),))])


@needs_fork
def test_reading_solves_nothing(service, solved):
    sheet, item = sheet_of("x^2 - 1001x"), Item("e.derivative")
    assert service.read(sheet, item, Cell("2x")).read_as == "2*x"
    assert service.read(sheet, item, Cell("2(x")).problem and service.read(sheet, item, Cell(" ")) == Preview()
    assert solved() == 0


@needs_fork
def test_reading_does_not_wait_for_a_key(service, monkeypatch):
    (started, starts), (may_end, ends) = os.pipe(), os.pipe()
    usual = Ask.result
    monkeypatch.setattr(Ask, "result", lambda *given: os.write(starts, b".") and os.read(may_end, 1) and usual(*given))
    sheet, item = sheet_of("x^2 - 1002x"), Item("e.derivative")
    with ThreadPoolExecutor() as threads:
        solving = threads.submit(service.solution, sheet, item)
        os.read(started, 1)
        assert service.read(sheet, item, Cell("x")).read_as == "x" and not solving.done()
        os.write(ends, b".")
    for end in (started, starts, may_end, ends):
        os.close(end)


@pytest.mark.parametrize(
    ("text", "choices"),
    [("1/2x", ["(1/2)*x", "1/(2*x)"]), ("e^2x", ["e^2*x", "e^(2*x)"]), ("log(x)", []), ("2 (x + 1)", []), ("x^2", [])],
)
def test_a_preview_offers_what_the_notation_may_mean(service, text, choices):
    assert list(dict(service.read(sheet_of("x^2"), Item("e.derivative"), Cell(text)).choices)) == choices


def test_a_reading_that_the_text_lacks_goes_to_review(service):
    response = Response("e", (), (("e.derivative", Cell("x", reading="2*x")),))
    assert service.mark_live(sheet_of("x^2"), response, 60)["e.derivative"].verdict == "review"


@needs_fork
def test_a_live_answer_has_less_time_than_its_key(service, monkeypatch):
    solve, mark = Ask.result, marking.read_and_mark
    monkeypatch.setattr(Ask, "result", lambda *given: time.sleep(0.6) or solve(*given))
    monkeypatch.setattr(
        marking, "read_and_mark", lambda text, *rest: time.sleep(60 * (text == "7")) or mark(text, *rest)
    )
    sheet = sheet_of("x^2 - 1004x", ["derivative"])
    marks = [
        service.mark_live(sheet, Response("e", (), (("e.derivative", Cell(text)),)), 0.5) for text in ("7", "2x - 1004")
    ]
    assert [each["e.derivative"].verdict for each in marks] == ["review", "correct"]


@needs_fork
def test_a_key_that_is_out_of_reach_is_tried_once(service, tmp_path, monkeypatch):
    log = tmp_path / "tried"
    monkeypatch.setattr(Ask, "result", lambda *given: log.touch() or os._exit(1))
    for text, is_tried in (("1", True), ("2", False)):
        marks = service.mark_live(sheet_of("x^2 - 1005x"), Response("e", (), (("e.derivative", Cell(text)),)), 60)
        assert "key is undecided" in marks["e.derivative"].explanation and log.exists() == is_tried
        log.unlink(missing_ok=True)


@needs_fork
def test_a_key_is_solved_once_however_many_sheets_come_between(service, solved):
    for title in ("Draft", "Final"):
        for n in range(2000, 2012):
            assert verdicts(service, sheet_of(f"x^2 - {n}x", title=title), derivative=f"2x - {n}") == ["correct"]
    assert solved() == 12


def test_sheets_with_the_same_ids_keep_their_own_keys(service):
    sheets = [
        sheet_of("(x - 1)^2", ["min"]),
        sheet_of("(x - 1)^2", ["min"], domain="x >= 3"),
        sheet_of("(x - 1)^2", [{"ask": "max", "id": "min"}], domain="0 <= x <= 4"),
    ]
    for _ in range(2):
        assert [service.solution(sheet, Item("e.min")).fields["exact"] for sheet in sheets] == ["0", "4", "9"]


@needs_fork
def test_an_answer_that_stops_its_worker_holds_back_what_may_follow_from_it(service, monkeypatch):
    usual = marking.read_answer
    monkeypatch.setattr(marking, "read_answer", lambda text, *more: os._exit(1) if "8" in text else usual(text, *more))
    assert verdicts(service, sheet_of("x^2 - 6x"), derivative="2x - 8", stationary="4") == ["review", "review"]


def test_many_threads_share_it():
    sheets = {n: sheet_of(f"x^2 - {2 * n}x") for n in range(1, 9)}

    def student(number):
        n = number % 8 + 1
        preview = service.read(sheets[n], Item("e.stationary"), Cell(str(number)))
        return preview.read_as, verdicts(service, sheets[n], derivative=f"2(x - {n})", stationary=str(number))

    with Service(2) as service, ThreadPoolExecutor(16) as threads:
        found = list(threads.map(student, range(1, 65)))
    assert found == [(str(number), ["correct", "incorrect"]) for number in range(1, 65)]
