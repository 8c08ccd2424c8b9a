import threading
from datetime import UTC, datetime

from symopt.evidence import InputError
from symopt.web import jobs
from symopt.web.models import Job


def test_a_job_shows_its_progress_and_leads_on(instructor, marker, visit):
    may_end = threading.Event()

    def work():
        jobs.report("Solving", 3, 8)
        may_end.wait(60)
        return {"keys": 8}

    job = jobs.start("Validating", work, instructor.person, "/mark/")
    visitor = visit(instructor, f"/jobs/{job.pk}")
    visitor.page.get_by_text("Solving: 3 of 8").wait_for()
    visitor.check("job")
    may_end.set()
    visitor.page.wait_for_url("**/mark/")
    assert Job.objects.get().result == {"keys": 8}
    assert marker.get(f"/jobs/{job.pk}").status_code == 404


def test_a_job_that_fails_or_loses_its_server_says_so(instructor):
    def work():
        raise InputError("line 3 is <wrong>")

    failed = jobs.start("Validating", work, instructor.person, "/")
    jobs.finish()
    lost = Job.objects.create(title="Marking", by=instructor.person, heard=datetime(2000, 1, 1, tzinfo=UTC))
    assert "line 3 is &lt;wrong&gt;" in instructor.get(f"/jobs/{failed.pk}").text
    assert "The server stopped" in instructor.get(f"/jobs/{lost.pk}").text
