import io
import zipfile

import pytest
from PIL import Image

from symopt.course.service.service import Item, Service
from symopt.course.sheets.sheet import from_table, load
from symopt.evidence import InputError

SHEET = """
[[exercise]]
id = "q"
function = "x^3 - a x"
random = { a = "3..3" }
figure = { description = "A curve with a hill and a valley.", window = ["-a", "a"] }

[[exercise.parts]]
ask = "true-false"
text = "The tank is full."
key = false
figure = { image = "art/tank.jpg", description = "A tank of depth {a}." }
"""


def image(kind="PNG", size=(30, 20)):
    buffer = io.BytesIO()
    Image.new("RGB", size, "teal").save(buffer, kind)
    return buffer.getvalue()


def sheet_with(figure, images, **more):
    part = {"ask": "manual", "text": "Explain.", "figure": {"description": "A tank."} | figure}
    return from_table({"exercise": [{"id": "q", "parts": [part], **more}]}, images=images)


@pytest.mark.parametrize(
    ("figure", "content", "message"),
    [
        ({"image": "../a.png"}, image(), "outside the sheet's folder"),
        ({"image": "/a.png"}, image(), "outside the sheet's folder"),
        ({"image": "a.svg"}, image(), "PNG or JPEG"),
        ({"image": "a.png"}, None, "no such file"),
        ({"image": "a.png"}, image("GIF"), "not a whole PNG"),
        ({"image": "a.png"}, image()[:50], "not a whole PNG"),
        ({"image": "a.png"}, image() + bytes(2_000_000), "larger than 2 MB"),
        ({"image": "a.png"}, image(size=(4001, 1)), "4000 pixels"),
        ({"image": "a.png", "description": " "}, image(), "description is empty"),
        ({"window": [2, 1]}, None, "smaller number first"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_figure_that_cannot_be_shown_is_refused(figure, content, message):
    with pytest.raises(InputError, match=message):
        sheet_with(figure, {figure["image"]: content} if content else {}, function="x^2")


def test_a_graph_needs_a_function():
    with pytest.raises(InputError, match="a graph needs a function"):
        sheet_with({}, {})


def test_a_link_does_not_lead_out_of_the_folder(tmp_path):
    (tmp_path / "tank.jpg").write_bytes(image("JPEG"))
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "art").symlink_to(tmp_path)
    (tmp_path / "in" / "s.toml").write_text(SHEET)
    with pytest.raises(InputError, match="outside the sheet's folder"):
        load(tmp_path / "in" / "s.toml")


def test_a_site_gives_images_as_bytes():
    with Service(workers=1) as service:
        asked = service.question(sheet_with({"image": "a.png"}, {"a.png": image()}), Item("q.manual"))
    figure = asked.parts[0].illustration
    assert (figure.content, figure.alt, asked.parts[0].input) == (image(), "A tank.", "essay")


def test_figures_reach_papers_solutions_feedback_and_gradescope(cli, tmp_path):
    (tmp_path / "art").mkdir()
    (tmp_path / "art" / "tank.jpg").write_bytes(image("JPEG"))
    (tmp_path / "s.toml").write_text(SHEET)
    (tmp_path / "class.csv").write_text("email,q.true-false\na@example.org,no\n")
    assert not cli("handout", "s.toml", "--roster", "class.csv", "--out", "papers").code
    assert not cli("grade", "s.toml", "class.csv", "--out", "marks").code
    for page in (next(tmp_path.glob(each)).read_text() for each in ("papers/*.html", "marks/feedback/*.html")):
        assert 'alt="A tank of depth 3." src="data:image/jpeg' in page
        assert 'alt="A curve with a hill and a valley." src="data:image/png' in page
    assert not cli("solve", "s.toml", "--out", "s.md").code
    assert "![A tank of depth 3.](s-figures/2.jpeg)" in (tmp_path / "s.md").read_text()
    assert not cli("gradescope", "s.toml").code
    assert zipfile.ZipFile(tmp_path / "autograder.zip").read("art/tank.jpg") == image("JPEG")
