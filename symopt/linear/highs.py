"""The floating-point solver. It proposes a basis, and exact arithmetic then confirms or repairs it."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import highspy
import numpy as np

from symopt.linear.program import Program

HUGE = Fraction(10**19)  # the solver takes anything larger for infinite


@dataclass(frozen=True)
class Proposal:
    is_optimal: bool
    tight_rows: list[int]
    fixed_columns: list[int]
    duals: Any


def run(
    costs: Any,
    column_bounds: tuple[Any, Any],
    row_bounds: tuple[Any, Any],
    rows: tuple[Any, Any, Any],
    method: str = "simplex",
) -> Proposal:
    """`rows` is a sparse matrix by rows: where each starts, the columns, and the values."""
    model, solver = highspy.HighsLp(), highspy.Highs()
    model.num_col_, model.num_row_, model.col_cost_ = len(costs), len(row_bounds[0]), costs
    (model.col_lower_, model.col_upper_), (model.row_lower_, model.row_upper_) = column_bounds, row_bounds
    model.a_matrix_.format_ = highspy.MatrixFormat.kRowwise
    model.a_matrix_.start_, model.a_matrix_.index_, model.a_matrix_.value_ = rows
    for option, value in {"output_flag": False, "threads": 1, "solver": method}.items():
        solver.setOptionValue(option, value)
    solver.passModel(model)
    solver.run()
    basis, basic = solver.getBasis(), highspy.HighsBasisStatus.kBasic
    tight, fixed = (
        [n for n, status in enumerate(each) if status != basic] for each in (basis.row_status, basis.col_status)
    )
    is_optimal = solver.getModelStatus() == highspy.HighsModelStatus.kOptimal and basis.valid
    return Proposal(is_optimal, tight, fixed, np.array(solver.getSolution().row_dual))


def propose(program: Program) -> Proposal:
    place = {name: n for n, name in enumerate(program.variables)}
    starts, columns, values, lows = [0], list[int](), list[float](), []
    for row in program.rows:
        scale = max(map(abs, row.side.weights.values()), default=1)
        columns += [place[name] for name in row.side.weights]
        values += [float(weight / scale) for weight in row.side.weights.values()]
        starts.append(len(columns))
        lows.append(float(max(-HUGE, min(HUGE, -row.side.constant / scale))))
    highs = [low if row.relation == "=" else np.inf for low, row in zip(lows, program.rows, strict=True)]
    scale = max(map(abs, program.objective.weights.values()), default=1)
    costs = [float(program.objective.weights.get(name, 0) / scale) for name in program.variables]
    return run(costs, ([-np.inf] * len(costs), [np.inf] * len(costs)), (lows, highs), (starts, columns, values))
