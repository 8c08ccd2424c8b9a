import io

from courses import QUIZ
from PIL import Image as Picture

from symopt.web.intake import take_in
from symopt.web.models import Image, Sheet


def png(colour):
    Picture.new("RGB", (4, 4), colour).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def test_sheets_become_drafts_once_and_other_files_do_not(tmp_path):
    for name in ("quiz.toml", "old/quiz.toml", ".git/quiz.toml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(QUIZ)
    (tmp_path / "broken.toml").write_text("[[exercise]]\nfunction = ")
    (tmp_path / "pyproject.toml").write_text("[project]")
    (tmp_path / "wide.toml").write_text(QUIZ, "utf-16")
    assert "not UTF-8" in " ".join(take_in(tmp_path))
    assert len(take_in(tmp_path)) == 1
    drafts = Sheet.objects.filter(edition=None).values_list("slug", "title")
    assert set(drafts) == {("quiz", "Slopes"), ("quiz-2", "Slopes"), ("broken", "broken")}


def test_an_edit_in_the_browser_is_never_lost(tmp_path):
    def after(text):
        (tmp_path / "quiz.toml").write_text(text)
        return " ".join(take_in(tmp_path)), Sheet.objects.get().draft

    after(QUIZ)
    assert after(f"{QUIZ}# file")[1] == f"{QUIZ}# file"
    Sheet.objects.update(draft=f"{QUIZ}# browser")
    assert after(f"{QUIZ}# file") == ("", f"{QUIZ}# browser")
    said, draft = after(f"{QUIZ}# file again")
    assert "so has its draft" in said and draft == f"{QUIZ}# browser"
    after(f"{QUIZ}# browser")
    assert after(f"{QUIZ}# together again")[1] == f"{QUIZ}# together again"


def test_an_image_follows_its_file_unless_it_was_replaced_in_the_browser(tmp_path):
    def after(colour):
        (tmp_path / "tank.png").write_bytes(png(colour))
        take_in(tmp_path)
        return bytes(Sheet.objects.get().images.get().content)

    (tmp_path / "quiz.toml").write_text(f'{QUIZ}figure = {{ image = "tank.png", description = "A tank." }}')
    assert (after("red"), after("blue")) == (png("red"), png("blue"))
    Sheet.objects.get().images.set([Image.objects.create(name="tank.png", content=png("green"))])
    assert after("black") == png("green")
