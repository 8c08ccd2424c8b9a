"""One database, service, server and browser for all tests of the site. Each test starts with empty tables.

The database is SQLite, or a new one on the PostgreSQL server that TEST_DATABASE_URL names.
"""

import os
import shutil
import tempfile
import threading
from pathlib import Path

import pytest
from courses import Visitor, new_database, new_student, publish

from symopt.web import startup

FOLDER = Path(tempfile.gettempdir()) / f"symopt-course-{os.getpid()}"
DATABASE = new_database(FOLDER.name)
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop in the tests' thread
with pytest.MonkeyPatch.context() as patch:
    patch.setattr(os, "environ", os.environ | {"DATABASE_URL": DATABASE.url})
    startup.configure(FOLDER)

from django.apps import apps  # noqa: E402
from django.conf import settings  # noqa: E402
from django.db import connection, transaction  # noqa: E402
from django.http import HttpRequest, HttpResponse  # noqa: E402
from django.test import Client  # noqa: E402

from symopt.web import identity, jobs, limits, server, workers  # noqa: E402
from symopt.web.models import Course, Kind, Person, Role  # noqa: E402


@pytest.fixture(scope="session")
def site():
    with DATABASE:
        with startup.opened():
            Course.objects.update(title="Calculus I")
        settings.ALLOWED_HOSTS.append("testserver")
        yield
        workers.stop()
        connection.close()
    shutil.rmtree(FOLDER, ignore_errors=True)


@pytest.fixture(autouse=True)
def course(site):
    yield Course.objects.get()
    jobs.finish()
    with transaction.atomic(), connection.cursor() as cursor:
        for model in apps.get_models(include_auto_created=True):
            if model is not Course:
                cursor.execute(f"DELETE FROM {model._meta.db_table}")
        Course.objects.update(title="Calculus I", time_zone="UTC")


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """No mark depends on how busy the machine is."""
    for name in ("WAITING_SECONDS", "MARKING_SECONDS", "READING_SECONDS"):
        monkeypatch.setattr(limits, name, 100)


@pytest.fixture
def database_url():
    return DATABASE.url


@pytest.fixture
def client_of():
    """A test client that is signed in, and has its `person`."""

    def client_of(person):
        client, response = Client(), HttpResponse()
        identity.sign_in(person, HttpRequest(), response)
        client.cookies, client.person = response.cookies, person
        return client

    return client_of


@pytest.fixture
def stranger():
    return Client()


@pytest.fixture
def instructor(client_of):
    return client_of(Person.objects.create(role=Role.INSTRUCTOR, name="Ines Tructor"))


@pytest.fixture
def marker(client_of):
    return client_of(Person.objects.create(role=Role.MARKER, name="Mark Err"))


@pytest.fixture
def ada(client_of):
    return client_of(new_student("001", "Ada Byron"))


@pytest.fixture
def bob(client_of):
    return client_of(new_student("002", "Bob Noether"))


@pytest.fixture
def practice(instructor):
    return publish(instructor.person, "practice", Kind.PRACTICE)


@pytest.fixture
def homework(instructor):
    return publish(instructor.person, "homework", Kind.HOMEWORK)


@pytest.fixture
def exam(instructor):
    return publish(instructor.person, "exam", Kind.TEST)


@pytest.fixture(scope="session")
def live(site):
    """The address of the production server, in a thread of this process."""
    listener = server.bound("127.0.0.1", 0)
    threading.Thread(target=server.listening(listener).run, daemon=True).start()
    return server.url_of(listener)


@pytest.fixture(scope="session")
def browser():
    from conftest import program
    from playwright.sync_api import sync_playwright

    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(live, browser):
    """Opens a browser that is signed in as a test client is. A script's error or a breach of the policy fails."""
    visitors = []

    def visit(client, path="/", **options):
        visitors.append(Visitor(browser, live, client, **options))
        visitors[-1].page.goto(path)
        return visitors[-1]

    yield visit
    for each in visitors:
        each.page.context.close()
    assert not [fault for each in visitors for fault in each.faults]
