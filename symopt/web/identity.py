"""Who is there. Links, sessions and their cookie are known here alone, and another way to sign in ends in `sign_in`.

A link that goes by mail holds its key behind a #, which a browser puts in no request, so no log or referrer has it.
The page at the link posts the key, and so a mail scanner that fetches the link spends nothing.
"""

from __future__ import annotations

import hashlib
import secrets
from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import rotate_token
from django.utils import timezone

from symopt.web.models import Link, Person, Role, Session

SESSION_LIFE = timedelta(days=120)
INVITATION_LIFE, CONSOLE_LIFE = timedelta(days=7), timedelta(days=1)
ENTRANCE = "/enter"
# Every keystroke's preview asks this, and building it as a query set takes several times as long as running it.
_BEHIND_SESSION = """SELECT web_person.* FROM web_person JOIN web_session ON person_id = web_person.id
    WHERE digest = %s AND expires > %s AND is_active"""


def _digest(key: str) -> str:
    """A key has 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def _cookie_name() -> str:
    """Browsers share cookies between ports, and two courses may be served from one host."""
    return f"{'__Host-' if settings.IS_HTTPS else ''}symopt-{_digest(settings.SECRET_KEY)[:8]}"


def site_url(request: HttpRequest) -> str:
    return settings.PUBLIC_URL or request.build_absolute_uri("/").removesuffix("/")


def _new_keys(people: Sequence[Person], life: timedelta = INVITATION_LIFE) -> list[str]:
    keys, expires = [secrets.token_urlsafe(32) for _ in people], timezone.now() + life
    Link.objects.bulk_create(
        Link(person=each, digest=_digest(key), works_once=each.is_staff, expires=expires if each.is_staff else None)
        for each, key in zip(people, keys, strict=True)
    )
    return keys


def new_links(request: HttpRequest, people: Sequence[Person]) -> list[str]:
    """They cannot be shown again. A student's works until it is revoked, and one for the staff works once."""
    return [f"{site_url(request)}{ENTRANCE}#{key}" for key in _new_keys(people)]


def console_link(url: str, person: Person) -> str:
    """It is not mailed, and is spent before any log has it, so it needs no page in between."""
    return f"{url}{ENTRANCE}?key={_new_keys([person], CONSOLE_LIFE)[0]}"


def forget_expired() -> None:
    Session.objects.filter(expires__lt=timezone.now()).delete()
    Link.objects.filter(expires__lt=timezone.now(), used=None).delete()


def revoke(people: Sequence[Person]) -> None:
    """Their links stop working, and they are signed out everywhere."""
    with transaction.atomic():
        Link.objects.filter(person__in=people).delete()
        Session.objects.filter(person__in=people).delete()


def link_with(key: str) -> Link | None:
    live = Link.objects.filter(Q(expires=None) | Q(expires__gt=timezone.now()), Q(works_once=False) | Q(used=None))
    return live.filter(digest=_digest(key), person__is_active=True).select_related("person").first()


def exchange(link: Link, request: HttpRequest, response: HttpResponse) -> bool:
    """False if it has been spent or revoked in the meantime."""
    with transaction.atomic():
        own = Link.objects.filter(pk=link.pk)
        if not (own.filter(used=None) if link.works_once else own).update(used=link.used or timezone.now()):
            return False
        sign_in(link.person, request, response)
        return True


def sign_in(person: Person, request: HttpRequest, response: HttpResponse) -> None:
    key = secrets.token_urlsafe(32)
    _end_session(request)
    Session.objects.create(person=person, digest=_digest(key), expires=timezone.now() + SESSION_LIFE)
    response.set_cookie(_cookie_name(), key, SESSION_LIFE, secure=settings.IS_HTTPS, httponly=True, samesite="Lax")


def admit_guest(request: HttpRequest, response: HttpResponse) -> Person:
    guest = Person.objects.create(role=Role.GUEST)
    sign_in(guest, request, response)
    return guest


def sign_out(request: HttpRequest, response: HttpResponse) -> None:
    _end_session(request)
    rotate_token(request)
    response.delete_cookie(_cookie_name(), samesite="Lax")


def _end_session(request: HttpRequest) -> None:
    if key := request.COOKIES.get(_cookie_name()):
        Session.objects.filter(digest=_digest(key)).delete()


def person_behind(request: HttpRequest) -> Person | None:
    if not (key := request.COOKIES.get(_cookie_name())):
        return None
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    return next(iter(Person.objects.raw(_BEHIND_SESSION, [_digest(key), now])), None)
