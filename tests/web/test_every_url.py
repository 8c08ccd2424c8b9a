"""Every address of the site, by every method, as each kind of visitor. A new one is walked without being listed."""

import itertools
import re
from urllib.parse import urlencode

import pytest
from courses import QUIZ, publish
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse
from lxml import html

from symopt.web import jobs, limits
from symopt.web.models import Answer, Decision, Draw, Edition, Job, Kind, Link, Mark, Paper, Person, Role, Sheet

OPEN = {"home", "enter", "passages_css", "health", "student:open"}
FOR_STAFF = ("teacher:", "marker:", "job")
SECRET = "zqsecret"  # in a rubric, a draft, a sheet that is not out, and all that is Ada's
INLINE = "//style | //@style | //script[not(@src or @type='application/json')] | //@*[starts-with(name(), 'on')]"
PARTS = {"part": "cube.why", "exercise": "cube"}


def routes(resolver=None, prefix="", given=()):
    """Each name, with the names of its parameters and who it allows."""
    for each in (resolver or get_resolver()).url_patterns:
        parameters = (*given, *each.pattern.converters)
        if isinstance(each, URLResolver):
            yield from routes(each, f"{prefix}{each.namespace}:" if each.namespace else prefix, parameters)
        else:
            yield prefix + each.name, parameters, each.callback.access


@pytest.fixture
def addresses(instructor, ada, monkeypatch):
    monkeypatch.setattr(limits.Rate, "wait", lambda *_: 0)
    text = QUIZ.replace("marks = 2", f'marks = 2, rubric = "{SECRET}"')
    Person.objects.filter(pk=ada.person.pk).update(name=SECRET)
    for kind in (Kind.HOMEWORK, Kind.TEST):
        sheet = publish(instructor.person, kind.value, kind, text)
        draw = Draw.objects.create(paper=Paper.objects.create(sheet=sheet, person=ada.person), exercise="cube")
        answer = Answer.objects.create(draw=draw, part="cube.why", edition=sheet.edition, number=1, text=SECRET)
        answer.mark = Mark.objects.create(answer=answer, edition=sheet.edition, verdict="review", feedback=SECRET)
        answer.save()
    publish(instructor.person, "practice", Kind.PRACTICE, open_key="open-key")
    Sheet.objects.update(draft=f"{text}# {SECRET}")
    Sheet.objects.create(slug="draft", title=SECRET, draft=text)
    job = Job.objects.create(title=SECRET, by=instructor.person, next_url="/")
    known = {name: [value] for name, value in PARTS.items()} | {
        "slug": ["homework", "test", "practice", "draft"],
        "person": [ada.person.pk],
        "key": ["not-the-key"],
        "id": [job.pk],
    }
    return [
        (name, reverse(name, kwargs=dict(zip(parameters, values, strict=True))), access)
        for name, parameters, access in routes()
        if name != "leave"
        for values in itertools.product(*(known.get(each, [1]) for each in parameters))
    ]


def walked(client, addresses):
    """Each request names Ada's answer and Ada, in case a view believes it."""
    answer = Answer.objects.order_by("pk").first()
    fields = PARTS | {"text": "1", "student": "001", "person": answer.draw.paper.person_id}
    fields |= {"draw": answer.draw_id, "edition": answer.edition_id, "after": 1, "hint": 1}
    for name, url, _ in addresses:
        for response in (client.get(f"{url}?{urlencode(fields)}"), client.post(url, fields)):
            assert response.status_code < 500, url
            assert_strict(url, response)
            yield name, url, response
    jobs.finish()


def assert_strict(url, response):
    assert "default-src 'none'" in response["Content-Security-Policy"], url
    assert "unsafe" not in response["Content-Security-Policy"]
    assert "no-store" in response["Cache-Control"] or url.endswith(".css"), url
    if response["Content-Type"].startswith("text/html") and response.content and "Content-Disposition" not in response:
        assert not html.fromstring(response.content).xpath(INLINE), url
        assert not re.search(r'src="(https?:)?//', response.text), url


def what_is_stored():
    adas = Answer.objects.filter(draw__paper__person__student_id="001")
    tables = (Sheet.objects, Edition.objects, Link.objects, Person.objects, Decision.objects, adas)
    return [list(rows.order_by("pk").values()) for rows in tables]


@pytest.mark.parametrize("role", [None, Role.GUEST, Role.STUDENT])
def test_outside_the_staff_nobody_sees_or_changes_what_is_not_theirs(addresses, client_of, role):
    client = client_of(Person.objects.create(role=role, student_id="002")) if role else Client()
    before = what_is_stored()
    for name, url, response in walked(client, addresses):
        assert SECRET.encode() not in response.content, url
        if name.startswith(FOR_STAFF) or (not role and name not in OPEN):
            assert response.status_code == 403, url
        if role == Role.GUEST and re.search("/(homework|test|draft)(/|$)", url):
            assert response.status_code >= 400, url
    assert what_is_stored() == before


def test_a_marker_marks_and_changes_no_sheet_or_person(addresses, marker):
    before = what_is_stored()[:4]
    for name, url, response in walked(marker, addresses):
        assert response.status_code == 403 or not name.startswith("teacher:"), url
    assert what_is_stored()[:4] == before


def test_no_request_of_an_instructor_fails(addresses, instructor):
    assert list(walked(instructor, addresses))


def test_every_post_needs_its_token(addresses, instructor, ada):
    for client in (instructor, ada):
        forger = Client(enforce_csrf_checks=True)
        forger.cookies = client.cookies
        for _, url, access in addresses:
            if "POST" in access.methods and client.person.role in access.roles:
                assert "out of date" in forger.post(url).text, url
