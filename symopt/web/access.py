"""Who may use a view, how often, and with how large a request. A view that does not say is refused."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TypeVar

from django.core.exceptions import ImproperlyConfigured
from django.db import DataError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.defaultfilters import filesizeformat

from symopt.evidence import InputError
from symopt.web import identity, limits
from symopt.web.models import Person, Role
from symopt.web.pages import refusal

View = TypeVar("View", bound=Callable[..., HttpResponseBase])
INSTRUCTORS = (Role.INSTRUCTOR,)
STAFF = (Role.INSTRUCTOR, Role.MARKER)
LEARNERS = (Role.STUDENT, Role.GUEST)
SIGNED_IN = (*STAFF, *LEARNERS)
ANYONE = (*SIGNED_IN, None)
CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class Request(HttpRequest):
    person: Person


class OpenRequest(HttpRequest):
    """To a view that allows ANYONE."""

    person: Person | None


@dataclass(frozen=True)
class Access:
    roles: Collection[str | None]
    methods: Collection[str]
    rate: limits.Rate
    most_bytes: int


def allow(
    roles: Collection[str | None],
    methods: str = "GET",
    rate: limits.Rate = limits.PAGES,
    most_bytes: int = limits.FORM_BYTES,
) -> Callable[[View], View]:
    def stated(view: View) -> View:
        vars(view)["access"] = Access(roles, methods.replace("GET", "GET HEAD").split(), rate, most_bytes)
        return view

    return stated


class Gate:
    """The middleware that does what `allow` states, before a request's body is parsed."""

    def __init__(self, respond: Callable[[HttpRequest], HttpResponse]) -> None:
        self._respond = respond

    def __call__(self, request: OpenRequest) -> HttpResponse:
        request.get_host()  # which refuses a name that is not ours
        response = self._respond(request)
        response.headers["Content-Security-Policy"] = CONTENT_POLICY
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    def process_view(self, request: OpenRequest, view: Callable[..., object], *_: object) -> HttpResponse | None:
        access = getattr(view, "access", None)
        if not isinstance(access, Access):
            raise ImproperlyConfigured(f"{view.__name__} must say who may use it, with @allow")
        person = request.person = identity.person_behind(request)
        if not person and None not in access.roles:
            return refusal(request, 403, "You are not signed in", "Open your personal link to sign in.")
        if person and person.role not in access.roles:
            return refusal(request, 403, "This page is not for you", f"You are signed in as {person}.")
        return _past_limit(request, access)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, DataError):  # PostgreSQL takes no NUL, and no number that is too large for its column
            return refusal(request, 400, "That cannot be stored", "It holds a character or number that is not allowed.")
        return refusal(request, 400, "That cannot be done", str(error)) if isinstance(error, InputError) else None


def _past_limit(request: OpenRequest, access: Access) -> HttpResponse | None:
    if request.method not in access.methods:
        response = refusal(request, 405, "That cannot be done here", "Go back, and use the page's own buttons.")
        response.headers["Allow"] = ", ".join(access.methods)
        return response
    if int(request.META.get("CONTENT_LENGTH") or 0) > access.most_bytes:
        return refusal(request, 413, "That is too large", f"The limit here is {filesizeformat(access.most_bytes)}.")
    caller = (request.person.pk, request.person.joined) if request.person else request.META.get("REMOTE_ADDR")
    if seconds := math.ceil(access.rate.wait(caller)):
        response = refusal(request, 429, "That is too fast", f"Wait {seconds} s, and try again.")
        response.headers["Retry-After"] = seconds
        return response
    return None
