"""What a student may do and see, by the kind of the sheet and the server's clock."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime

from django.utils import timezone

from symopt.caching import cached_property
from symopt.web.marker import records
from symopt.web.models import Kind, Paper


@dataclass(frozen=True)
class Stage:
    paper: Paper
    now: datetime = field(default_factory=timezone.now)

    @property
    def is_practice(self) -> bool:
        return self.paper.sheet.kind == Kind.PRACTICE

    @property
    def is_homework(self) -> bool:
        return self.paper.sheet.kind == Kind.HOMEWORK

    @property
    def is_test(self) -> bool:
        return self.paper.sheet.kind == Kind.TEST

    @property
    def has_opened(self) -> bool:
        return not self.paper.sheet.opens or self.paper.sheet.opens <= self.now

    @property
    def is_extended(self) -> bool:
        return bool(self.paper.extension) and self.paper.deadline != self.paper.sheet.deadline

    @property
    def _goes_on(self) -> bool:
        return self.is_practice or bool(self.paper.extension and self.now < self.paper.extension)

    @property
    def is_over(self) -> bool:
        """A release ends the sheet for all but those whose extension still runs."""
        if self._goes_on:
            return False
        return any(end and end <= self.now for end in (self.paper.deadline, self.paper.sheet.released))

    @cached_property
    def takes_answers(self) -> bool:
        if not self.has_opened or self.is_over:
            return False
        return self._goes_on or not records.handed_in().filter(draw__paper=self.paper).exists()

    @property
    def is_released(self) -> bool:
        return self.is_over and bool(self.paper.sheet.released)

    @property
    def shows_marks(self) -> bool:
        return not self.is_test or self.is_released

    @property
    def shows_decisions(self) -> bool:
        return self.is_practice or self.is_released

    @cached_property
    def shows_keys(self) -> bool:
        """Those of homework wait for the last extension, since they could be passed on, unless they are released."""
        if self.is_released or not (self.is_homework and self.is_over):
            return self.is_released
        return not self.paper.sheet.papers.filter(extension__gt=self.now, person__is_active=True).exists()

    @property
    def offers_solutions(self) -> bool:
        return self.is_practice or self.shows_keys
