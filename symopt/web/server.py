"""The production server: one process, whose threads share one service."""

from __future__ import annotations

import threading
from collections.abc import Callable

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress.server import BaseWSGIServer, create_server

from symopt.web import identity, jobs, limits, workers
from symopt.web.models import Person, Role

THREADS = 32


def listening(host: str, port: int) -> BaseWSGIServer:
    server = create_server(
        get_wsgi_application(),
        host=host,
        port=port,
        threads=THREADS,
        connection_limit=4000,
        asyncore_use_poll=True,
        max_request_body_size=2 * limits.UPLOAD_BYTES,
    )
    assert isinstance(server, BaseWSGIServer)
    return server


def serve(host: str, port: int, show: Callable[[str], None]) -> None:
    server, stopping = listening(host, port), threading.Event()
    instructor = Person.objects.filter(role=Role.INSTRUCTOR).first() or Person.objects.create(role=Role.INSTRUCTOR)
    show(identity.console_link(settings.PUBLIC_URL or f"http://{host}:{server.socket.getsockname()[1]}", instructor))
    threading.Thread(target=jobs.do_chores, args=(stopping,), daemon=True).start()
    try:
        server.run()
    finally:
        stopping.set()
        workers.stop()
