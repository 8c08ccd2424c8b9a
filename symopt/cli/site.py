"""The commands serve, link and backup."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from symopt.cli.app import WorkerCount, app, note, show
from symopt.evidence import InputError

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The course's folder.")]
LIBRARIES = ("django", "dj_database_url", "psycopg", "waitress", "whitenoise")
LOOPBACK = ("127.0.0.1", "localhost", "::1")


def _configure(folder: Path, url: str = "", is_public: bool = False) -> None:
    if not all(map(find_spec, LIBRARIES)):
        raise InputError("the site needs the web extra: install 'symopt[web]', or '.[web]' from a checkout")
    from symopt.web import startup

    startup.configure(folder, url, is_public)


@app.command()
def serve(
    folder: Folder,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8000,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    url: Annotated[str, typer.Option(help="What students open, such as https://calculus.example.edu.")] = "",
    proxy: Annotated[str, typer.Option(help="With --url: the address that the proxy comes from.")] = "127.0.0.1",
    workers: WorkerCount = None,
) -> None:
    """Serve a course to students and markers, in a browser.

    The sheets in DIR become drafts. The course is kept there too, or in the PostgreSQL that DATABASE_URL names.
    """
    _configure(folder, url.lower().removesuffix("/"), is_public=host not in LOOPBACK)
    from symopt.web import console, intake, server, startup

    with server.bound(host, port) as listener:
        with startup.opened():
            note(*intake.take_in(folder))
            console.served_at(server.url_of(listener))
            link = console.link()
        if host not in LOOPBACK and not url.lower().startswith("https:"):
            note("Without HTTPS, others on the network can read links and answers: use a proxy, and --url.")
        note(f"Serving {folder} at {server.url_of(listener)} until Ctrl+C. This link signs the instructor in, once:")
        print(link, flush=True)
        server.run(listener, proxy, workers)


@app.command()
def link(
    folder: Folder,
    who: Annotated[str, typer.Option("--for", help="A marker's name or address. Default: the instructor.")] = "",
    replace: Annotated[bool, typer.Option("--replace", help="Also end their other links and sessions.")] = False,
) -> None:
    """Print a link that signs in to a course's site, once."""
    _configure(folder)
    from symopt.web import console, startup

    startup.require_course()
    with startup.opened():
        show(console.link(who, replace))


@app.command()
def backup(folder: Folder, copy: Annotated[Path, typer.Argument(metavar="COPY", help="A new folder.")]) -> None:
    """Copy all that a course's site holds, also while it is served."""
    _configure(folder)
    from symopt.web import startup

    startup.back_up(copy)
    show(f"Copied the course to {copy}. To restore it: symopt serve {copy}")
