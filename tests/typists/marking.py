"""Answers of every kind, sent through the channels and marked."""

import random
from dataclasses import dataclass

from symopt.grading.channels import Channel
from symopt.grading.marking import mark
from typists import calculus, kinds
from typists.channels import CHANNELS
from typists.spelling import STYLES

KINDS = [*kinds.KINDS, *calculus.KINDS]


@dataclass
class Trial:
    kind: str
    key: str
    is_right: bool
    typed: str
    cell: str
    channel: Channel
    mark: object

    @property
    def is_fault(self):
        return self.mark.bug or self.mark.verdict == ("incorrect" if self.is_right else "correct")


def trials(seed):
    """Without end. An answer of which nothing is left is not among them: the file's reader deals with that."""
    dice = random.Random(seed)
    while True:
        kind = dice.choice(KINDS)
        key, right, other, typed = kind(dice)
        for is_right in (True, False) * 8:
            text = typed(right if is_right else other(dice, right), dice.choice(STYLES))
            cell, channel = dice.choice(CHANNELS)(dice, text)
            if cell.strip(" _"):
                yield Trial(
                    kind.__name__, mark("", key).explanation, is_right, text, cell, channel, mark(cell, key, channel)
                )
