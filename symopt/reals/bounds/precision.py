"""The only place that sets FLINT's precision. It is one value for the whole process, so threads take turns."""

import os
from threading import RLock

from flint import ctx

FLOAT_BITS = 53

_turn = RLock()


def _free_turn() -> None:
    """A child process has none of the threads that may have held it."""
    global _turn
    _turn = RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_free_turn)


class precision:
    """Within `with precision(bits)`, balls have that many bits. Do not yield there: the turn would stay taken."""

    __slots__ = ("bits", "before", "turn")

    def __init__(self, bits: int) -> None:
        self.bits, self.turn = bits, _turn

    def __enter__(self) -> None:
        self.turn.acquire()
        self.before, ctx.prec = ctx.prec, self.bits

    def __exit__(self, *_: object) -> None:
        ctx.prec = self.before
        self.turn.release()
