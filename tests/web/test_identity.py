from datetime import UTC, datetime

import pytest
from courses import new_student
from django.db import connection
from django.test import Client, RequestFactory

from symopt.evidence import InputError
from symopt.web import console, identity
from symopt.web.models import Link, Person, Role, Session

LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


def link_for(person):
    return identity.new_links(RequestFactory().get("/"), [person])[0].removeprefix("http://testserver")


def entered(link, client=None, **more):
    client = client or Client()
    client.post("/enter", {"key": link, **more})
    return client


def who(client):
    return client.get("/").wsgi_request.person


def test_a_link_signs_in_from_a_browser_and_is_in_no_address_or_header(visit, stranger):
    visitor, seen = visit(stranger), []
    visitor.check("enter")
    visitor.page.on("request", lambda request: seen.append(f"{request.url} {request.headers}"))
    visitor.page.goto(link := link_for(new_student("7", "Zoë")))
    visitor.page.wait_for_url("**/sheets/")
    assert "Zoë" in visitor.page.inner_text("header")
    assert seen and link.partition("#")[2] not in "".join(seen)
    assert "symopt" not in visitor.page.evaluate("document.cookie")
    visitor.page.goto(link_for(Person.objects.create(role=Role.MARKER, name="Max")))
    visitor.page.get_by_text("This signs Zoë out").wait_for()
    visitor.check("confirm")
    visitor.page.get_by_role("button", name="Sign in").click()
    visitor.page.wait_for_url("**/mark/")


def test_keys_are_long_and_stored_only_as_digests():
    link = link_for(new_student("7"))
    keys = [link.partition("#")[2], *(each.value for each in entered(link).cookies.values())]
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM web_link, web_session")
        stored = str(cursor.fetchall())
    assert len(keys) == 2 and all(len(key) >= 43 and key not in stored for key in keys)


def test_a_students_link_works_on_every_device_until_it_is_replaced():
    link = link_for(student := new_student("7"))
    phone, laptop = entered(link), entered(f" https://example.org{link} ")
    assert who(phone) == who(laptop) == student
    phone.post("/leave")
    assert (who(phone), who(laptop)) == (None, student)
    identity.revoke([student])
    assert who(laptop) is who(entered(link)) is None
    assert who(entered(link_for(student))) == student


def test_a_students_link_is_not_taken_from_an_address_which_logs_would_keep(stranger):
    assert stranger.get(link_for(new_student("7")).replace("#", "?key=")).status_code == 403


def test_an_invitation_outlives_a_scanner_and_works_once(marker):
    link = link_for(marker.person)
    Client().get(link)
    assert who(entered(link)) is None
    assert who(entered(link, confirmed="")) == marker.person
    assert who(entered(link, confirmed="")) is None


def test_two_who_race_for_one_link_do_not_both_get_in(marker, stranger):
    key = link_for(marker.person).partition("#")[2]
    response = stranger.get("/")
    found = [identity.link_with(key), identity.link_with(key)]
    assert [identity.exchange(each, response.wsgi_request, response) for each in found] == [True, False]


def test_what_has_expired_and_who_has_left_are_refused(marker, ada):
    invitation, link = link_for(marker.person), link_for(ada.person)
    Link.objects.filter(person=marker.person).update(expires=LONG_AGO)
    Session.objects.filter(person=marker.person).update(expires=LONG_AGO)
    Person.objects.filter(pk=ada.person.pk).update(is_active=False)
    assert {who(each) for each in (marker, ada, entered(invitation, confirmed=""), entered(link))} == {None}


@pytest.mark.parametrize("key", ["x", "\0", "é" * 5000, "#", "="])
def test_a_wrong_link_is_refused(stranger, key):
    assert stranger.post("/enter", {"key": key}).status_code == 403


def test_the_command_line_gets_the_staff_back_in(instructor, marker, ada, stranger):
    stranger.head(link := console.link(replaces=True))
    stranger.get(link)
    assert (who(stranger), who(instructor)) == (instructor.person, None)
    assert Client().get(link).status_code == 403
    stranger.get(console.link("mark err"))
    assert who(stranger) == marker.person
    with pytest.raises(InputError, match="Ines Tructor, Mark Err"):
        console.link("Ada Byron")
