"""The rules that hold for every request. `test_every_url.py` tries them on each address."""

from datetime import UTC, datetime

import pytest
from django.test import Client
from django.urls import path

from symopt.course.service.service import Item
from symopt.render.document import Grid, Line, Member, Passage, Piece
from symopt.web import limits, typesetting, urls, workers

AS_JSON = {"Accept": "application/json"}


def test_a_view_that_does_not_say_who_may_use_it_never_runs(stranger):
    urls.urlpatterns.append(path("forgotten", lambda request: pytest.fail("it ran")))
    stranger.raise_request_exception = False
    try:
        response = stranger.get("/forgotten")
    finally:
        urls.urlpatterns.pop()
    assert response.status_code == 500 and "Something went wrong" in response.text and "Traceback" not in response.text


def test_a_request_that_is_too_large_is_told_the_limit(stranger):
    response = stranger.post("/enter", {"key": "x" * limits.FORM_BYTES}, headers=AS_JSON)
    assert response.status_code == 413 and "128" in response.json()["error"]


def test_a_rate_allows_a_burst_and_then_a_steady_flow_to_each_caller(monkeypatch):
    rate, now = limits.Rate(per_minute=30, burst=3), 100
    monkeypatch.setattr(limits.time, "monotonic", lambda: now)
    assert [rate.wait("a") for _ in range(5)] == [0, 0, 0, 2, 2]
    assert rate.wait("b") == 0
    now += 2
    assert [rate.wait("a") for _ in range(2)] == [0, 2]
    now += 3600
    assert [rate.wait("a") for _ in range(4)] == [0, 0, 0, 2]


def test_whoever_is_too_fast_is_told_how_long_to_wait_and_nobody_else_is(ada, bob, monkeypatch):
    monkeypatch.setattr(limits.ENTRIES, "wait", limits.Rate(per_minute=0.01, burst=1).wait)
    first, second = ada.get("/"), ada.get("/")
    assert (first.status_code, second.status_code, bob.get("/").status_code) == (302, 429, 302)
    assert f"Wait {second.headers['Retry-After']} s" in second.text


def test_a_post_from_another_site_is_refused(ada):
    forger = Client(enforce_csrf_checks=True)
    forger.cookies = ada.cookies
    assert forger.post("/leave").status_code == 403
    assert ada.get("/sheets/").status_code == 200


def test_typeset_working_has_no_style_attribute_and_keeps_text_as_text(practice):
    solution = workers.service().solution(practice.edition.parsed, Item("cost.stationary", (("a", "2"),)))
    long = Member("", r"\frac{" + "+".join(["x^2"] * 200) + "}{2}")
    shown = Line((long, long), "="), Grid(((Piece("<b>"),),), (((Piece("1"),),),))
    markup = typesetting.passages([*solution.part.passages, Passage((), shown)])
    assert "style=" not in markup.replace("displaystyle=", "") and "<b>" not in markup
    assert 'data-notes="' in markup and '[data-notes="0"] { --notes: 0em; }' in typesetting.style_sheet()


def test_a_time_is_shown_in_the_courses_zone_through_a_change_of_the_clocks():
    before, after = (datetime(2027, 3, 28, hour, 30, tzinfo=UTC) for hour in (0, 1))
    assert "01:30 CET" in typesetting.when(before, "Europe/Berlin")
    assert "03:30 CEST" in typesetting.when(after, "Europe/Berlin")
