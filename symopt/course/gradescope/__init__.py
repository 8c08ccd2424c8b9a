"""Gradescope: building the autograder's zip, and what runs inside it."""

from symopt.course.gradescope.bundle import autograder
from symopt.course.gradescope.submission import HOW_TO_SUBMIT

__all__ = ["HOW_TO_SUBMIT", "autograder"]
