"""Pickling that brings SymPy expressions back as they were. SymPy's own evaluates them again."""

from __future__ import annotations

import io
import pickle
import sys
from dataclasses import fields
from typing import Any, ClassVar

_REBUILT_BY_SYMPY = ("_args", "_mhash", "_assumptions")


class Verbatim:
    """For a dataclass that may hold expressions. Only its fields are pickled, and not what it has worked out since."""

    __slots__ = ()
    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __reduce__(self) -> tuple[Any, ...]:
        file = io.BytesIO()
        _Pickler(file).dump(self)
        return pickle.loads, (file.getvalue(),)


class _Pickler(pickle.Pickler):
    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, Verbatim):
            return _dataclass, (type(thing), {each.name: getattr(thing, each.name) for each in fields(thing)})
        sympy = sys.modules.get("sympy")  # where nothing has imported it, there is no expression
        if sympy and isinstance(thing, sympy.Basic) and thing.args and not thing.is_Matrix:
            slots = (name for kind in type(thing).__mro__ for name in vars(kind).get("__slots__", ()))
            state = {name: getattr(thing, name) for name in slots if name not in _REBUILT_BY_SYMPY}
            return _expression, (type(thing), thing.args, state | getattr(thing, "__dict__", {}))
        return NotImplemented


def _with_attributes(thing: object, attributes: dict[str, object]) -> object:
    for name, value in attributes.items():
        object.__setattr__(thing, name, value)
    return thing


def _dataclass(kind: type, attributes: dict[str, object]) -> object:
    return _with_attributes(object.__new__(kind), attributes)


def _expression(kind: type, arguments: tuple[object, ...], attributes: dict[str, object]) -> object:
    from sympy import Basic

    return _with_attributes(Basic.__new__(kind, *arguments), attributes)
