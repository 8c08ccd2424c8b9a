"""Data with the lines that are fitted to them."""

from __future__ import annotations

from typing import Any

import numpy as np

from symopt.linear.regression import Fit, fit
from symopt.render.pictures.base import picture_of
from symopt.render.pictures.canvas import ACCENTS, INK, Picture, finished

LOSSES = {"l2": ("o", r"least squares ($\ell_2$)"), "l1": ("x", r"least absolute error ($\ell_1$)")}


@picture_of.register
def fit_picture(result: Fit) -> Picture:
    """Both fits, so that the pull of an outlier shows."""
    fits = {norm: result if norm == result.norm else fit(result.columns, result.target, norm) for norm in ("l2", "l1")}
    columns = {name: np.asarray(column, dtype=float) for name, column in result.columns.items()}
    y, picture = columns.pop(result.target), Picture()
    axes, dots = picture.axes[0], dict[str, Any](markersize=4, rasterized=len(y) > 2000)
    for (norm, each), colour in zip(fits.items(), ACCENTS, strict=False):
        fitted = np.full(len(y), each.weights["intercept"]) + sum(each.weights[name] * x for name, x in columns.items())
        marker, label = LOSSES[norm]
        if len(columns) == 1:
            (x,) = columns.values()
            axes.plot(np.sort(x), fitted[np.argsort(x)], color=colour, label=label)
        else:
            axes.plot(np.arange(1, len(y) + 1), y - fitted, marker, color=colour, label=label, **dots)
    if len(columns) == 1:
        axes.plot(*columns.values(), y, "o", color=INK, **dots)
    axes.set_xlabel(next(iter(columns)) if len(columns) == 1 else "observation", parse_math=False)
    axes.set_ylabel(result.target if len(columns) == 1 else "residual", parse_math=False)
    axes.grid(alpha=0.25)
    return finished(picture)
