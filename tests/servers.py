"""`symopt serve` as a process of its own, and callers that reach it over loopback."""

import http.client
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from http.cookies import SimpleCookie
from urllib.parse import urlencode, urlsplit


def command(*arguments):
    return [sys.executable, "-m", "symopt", *map(str, arguments)]


def symopt(*arguments, database=""):
    environment = os.environ | {"DATABASE_URL": database}
    return subprocess.run(command(*arguments), env=environment, capture_output=True, text=True, timeout=120)


@dataclass
class Server:
    process: subprocess.Popen
    link: str

    @property
    def port(self):
        return urlsplit(self.link).port

    @property
    def entrance(self):
        return self.link[self.link.index("/enter") :]


@contextmanager
def served(folder, *options, database="", port=0):
    arguments, environment = command("serve", folder, "--port", port, *options), os.environ | {"DATABASE_URL": database}
    with subprocess.Popen(arguments, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = process.stdout.readline().strip()
            assert link, "the server did not start"
            yield Server(process, link)
        finally:
            process.terminate()


class Caller:
    """It keeps its cookies, and follows no redirect."""

    def __init__(self, port, cookies=(), **headers):
        self.port, self.cookies, self.headers = port, SimpleCookie(dict(cookies)), headers

    def __call__(self, path, fields=None):
        headers = self.headers | {"Cookie": "; ".join(f"{name}={own.value}" for name, own in self.cookies.items())}
        if fields is not None:
            headers["Content-Type"] = "application/x-www-form-urlencoded"
            headers["X-CSRFToken"] = self.cookies["csrftoken"].value
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request("GET" if fields is None else "POST", path, fields and urlencode(fields), headers)
            response = connection.getresponse()
            response.text = response.read().decode()
        finally:
            connection.close()
        for cookie in response.headers.get_all("Set-Cookie", []):
            self.cookies.load(cookie)
        return response
