"""What the tests of the site build their courses from."""

import os
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit

PHONE, LAPTOP = {"width": 375, "height": 740}, {"width": 1280, "height": 800}
QUIZ = """title = "Slopes"

[[exercise]]
id = "cost"
function = 'c(w) = (w-a)^2'
random = { a = "2..5" }
parts = ["derivative", "stationary"]

[[exercise]]
id = "cube"
function = 'x^3'
parts = ["derivative", { ask = "manual", id = "why", text = "Why is 0 no extremum?", marks = 2 }]
"""


def new_student(id, name=""):
    from symopt.web.models import Person, Role

    return Person.objects.create(role=Role.STUDENT, student_id=id, name=name, email=f"{id}@example.org")


def publish(by, slug, kind, text=QUIZ, **fields):
    """Homework has two attempts, and it and a test are due in a day."""
    from symopt.web.models import Edition, Kind, Sheet

    deadline = None if kind == Kind.PRACTICE else datetime.now(UTC) + timedelta(days=1)
    usual = {"title": slug.capitalize(), "deadline": deadline, "attempts": 2 if kind == Kind.HOMEWORK else None}
    sheet = Sheet.objects.create(slug=slug, kind=kind, draft=text, **usual | fields)
    sheet.edition = Edition.objects.create(sheet=sheet, number=1, text=text, by=by)
    sheet.save()
    return sheet


@dataclass
class Database:
    """On PostgreSQL it exists within a `with`. With no server its URL is empty, which means SQLite."""

    server: str
    name: str

    @property
    def url(self):
        return self.server and urlsplit(self.server)._replace(path=f"/{self.name}").geturl()

    def _run(self, command):
        if self.server:
            import psycopg

            with psycopg.connect(self.server, autocommit=True) as connection:
                connection.execute(command)

    def __enter__(self):
        self._run(f'CREATE DATABASE "{self.name}"')
        return self

    def __exit__(self, *_):
        self._run(f'DROP DATABASE "{self.name}" WITH (FORCE)')


def new_database(name):
    return Database(os.environ.get("TEST_DATABASE_URL", ""), name)


class Visitor:
    def __init__(self, browser, url, client, viewport=LAPTOP, **options):
        context = browser.new_context(base_url=url, viewport=viewport, **options)
        context.add_cookies([{"name": name, "value": own.value, "url": url} for name, own in client.cookies.items()])
        self.page, self.faults = context.new_page(), []
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", lambda said: "Content Security" in said.text and self.faults.append(said.text))

    def check(self, name=""):
        """The page passes axe, and fits a phone and a laptop. With SCREENSHOTS set to a folder, it is saved there."""
        from axe_playwright_python.sync_playwright import Axe

        size = self.page.viewport_size
        for viewport in (PHONE, LAPTOP):
            self.page.set_viewport_size(viewport)
            if name and (folder := os.environ.get("SCREENSHOTS")):
                self.page.screenshot(path=Path(folder) / f"{name}-{viewport['width']}.png", full_page=True)
            assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "it scrolls sideways"
        self.page.set_viewport_size(size)
        found = Axe().run(self.page)
        assert not found.violations_count, found.generate_report()
