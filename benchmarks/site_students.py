"""The students of site.py, as Locust's users. They arrive over a minute, and every request is counted."""

import json
import random
import sys
import time
from collections import defaultdict
from pathlib import Path

import gevent
from locust import FastHttpUser, task
from locust.env import Environment

ARRIVAL_SECONDS, PREVIEW_SECONDS, PREVIEWS_TO_AN_ANSWER = 60, 2, 15
url, folder, seconds = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
plans = json.loads((folder / "plans.json").read_text())
times, errors, previewed = defaultdict(list), [], set()


def typing(answers):
    """What is in the box every two seconds, and whether it is submitted. It grows, with slips that are taken back."""
    for answer in answers:
        text = answer["text"]
        for n in range(1, PREVIEWS_TO_AN_ANSWER):
            slip = random.choice("xw+-^(2)") if random.random() < 0.2 else ""
            yield answer, text[: 1 + len(text) * n // PREVIEWS_TO_AN_ANSWER] + slip, False
        yield answer, text, True


class Student(FastHttpUser):
    def wait_time(self):
        """A slow reply does not lighten the load."""
        self.due += PREVIEW_SECONDS
        return max(self.due - time.monotonic(), 0)

    def on_start(self):
        gevent.sleep(random.uniform(0, PREVIEW_SECONDS))  # Locust starts its users in step
        self.plan, self.due = plans.pop(), time.monotonic()
        self.typed = typing(self.plan["answers"])
        self.client.get("/enter", name="page")
        self.token = next(cookie.value for cookie in self.client.cookiejar if cookie.name == "csrftoken")
        self.client.post("/enter", name="page", data={"key": self.plan["link"], "csrfmiddlewaretoken": self.token})
        self.client.get("/sheets/midterm/", name="page")

    def ask(self, name, path, is_good, **fields):
        headers = {"X-CSRFToken": self.token, "Accept": "application/json"}
        with self.client.post(path, name=name, data=fields, headers=headers, catch_response=True) as response:
            if response.status_code != 200 or not is_good(response.json()):
                response.failure(f"{response.status_code} {response.text}")

    @task
    def type(self):
        answer, text, is_done = next(self.typed)
        path, fields = f"/sheets/midterm/{answer['part']}", {"text": text, "draw": answer["draw"]}
        previewed.add((answer["part"], answer["numbers"], text))
        self.ask("preview", f"{path}/preview", lambda found: "Read as" in found["reading"] or not is_done, **fields)
        if is_done:
            fields |= {"after": 0, "edition": self.plan["edition"]}
            self.ask("submit", f"{path}/answer", lambda found: not found["notice"], **fields)


def record(name, response_time, exception, **_):
    times[name].append(response_time)
    if exception:
        errors.append(f"{name}: {exception!r}"[:200])


environment = Environment(user_classes=[Student], host=url, stop_timeout=30)
environment.events.request.add_listener(record)
environment.events.user_error.add_listener(lambda exception, **_: errors.append(repr(exception)))
runner = environment.create_local_runner()
gevent.spawn_later(seconds, runner.quit)
runner.start(len(plans), spawn_rate=len(plans) / ARRIVAL_SECONDS)
runner.greenlet.join()
(folder / "seen.json").write_text(json.dumps({"times": times, "errors": errors, "new": len(previewed)}))
