"""The figure that every picture is drawn on, with its colours and legend."""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure as Canvas

from symopt.notation.prose import maths_of
from symopt.reals.exact.constants import to_float
from symopt.reals.problem import Point

INK, ACCENTS = "#1f4e79", ("#c2410c", "#15803d", "#7e22ce", "#b45309", "#0e7490", "#be185d")
LONGEST_BESIDE = 24  # characters of a label in a legend that stands beside its axes
Axes = Any


class Picture(Canvas):
    """A Matplotlib figure that shows itself in a notebook, without pyplot."""

    def __init__(self, panels: int = 1) -> None:
        super().__init__(figsize=(5.6 * panels, 3.1), layout="constrained")
        for axes in self.subplots(1, panels, squeeze=False)[0]:
            axes.spines[["top", "right"]].set_visible(False)

    def content(self, kind: str, dpi: int = 130) -> bytes:
        undated: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
        with rc_context({"svg.hashsalt": "symopt"}), io.BytesIO() as buffer:
            self.savefig(buffer, format=kind, dpi=dpi, metadata=undated.get(kind), bbox_inches="tight")
            return buffer.getvalue()

    def _repr_png_(self) -> bytes:
        return self.content("png")


def maths_label(thing: object) -> str:
    return "$" + maths_of(thing, latex=True) + "$"


def as_floats(points: Sequence[Point], count: int) -> Any:
    return np.array([[to_float(c) for c in point] for point in points]).reshape(-1, count)


def finished(picture: Picture) -> Picture:
    """A legend stands outside its axes, where its markers cannot be taken for data."""
    for axes in picture.axes:
        if labels := axes.get_legend_handles_labels()[1]:
            if len(picture.axes) == 1 and max(map(len, labels)) <= LONGEST_BESIDE:
                axes.legend(fontsize="small", loc="upper left", bbox_to_anchor=(1.03, 1))
            else:
                axes.legend(fontsize="small", loc="lower left", bbox_to_anchor=(0, 1))
    return picture
