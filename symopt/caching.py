"""A cached property that takes no lock."""

import functools
from typing import TYPE_CHECKING, TypeVar

Value = TypeVar("Value", covariant=True)


class cached_property(functools.cached_property[Value]):  # noqa: TID251
    """Python 3.11's holds one lock for all instances while it computes, which can deadlock with `precision`."""

    if not TYPE_CHECKING:  # the types are those of the standard one

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            value = instance.__dict__[self.attrname] = self.func(instance)
            return value
