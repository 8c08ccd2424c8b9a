"""How an exercise states its function."""

from __future__ import annotations

from symopt.asks.scalar.subject import Setting
from symopt.evidence import Step, Table, equation, listed, say, step
from symopt.notation import tree as t
from symopt.reals.problem import Problem

MOST_CONDITIONS = 12
MOST_DATA = 16


def statement_steps(setting: Setting) -> list[Step]:
    statement, problem = setting.statement, setting.problem
    if not setting.has_function:
        return []
    head = Problem(problem.name, statement.formula, tuple(map(t.Name, statement.variables))).label()
    steps = [step("statement", "Consider the function", equation(head, statement.formula))]
    conditions = [c for c in (*statement.domain, *statement.assumptions) if t.names(c)]
    conditions += problem.cuts_by_powers
    if conditions:
        more = f", and {len(conditions) - MOST_CONDITIONS} more conditions" if conditions[MOST_CONDITIONS:] else ""
        steps.append(step("statement", say("where #1#2.", listed([*conditions[:MOST_CONDITIONS]]), more)))
    if statement.data:
        rows = tuple(
            (t.Name(name), ", ".join(map(_entry, array[:MOST_DATA])) + (", ..." if len(array) > MOST_DATA else ""))
            for name, array in statement.data.items()
        )
        steps.append(step("statement", "The data are:", Table(("name", "values"), rows)))
    is_written_out = t.with_bare_powers(problem.tree) != t.with_bare_powers(statement.formula)
    if is_written_out and len(list(t.walk(problem.tree))) < 300:
        steps.append(step("statement", "Written out, this is", equation(problem.label(), problem.tree)))
    if len(problem.variables) > len(statement.variables) or len(problem.variables) > 6:
        steps.append(step("statement", say("Give coordinates in the order #1.", listed([*problem.variables], ", "))))
    return steps


def _entry(value: object) -> str:
    return f"({', '.join(map(str, value))})" if getattr(value, "ndim", 0) else str(value)  # type: ignore[call-overload]
