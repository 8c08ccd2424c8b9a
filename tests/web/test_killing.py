import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException

from courses import new_student
from django.conf import settings
from servers import Caller, served

from symopt.web.models import Answer, Draw

TEXTS = [*(f"{n}x^2" for n in range(4, 13)), "3x^2"]
STUDENTS, BEFORE_THE_KILL = 6, 20


def test_a_server_that_is_killed_in_a_test_loses_and_doubles_nothing(exam, client_of, database_url):
    clients = [client_of(new_student(str(n))) for n in range(STUDENTS)]
    for each in clients:
        each.get("/sheets/exam/")
    draws = {each: Draw.objects.get(paper__person=each.person, exercise="cube") for each in clients}
    acknowledged, midway = {each: [] for each in clients}, threading.Event()

    def send(client, server):
        """The next answer."""
        after = len(acknowledged[client])
        fields = {"text": TEXTS[after], "after": after, "draw": draws[client].pk, "edition": exam.edition_id}
        caller = Caller(server.port, client.cookies, Accept="application/json")
        response = caller("/sheets/exam/cube.derivative/answer", fields)
        assert response.status == 200 and not json.loads(response.text)["notice"], response.text

    def until_it_dies(client):
        try:
            for text in TEXTS:
                send(client, first)
                acknowledged[client].append(text)
                if sum(map(len, acknowledged.values())) >= BEFORE_THE_KILL:
                    midway.set()
        except (OSError, HTTPException):
            pass
        finally:
            midway.set()

    def stored(client):
        return list(draws[client].answers.order_by("number").values_list("text", flat=True))

    def serving(workers=1):
        return served(settings.COURSE_FOLDER, "--workers", workers, database=database_url)

    with ThreadPoolExecutor(STUDENTS) as threads:
        with serving(workers=2) as first:  # whose second process must die with it
            typing = threads.map(until_it_dies, clients)
            midway.wait()
            first.process.kill()
            list(typing)
        assert BEFORE_THE_KILL <= sum(map(len, acknowledged.values())) < STUDENTS * len(TEXTS)
        assert all(stored(each)[: len(own)] == own for each, own in acknowledged.items())
        with serving() as second, serving() as third:
            for client, own in acknowledged.items():
                for text in TEXTS[len(own) :]:
                    list(threads.map(send, [client] * 2, [second, third]))  # a double click, behind a load balancer
                    own.append(text)
            counting = Answer.objects.filter(counts=True)
            for _ in range(600):
                if not counting.filter(mark=None).exists():
                    break
                time.sleep(0.2)
    assert all(stored(each) == TEXTS for each in clients)
    assert list(counting.values_list("text", "marks__verdict")) == [("3x^2", "correct")] * STUDENTS
