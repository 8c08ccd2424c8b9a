"""Class files on the site. A marks folder that is given the same file must come to the same marks."""

import re
from pathlib import Path

import pytest
from courses import new_student, publish
from django.core.files.uploadedfile import SimpleUploadedFile

from symopt.course import storage
from symopt.course.files import read_roster
from symopt.course.marks import classes
from symopt.course.sheets import assignments
from symopt.course.sheets import sheet as sheets
from symopt.web import jobs, workers
from symopt.web.marker import groups, records
from symopt.web.models import Answer, Draw, Job, Kind, Person, Role
from symopt.web.student import marking, papers

WEEK = Path(__file__).parents[2] / "exercises" / "week"
CUBE = '[[exercise]]\nid = "c"\nfunction = "x^3 - 3x"\nparts = ["derivative", "stationary"]\n'
HEADER = "student,name,c.derivative,c.stationary\n"


def upload(client, name, content):
    file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
    return client.post("/mark/quiz/uploads/", {"answers": file})


def proposal(client, url):
    """What the page would post untouched."""
    markup = client.get(url).content.decode()
    lists = re.findall(r'<select id="[\w-]+" name="([\w-]+)"(.*?)</select>', markup, re.DOTALL)
    chosen = {name: "".join(re.findall(r'value="([^"]*)" selected', options)) for name, options in lists}
    return chosen | {"edition": re.search(r'name="edition" value="(\d+)"', markup)[1]}


def take_in(client, name, content, **changes):
    """It gives what went wrong, if anything did."""
    url = upload(client, name, content).url
    response = client.post(url, proposal(client, url) | changes)
    jobs.finish()
    if response.status_code == 400:
        return re.search(r'role="alert">(.*?)</p>', response.content.decode(), re.DOTALL)[1]
    return Job.objects.latest("id").error


def scores(sheet):
    return {each.student.id: [entry.score for entry in each.entries] for each in records.read(sheet).standings}


@pytest.fixture
def cube(instructor, ada, bob):
    return publish(instructor.person, "quiz", Kind.TEST, CUBE)


@pytest.fixture
def week(instructor, tmp_path):
    roster, variants = read_roster(WEEK / "roster.csv"), tmp_path / "quiz.variants.json"
    variants.write_bytes(storage.stored_bytes(assignments.assign(sheets.load(WEEK / "quiz.toml"), roster, variants)))
    for each in roster:
        Person.objects.create(role=Role.STUDENT, student_id=each.id, name=each.name, email=each.email)
    return publish(instructor.person, "quiz", Kind.TEST, (WEEK / "quiz.toml").read_text(), title="Quiz 3"), variants


def test_a_moodle_export_gets_the_marks_groups_and_files_of_a_folder(week, instructor, tmp_path):
    (sheet, variants), export = week, WEEK / "responses.html"
    assert "Choose the variants file" in take_in(instructor, export.name, export.read_bytes())
    assert "no numbers for Student A" in take_in(instructor, export.name, export.read_bytes(), numbers="site")
    assert not Draw.objects.exists()
    with variants.open("rb") as file:
        assert not take_in(instructor, export.name, export.read_bytes(), variants=file)
    assert scores(sheet)["003"] == [0, 1, 1]  # a slip, carried on rightly

    request = classes.Request(WEEK / "quiz.toml", export, tmp_path / "marks", in_order=True, variants=variants)
    folder = classes.grade_class(request, workers.service()).record
    site = groups.grouping(records.read(sheet)).record
    assert site.entries[:12] == folder.entries[:12]
    instructor.post("/mark/quiz/release")
    for name in ("marks.csv", "moodle.csv"):
        assert instructor.get("/mark/quiz/grade-book", {"file": name}).content == (request.out / name).read_bytes()

    assert not take_in(instructor, "responses (1).html", export.read_bytes(), numbers="site")
    assert Answer.objects.count() == 12


def test_other_numbers_than_the_sites_take_their_place(week, instructor):
    (sheet, variants), export = week, WEEK / "responses.html"
    for person in records.roster():
        papers.draws_of(papers.paper_of(sheet, person))
    Draw.objects.update(values=[["a", "1"], ["b", "5"]])
    assert not take_in(instructor, export.name, export.read_bytes(), numbers="site")
    assert scores(sheet)["001"][0] == 0
    with variants.open("rb") as file:
        assert not take_in(instructor, export.name, export.read_bytes(), variants=file)
    assert scores(sheet)["001"] == [1, 1, 1]
    assert records.counted(sheet).count() == 12


def test_a_later_file_adds_and_an_old_one_undoes_nothing(cube, instructor):
    first = HEADER + "001,,3x^2,0\n"
    take_in(instructor, "a.csv", first)
    take_in(instructor, "late.csv", HEADER + '002,,3x^2-3,1\n001,,3x^2-3,"-1, 1"\n')
    take_in(instructor, "a.csv", first)
    assert scores(cube) == {"001": [1, 1], "002": [1, 0]}
    assert Answer.objects.count() == 6


def test_a_wrong_matching_is_put_right_by_matching_again(cube, instructor):
    content = 'student,one,two\n001,"-1, 1",3x^2-3\n'
    assert "chosen twice" in take_in(instructor, "a.csv", content, **{"column-0": "c.stationary"})
    take_in(instructor, "a.csv", content)
    assert 1 not in scores(cube)["001"]
    take_in(instructor, "a.csv", content, **{"column-0": "c.stationary", "column-1": "c.derivative"})
    take_in(instructor, "b.csv", content.replace("001", "002"))
    assert scores(cube) == {"001": [1, 1], "002": [1, 1]}


def test_students_are_matched_to_the_roster(cube, instructor, ada, bob):
    rows = ["001@example.org,,3x^2-3,", "bn,Noether Bob,3x^2-3,", "003,Cy New,x,", "t1,Test One,x,", "t2,Test Two,x,"]
    content, left_out = HEADER + "\n".join(rows), {"student-3": "-", "student-4": "-"}
    assert "Say who Noether Bob is" in take_in(instructor, "a.csv", content)
    assert not take_in(instructor, "a.csv", content, **{"student-1": bob.person.pk}, **left_out)
    assert scores(cube) == {"001": [1, 0], "002": [1, 0], "003": [0, 0]}
    other = new_student("004", "Bob Noether")
    assert not take_in(instructor, "a.csv", content, **{"student-1": other.pk})
    assert scores(cube) == {"001": [1, 0], "002": [0, 0], "004": [1, 0], "003": [0, 0]}
    assert "Say who Zed Other is" in take_in(instructor, "b.csv", HEADER + "001,Zed Other,x,")


def test_neither_an_empty_cell_nor_a_mistaken_row_takes_away_what_was_typed_here(cube, instructor, ada):
    draw = papers.draws_of(papers.paper_of(cube, ada.person))["c"]
    Answer.objects.create(draw=draw, part="c.derivative", edition=cube.edition, number=1, text="3x^2-3")
    marking.mark_due(cube)
    take_in(instructor, "a.csv", HEADER + '001,,,"-1, 1"\n')
    assert scores(cube)["001"] == [1, 1]
    take_in(instructor, "b.csv", HEADER + "x,,0,\n", **{"student-0": ada.person.pk})
    assert scores(cube)["001"][0] == 0
    take_in(instructor, "b.csv", HEADER + "x,,0,\n", **{"student-0": "-"})
    assert scores(cube)["001"] == [1, 1]


def test_what_a_file_has_damaged_goes_to_review(cube, instructor):
    take_in(instructor, "a.csv", HEADER + "001,,#NAME?,1-Feb\n002,,#NAME?,\n")
    assert scores(cube) == {"001": [None, None], "002": [None, 0]}
    assert len({entry.group for entry in groups.grouping(records.read(cube)).record.entries if entry.group}) == 3


def test_canvas_blanks_are_matched_by_a_person(cube, instructor):
    content = (
        "name,id,sis_id,section,submitted,attempt,7: [d] and [s],2.0,n correct,n incorrect,score\n"
        'Ada Byron,91,001,A,2026-02-02 09:00:00 UTC,1,"-1\\, 1,3x^2-3",0,0,1,0\n'
    )
    assert "Choose a part" in take_in(instructor, "quiz.csv", content)
    assert not take_in(instructor, "quiz.csv", content, **{"column-0": "c.stationary", "column-1": "c.derivative"})
    assert b"Ada Byron,91,001," in instructor.get("/mark/quiz/grade-book?file=canvas.csv").content
    assert scores(cube)["001"] == [1, 1]


@pytest.mark.parametrize("name, content", [("a.xlsx", b"PK"), ("a.csv", b"\xff\0"), ("a.csv", b"x,y\n1,2\n")])
def test_a_file_that_cannot_be_read_is_refused_by_its_name(cube, instructor, name, content):
    response = upload(instructor, name, content)
    assert response.status_code == 400 and f'"alert">{name}:' in response.content.decode()
    assert not cube.exports.exists()


def test_uploading_in_a_browser(week, instructor, visit):
    Person.objects.filter(student_id="005").delete()
    visitor = visit(instructor, "/mark/quiz/uploads/")
    page = visitor.page
    visitor.check("upload")
    page.get_by_label("File of answers").set_input_files(WEEK / "responses.html")
    page.get_by_role("button", name="Upload").click()
    page.get_by_label("The variants file").set_input_files(week[1])
    visitor.check("match")
    page.get_by_role("button", name="Mark these answers").click()
    page.get_by_text("4 of 5 students answered").wait_for(timeout=60_000)
