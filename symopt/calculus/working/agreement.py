"""What happens when school moves and an algorithm find different solutions."""

from __future__ import annotations

import logging

from symopt.notation.prose import plain
from symopt.reals.problem import Problem


def disagrees(problem: Problem) -> bool:
    """Reports the fault, and says that the working must not be printed. The key still gets its second opinion."""
    message = "School moves and an algorithm differ on %s, so the working is left out. Please report this."
    logging.getLogger("symopt.second_opinion.working").error(message, plain(problem.tree))
    return False
