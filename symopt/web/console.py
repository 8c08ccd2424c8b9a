"""What whoever runs the server does to a course, which is open."""

from __future__ import annotations

from django.db.models import Q

from symopt.evidence import InputError
from symopt.web import identity
from symopt.web.models import Course, Person, Role


def served_at(url: str) -> None:
    Course.objects.update(url=url)
    identity.forget_expired()


def link(who: str = "", replaces: bool = False) -> str:
    """For the first instructor, unless another of the staff is named."""
    staff = Person.objects.filter(role__in=[Role.INSTRUCTOR, Role.MARKER], is_active=True).order_by("pk")
    if who:
        named = staff.filter(Q(email__iexact=who) | Q(name__iexact=who))
        if len(named) != 1:
            known = ", ".join(filter(None, (each.email or each.name for each in staff))) or "only the instructor"
            raise InputError(f"--for {who}: that must be the name or address of one of the staff ({known})")
        person = named[0]
    else:
        person = staff.filter(role=Role.INSTRUCTOR).first() or Person.objects.create(role=Role.INSTRUCTOR)
    if replaces:
        identity.revoke([person])
    return identity.console_link(Course.objects.get().url, person)
