"""How an answer is given."""

from enum import StrEnum


class Input(StrEnum):
    TEXT = "text"
    ONE_OPTION = "one-option"
    SEVERAL_OPTIONS = "several-options"
    TRUE_FALSE = "true-false"
    ESSAY = "essay"
