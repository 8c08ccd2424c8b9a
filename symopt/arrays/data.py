"""A user's `data`: single numbers, which go into the formula, and arrays, which stay beside it."""

from __future__ import annotations

from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import TYPE_CHECKING, Any

from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.names import canonical, vocabulary
from symopt.notation.statement import Sizes, read_as_author
from symopt.notation.tree import Node

if TYPE_CHECKING:
    from numpy.typing import NDArray


def number_tree(value: object) -> Node:
    """A decimal is the exact rational that it shows."""
    if isinstance(value, str):
        return read_as_author(value, vocabulary(author=True))
    if isinstance(value, bool) or not isinstance(value, Real) or value != value or abs(value) == float("inf"):
        raise InputError(f"{value!r} is not a finite number")
    exact = Fraction(str(value))
    if exact.denominator == 1 or isinstance(value, Fraction):
        return t.number(exact)
    return t.decimal(str(value))


def split_data(data: Mapping[str, object]) -> tuple[dict[str, Node], dict[str, Any]]:
    numbers, arrays = {}, {}
    for name, value in data.items():
        try:
            if isinstance(value, str | Real):
                numbers[canonical(name)] = number_tree(value)
            else:
                arrays[canonical(name)] = checked_array(name, value)
        except InputError as error:
            raise error.within(f"data, {name}") from None
    return numbers, arrays


def with_sizes(data: Mapping[str, object], shapes: Sizes) -> dict[str, object]:
    """The data, and each size that `shapes` gives as a letter and an array settles."""
    arrays, sizes = split_data(data)[1], dict[str, object]()
    for name, own in shapes.items():
        if (array := arrays.get(canonical(name))) is not None:
            sizes = {str(size): n for size, n in zip(own, array.shape, strict=False) if str(size).isalpha()} | sizes
    return sizes | dict(data)


def _exact(text: str) -> Fraction | Decimal:
    """A decimal stays one, since x^0.6 is not x^(3/5)."""
    value = Fraction(text)
    return Decimal(text) if "." in text else value


def checked_array(name: str, value: object) -> NDArray[Any]:
    import numpy as np

    try:
        array = np.asarray(value)
        if array.dtype.kind == "U":
            array = np.vectorize(_exact, otypes=[object])(array)
        floats = array.astype(float, copy=False) if array.dtype.kind != "c" else None
    except (TypeError, ValueError, ZeroDivisionError):
        floats = None
    if floats is None or array.ndim not in (1, 2) or not array.size:
        raise InputError(f"{name} must be a number, a list of numbers, or a list of rows of equal length")
    if not np.isfinite(floats).all():
        place = np.argwhere(~np.isfinite(floats))[0]
        where = ", ".join(
            f"{axis} {n + 1}"
            for axis, n in zip(("row", "column") if array.ndim == 2 else ("entry",), place, strict=True)
        )
        raise InputError(
            f"{name} holds {'NaN' if np.isnan(floats[tuple(place)]) else 'an infinity'} at {where} (counting "
            "from 1): remove or replace it"
        )
    return array.astype(int) if array.dtype.kind == "b" else array
