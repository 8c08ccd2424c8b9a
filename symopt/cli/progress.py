"""How far a long command has got: a bar on a terminal, and in a log a line every few seconds."""

import sys
import time

WIDTH = 30


class ProgressBar:
    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._pause = 0.1 if self._is_terminal else 5.0
        self._due, self._drawn = time.monotonic() + self._pause, 0

    def __call__(self, label: str, done: int, total: int) -> None:
        if time.monotonic() > self._due:
            bar = f"{label} [{'#' * (WIDTH * done // total):{WIDTH}}] {100 * done // total}%"
            print(f"\r{bar}" if self._is_terminal else f"{bar}\n", end="", file=sys.stderr, flush=True)
            self._due, self._drawn = time.monotonic() + self._pause, len(bar)
        if done == total:
            self.close()

    def close(self) -> None:
        if self._is_terminal and self._drawn:
            print(f"\r{' ' * self._drawn}\r", end="", file=sys.stderr, flush=True)
        self._drawn = 0
