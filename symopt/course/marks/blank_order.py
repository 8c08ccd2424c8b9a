"""A file may list a question's blanks in another order than its text. The class's answers show whether it does."""

from __future__ import annotations

from collections.abc import Callable

from symopt.course.files.base import Export
from symopt.course.marks.matching import Matching, parts_of
from symopt.course.marks.record import Record
from symopt.grading.marking import Verdict


def is_order_in_doubt(export: Export, matching: Matching, grade: Callable[[Matching], Record]) -> bool:
    """Whether some blank is right for another part of its question at least as often as for its own."""
    questions = [[blank for blank in each if len(parts_of(matching[blank])) == 1] for each in export.unordered]

    def right_after(turns: int) -> dict[str, set[str]]:
        """By blank, who is right if each one is taken for the part so many places on."""
        turned = {
            blank: matching[blanks[(place + turns) % len(blanks)]]
            for blanks in questions
            for place, blank in enumerate(blanks)
        }
        right = [entry for entry in grade(turned).entries if entry.verdict is Verdict.CORRECT]
        return {blank: {entry.student for entry in right if entry.part == part} for blank, part in turned.items()}

    own, *others = map(right_after, range(max(map(len, questions))))
    return any(
        len(each[blank] - own[blank]) >= max(1, len(own[blank] - each[blank])) for each in others for blank in own
    )
