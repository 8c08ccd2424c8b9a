"""The production server: one or two processes on one socket. The threads of each share one service."""

from __future__ import annotations

import errno
import gc
import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connections
from django.urls import get_resolver
from waitress.server import create_server

from symopt.course.service.workers import cores
from symopt.evidence import InputError
from symopt.web import jobs, limits, workers

THREADS, CONNECTIONS = 32, 4000
TURN_SECONDS = 0.001  # of a busy thread; a preview waits that long after each of its dozen calls to the system


def bound(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"port {port} is taken: stop what uses it, or choose another with --port") from None
        raise InputError(f"the site cannot listen on {host}, port {port}: {error.strerror}") from None


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return settings.PUBLIC_URL or (f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")


def listening(listener: socket.socket, proxy: str = "127.0.0.1") -> Any:
    """Of a proxy's headers only the caller's address is believed, and only for counting its requests.

    Waitress closes a connection after a page that has no Content-Length, so set none. It goes through all open
    connections at each event, and a class's idle ones would take a third of its time.
    """
    behind = {"trusted_proxy": proxy, "trusted_proxy_headers": "x-forwarded-for"} if settings.PUBLIC_URL else {}
    return create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=THREADS,
        connection_limit=CONNECTIONS,
        asyncore_use_poll=True,
        max_request_body_size=2 * limits.UPLOAD_BYTES,
        max_request_header_size=limits.HEADER_BYTES,
        url_scheme="https" if settings.IS_HTTPS else "http",
        ident="",
        **behind,
    )


def _allow_connections() -> None:
    if sys.platform != "win32":
        import resource

        usual, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(usual, 2 * CONNECTIONS), most))


@contextmanager
def _second_process() -> Iterator[None]:
    """Both run the block. The second ends with the first, even if that is killed. No thread may have started."""
    connections.close_all()
    watched, held = os.pipe()
    if second := os.fork():
        try:
            yield
        finally:
            os.write(held, b".")
            os.waitpid(second, 0)
        return

    def end_with_the_first() -> None:
        if not os.read(watched, 1):  # it was killed, and the next server needs the port
            os._exit(1)
        os.kill(os.getpid(), signal.SIGTERM)

    os.close(held)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_the_first, daemon=True).start()
    yield


def run(listener: socket.socket, proxy: str, worker_count: int | None) -> None:
    """Until it is interrupted or terminated. A process can use only one core, which 400 students nearly fill."""
    _allow_connections()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    is_doubled = sys.platform == "linux" and (worker_count or cores()) > 1
    with _second_process() if is_doubled else nullcontext():
        _serve(listener, proxy, worker_count)


def _serve(listener: socket.socket, proxy: str, worker_count: int | None) -> None:
    """Requests that have begun get a few seconds to end."""
    server, stopping = listening(listener, proxy), threading.Event()
    get_resolver().check()  # which imports every view, and with them the chores
    workers.service(worker_count)
    gc.freeze()
    gc.set_threshold(20_000)  # a full collection stops every request, and by default comes every few seconds
    sys.setswitchinterval(TURN_SECONDS)
    threading.Thread(target=workers.warm_up, args=(worker_count,), daemon=True).start()
    threading.Thread(target=jobs.do_chores, args=(stopping,), daemon=True).start()
    try:
        server.run()
    finally:
        stopping.set()
        workers.stop()
