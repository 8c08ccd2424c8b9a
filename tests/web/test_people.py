"""The roster, links, staff and extensions."""

import csv
import io
import re
from datetime import UTC, datetime

import pytest
from courses import new_student
from django.core.files.uploadedfile import SimpleUploadedFile
from openpyxl import Workbook

from symopt.web import identity
from symopt.web.models import Course, Event, Paper, Person, Role


def imported(client, content, name="class.csv"):
    file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
    return client.post("/teach/students/import", {"roster": file})


def students():
    return list(Person.objects.filter(role=Role.STUDENT).order_by("pk").values_list("student_id", "name", "email"))


def links(client, scope):
    text = client.post("/teach/students/links", {"scope": scope}).content.decode("utf-8-sig")
    return {row["student"]: row for row in csv.DictReader(io.StringIO(text))}


def owner(link):
    found = identity.link_with(link.partition("#")[2])
    return found and found.person


def test_importing_again_adds_and_updates(instructor):
    assert "3 added" in imported(instructor, "student,name,email\n001,Ada,a@x.org\n002,Bob,\n003,Cy,\n").text
    page = imported(instructor, "student;name;email\n001;Ada Byron;\n002;Bob;\n004;Dée;d@x.org\n").text
    assert "1 added, 1 updated, 1 unchanged" in page and "1 not in the file" in page
    assert "1 unchanged" in imported(instructor, "email\nA@x.org\n").text
    assert students()[:2] == [("001", "Ada Byron", "a@x.org"), ("002", "Bob", "")]
    assert students()[2:] == [("003", "Cy", ""), ("004", "Dée", "d@x.org")]


@pytest.mark.parametrize("row", ["001,Eve Other,e@x.org", "001,Ada Byron,002@example.org", "009,Ada,001@example.org"])
def test_a_row_that_may_be_somebody_else_is_left_out(instructor, ada, bob, row):
    before = students()
    assert "1 left out" in imported(instructor, f"student,name,email\n{row}\n").text
    assert students() == before


def test_a_workbook_is_read_and_a_refusal_names_the_upload(instructor):
    book = Workbook()
    for row in [("Class list",), ("ID number", "First name", "Last name"), ("007", "Emmy", "Noether")]:
        book.active.append(row)
    book.save(content := io.BytesIO())
    imported(instructor, content.getvalue(), "Class.XLSX")
    assert students() == [("007", "Emmy Noether", "")]
    refused = imported(instructor, "a,b\n1,2\n")
    assert refused.status_code == 400 and ">class.csv: no header row" in refused.text


def test_a_file_of_links_replaces_only_those_in_it(instructor, ada):
    first = links(instructor, "none")
    new_student("002", "=cmd()")
    second = links(instructor, "none")
    assert list(second) == ["002"] and second["002"]["name"] == "'=cmd()"
    assert owner(first["001"]["link"]) == ada.person
    assert instructor.post("/teach/students/links", {"scope": "none"}).status_code == 400
    ada.post("/enter", {"key": first["001"]["link"]})
    assert list(links(instructor, "unused")) == ["002"]
    assert owner(links(instructor, "all")["001"]["link"]) == ada.person
    assert not owner(first["001"]["link"]) and ada.get("/sheets/").status_code == 403


def test_one_student_is_added_and_their_link_replaced(instructor, ada):
    assert "That is Ada Byron" in instructor.post("/teach/students/add", {"student_id": "001"}).text
    instructor.post("/teach/students/add", {"student_id": " 7 ", "name": "Cy"})
    cy = Person.objects.get(student_id="7")
    pages = [instructor.post(f"/teach/people/{cy.pk}/link").text for _ in range(2)]
    assert [owner(re.search(r'value="(http.*?)"', page)[1]) for page in pages] == [None, cy]


def test_a_marker_is_invited_and_removed(instructor, stranger):
    page = instructor.post("/teach/staff/", {"name": "Mia", "role": "marker"}).text
    stranger.post("/enter", {"key": re.search(r'value="(http.*?)"', page)[1], "confirmed": ""})
    assert stranger.get("/mark/").status_code == 200
    instructor.post(f"/teach/people/{Person.objects.get(name='Mia').pk}/membership")
    assert stranger.get("/mark/").status_code == 403
    assert instructor.post(f"/teach/people/{instructor.person.pk}/membership").status_code == 400


def test_an_extension_is_recorded_and_can_be_taken_back(instructor, ada, homework):
    Course.objects.update(time_zone="Asia/Tokyo")
    url = f"/teach/students/{ada.person.pk}/extend/homework"
    assert "must come after" in instructor.post(url, {"until": "2020-01-01T09:00"}).text
    instructor.post(url, {"until": "2099-01-01T09:00", "reason": "illness"})
    assert Paper.objects.get().deadline == datetime(2099, 1, 1, tzinfo=UTC)
    assert Event.objects.values_list("by", "reason").get() == (instructor.person.pk, "illness")
    instructor.post(url, {"until": ""})
    assert Paper.objects.get().deadline == homework.deadline
