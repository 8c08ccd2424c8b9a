"""The commands of the site, each in a process of its own."""

import os
import socket
import stat
import subprocess
import sys

import pytest
from conftest import ROOT
from courses import QUIZ, new_database
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from servers import Caller, served, symopt

from symopt.cli import site as commands
from symopt.evidence import InputError
from symopt.web import server, startup

only_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL has tools of its own for this")


@pytest.fixture
def database():
    with new_database(f"symopt-served-{os.getpid()}") as own:
        yield own.url


def test_one_command_serves_a_folder_and_a_second_server_shares_it(tmp_path, database):
    (tmp_path / "quiz.toml").write_text(QUIZ)
    with served(tmp_path, "--workers", 1, database=database) as first:
        assert first.link.startswith("http://127.0.0.1:")
        instructor = Caller(first.port)
        assert instructor("/healthz").status == 200
        assert instructor(first.entrance).status == 302
        assert Caller(first.port)(first.entrance).status == 403
        assert Caller(first.port, Host="other.example")("/").status == 400
        with served(tmp_path, "--workers", 1, database=database) as second:
            assert Caller(second.port, instructor.cookies)("/teach/").status == 200
    assert first.process.returncode == 0


@only_sqlite
def test_a_backup_of_a_running_site_is_served_behind_a_proxy(tmp_path):
    course, copy, url = tmp_path / "new" / "course", tmp_path / "copy", "https://calculus.example.org"
    with served(course, "--workers", 1) as running:
        link = symopt("link", course).stdout.strip()
        assert link.startswith(f"http://127.0.0.1:{running.port}/enter")
        assert symopt("backup", course, copy).returncode == 0
        for path in [*tmp_path.rglob("symopt-data"), *tmp_path.rglob("course.sqlite3*")]:
            assert not stat.S_IMODE(path.stat().st_mode) & 0o077, path
    with server.bound("127.0.0.1", 0) as free:
        port = free.getsockname()[1]
    with served(copy, "--workers", 1, "--url", f"{url}/", port=port) as restored:
        assert restored.link.startswith(f"{url}/enter")
        instructor = Caller(port, Host="calculus.example.org", Origin=url, **{"X-Forwarded-For": "192.0.2.1"})
        response = instructor(link[link.index("/enter") :])
        assert all(word in response.headers["Set-Cookie"] for word in ("__Host-", "Secure", "HttpOnly", "SameSite"))
        assert "max-age" in response.headers["Strict-Transport-Security"]
        assert instructor("/teach/").status == 200
        assert Caller(port, instructor.cookies, Origin="https://other.example")("/leave", {}).status == 403
        assert instructor("/leave", {}).status == 302


@only_sqlite
def test_the_sample_course_is_made_once(tmp_path, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    for _ in range(2):
        command = [sys.executable, ROOT / "exercises/sample_course.py", tmp_path, "8000"]
        assert "/enter#" in subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_djangos_deployment_check_passes(tmp_path, monkeypatch):
    monkeypatch.delenv("DJANGO_ALLOW_ASYNC_UNSAFE")
    code = """import pathlib, django.core.management as management, symopt.web.startup as startup
startup.configure(pathlib.Path(), "https://calculus.example.org")
management.call_command("check", deploy=True, fail_level="DEBUG")"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as other, pytest.raises(InputError, match="is taken.*--port"):
        server.bound(*other.getsockname())


def test_a_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setattr(commands, "find_spec", lambda name: name != "waitress")
    done = cli("serve", "course")
    assert done.code == 2 and "symopt[web]" in done.err


@pytest.mark.parametrize("url", ["calculus.example.org", "https://example.org/calculus", "https://a:b", "https://"])
def test_an_address_that_cannot_be_served_is_refused(cli, url):
    assert "with no path" in cli("serve", "course", "--url", url).err


def test_another_kind_of_database_is_refused_without_showing_its_password(cli, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "mysql://me:hunter2@localhost/course")
    said = cli("serve", "course").err
    assert "postgresql://" in said and "hunter2" not in said


def test_a_database_from_a_newer_symopt_is_left_alone():
    recorder = MigrationRecorder(connection)
    recorder.record_applied("web", "9999_later")
    try:
        with pytest.raises(InputError, match="newer symopt"), startup.opened():
            pass
    finally:
        recorder.record_unapplied("web", "9999_later")


@only_sqlite
def test_sqlite_has_each_commit_on_the_disk():
    with connection.cursor() as cursor:
        found = [cursor.execute(f"PRAGMA {name}").fetchone()[0] for name in ("journal_mode", "synchronous")]
    assert found == ["wal", 2]
