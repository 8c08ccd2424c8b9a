"""What an instructor fills in."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from functools import cache, wraps
from typing import Any, ParamSpec
from zoneinfo import available_timezones

from django import forms
from django.http import HttpResponse
from django.utils import timezone

from symopt.web.models import Course, Kind, Role

P = ParamSpec("P")
FIRST_YEAR, LAST_YEAR = 2000, 2200
KINDS = {
    Kind.PRACTICE: "Practice: marks at once, hints, solutions and fresh numbers",
    Kind.HOMEWORK: "Homework: marks at once, limited attempts, solutions after the deadline",
    Kind.TEST: "Test: answers are saved, and nothing is shown until you release it",
}


def in_course_time(view: Callable[P, HttpResponse]) -> Callable[P, HttpResponse]:
    """For a view whose forms have times."""

    @wraps(view)
    def zoned(*arguments: P.args, **options: P.kwargs) -> HttpResponse:
        with timezone.override(Course.objects.get().time_zone):
            return view(*arguments, **options)

    return zoned


class Form(forms.Form):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.label_suffix = ""


class Moment(forms.DateTimeField):
    """In the time zone that is active. A time that a change of the clocks skips or repeats is refused."""

    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")

    def validate(self, value: datetime | None) -> None:
        super().validate(value)
        if value and not FIRST_YEAR <= value.year <= LAST_YEAR:
            raise forms.ValidationError("Check the year.")


@cache
def _zones() -> list[tuple[str, str]]:
    return [(zone, zone.replace("_", " ")) for zone in sorted(available_timezones() - {"localtime", "Factory"})]


class CourseForm(Form):
    title = forms.CharField(label="Name of the course", max_length=100)
    time_zone = forms.ChoiceField(choices=_zones, help_text="You type deadlines in it. Changing it moves none.")
    name = forms.CharField(label="Your name", max_length=100, help_text="It is recorded with your decisions.")


class TermsForm(Form):
    kind = forms.ChoiceField(label="Kind of sheet", choices=list(KINDS.items()), widget=forms.RadioSelect)
    is_open = forms.BooleanField(label="Also open to anyone who has its link", required=False)
    attempts = forms.IntegerField(label="Attempts at each part", min_value=1, max_value=100, required=False)
    opens = Moment(required=False, help_text="Leave it empty to open at once.")
    deadline = Moment(required=False)

    def clean(self) -> dict[str, Any]:
        """What does not go with the kind is dropped."""
        terms = self.cleaned_data
        kind, opens = terms.get("kind"), terms.get("opens")
        if kind == Kind.PRACTICE:
            terms["deadline"] = None
        else:
            terms["is_open"] = False
        if kind != Kind.HOMEWORK:
            terms["attempts"] = None
        for name in ("deadline", "attempts"):
            if kind == Kind.HOMEWORK and name not in self.errors and not terms[name]:
                self.add_error(name, "Homework needs this.")
        if opens and terms.get("deadline") and terms["deadline"] <= opens:
            self.add_error("deadline", "It must come after the sheet opens.")
        return terms


class StudentForm(Form):
    student_id = forms.CharField(label="Student id", max_length=200, help_text="As in your grade book.")
    name = forms.CharField(max_length=200, required=False)
    email = forms.CharField(max_length=200, required=False)
    section = forms.CharField(max_length=200, required=False)


class InvitationForm(Form):
    name = forms.CharField(max_length=200)
    role = forms.ChoiceField(
        choices=[
            (Role.MARKER, "Marker: sees keys and answers, and gives marks"),
            (Role.INSTRUCTOR, "Instructor: may do all that you may"),
        ],
        initial=Role.MARKER,
        widget=forms.RadioSelect,
    )


class ExtensionForm(Form):
    until = Moment(label="Their own deadline", required=False)
    reason = forms.CharField(max_length=500, required=False)
