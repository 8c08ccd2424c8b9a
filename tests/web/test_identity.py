from courses import new_student
from django.test import Client, RequestFactory

from symopt.web import identity


def link_for(person):
    return identity.new_links(RequestFactory().get("/"), [person])[0]


def test_a_link_signs_a_student_in_from_a_browser(visit, stranger, practice):
    visitor = visit(stranger)
    visitor.check("enter")
    visitor.page.goto("/enter#" + link_for(new_student("7", "Zoë")).partition("#")[2])
    visitor.page.wait_for_url("**/sheets/")
    assert "Zoë" in visitor.page.inner_text("header")


def test_the_site_is_healthy_when_it_can_mark(practice, ada):
    assert Client().get("/healthz").status_code == 200
    assert "cube.why" in practice.edition.parsed.graded
    assert ada.get("/teach/").status_code == 403
