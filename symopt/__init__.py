"""Proved keys, worked solutions and marking for calculus and optimization exercises."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Each name is imported when it is first used, so that `symopt.check` and `symopt --help` do not wait for SymPy.
_HOMES = {
    "symopt.evidence": ("InputError", "Undecided"),
    "symopt.asks.authored_keys": ("check",),
    "symopt.grading.marking": ("Mark", "Verdict"),
    "symopt.api.function": ("Function",),
    "symopt.api.methods": ("gradient_descent", "newton", "fit", "compare_runs"),
    "symopt.descent.step_rules": ("LineSearch", "Armijo", "BestStep"),
    "symopt.descent.state": ("Stop",),
}
__all__ = [
    "Armijo", "BestStep", "Function", "InputError", "LineSearch", "Mark", "Stop", "Undecided", "Verdict",
    "check", "compare_runs", "fit", "gradient_descent", "newton",
]  # fmt: skip

if TYPE_CHECKING:
    from symopt.api.function import Function
    from symopt.api.methods import compare_runs, fit, gradient_descent, newton
    from symopt.asks.authored_keys import check
    from symopt.descent.state import Stop
    from symopt.descent.step_rules import Armijo, BestStep, LineSearch
    from symopt.evidence import InputError, Undecided
    from symopt.grading.marking import Mark, Verdict


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(home), name)
            return globals()[name]
    raise AttributeError(f"module 'symopt' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
