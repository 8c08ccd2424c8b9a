"""The simplex method in exact tableaux, with a first phase where the slack variables give no feasible start."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction

from symopt.evidence import Phrase, Step, Table, equation, listed, maths, say, step
from symopt.linear.forms import Standard, standardized
from symopt.linear.goal import Goal, Worked
from symopt.linear.program import Affine, Infeasible, Optimal, Unbounded, Values, combination, constant, variable
from symopt.notation import tree as t
from symopt.notation.names import unused
from symopt.notation.tree import Node

MOST_ROWS = 5
MOST_COLUMNS = 9
MOST_PIVOTS = 6  # in one phase, which also ends any cycle


@dataclass(frozen=True)
class Tableau:
    columns: tuple[str, ...]
    rows: dict[str, Affine]  # by basic variable; each is 0, and has that variable with the weight 1
    goal: Goal

    @property
    def objective(self) -> Affine:
        """In the variables that are not basic."""
        function = self.goal.function
        return function - combination((function.weights.get(x, Fraction(0)), row) for x, row in self.rows.items())

    @property
    def point(self) -> Values:
        return {x: -self.rows[x].constant if x in self.rows else Fraction(0) for x in self.columns}

    def entering(self) -> str | None:
        costs = (self.objective * self.goal.sign).weights
        return min((x for x in self.columns if costs.get(x, 0) < 0), key=costs.__getitem__, default=None)

    def ratios(self, entering: str) -> dict[str, Fraction]:
        limiting = ((x, row) for x, row in self.rows.items() if row.weights.get(entering, 0) > 0)
        return {x: -row.constant / row.weights[entering] for x, row in limiting}

    def pivoted(self, entering: str, leaving: str) -> Tableau:
        unit = self.rows[leaving] * (1 / self.rows[leaving].weights[entering])
        cleared = {x: row - unit * row.weights.get(entering, 0) for x, row in self.rows.items()}
        rows = dict((entering, unit) if x == leaving else (x, row) for x, row in cleared.items())
        return replace(self, rows=rows)

    @property
    def table(self) -> Table:
        def cells(label: Node, side: Affine) -> tuple[Node, ...]:
            return (label, *(t.number(side.weights.get(x, 0)) for x in self.columns), t.number(-side.constant))

        rows = (*(cells(t.Name(x), row) for x, row in self.rows.items()), cells(self.goal.symbol, self.objective * -1))
        return Table(("basic", *map(t.Name, self.columns), "value"), rows)

    @property
    def last_row(self) -> Phrase:
        """The objective as the last row gives it, with the constant first."""
        objective = self.objective
        terms = [(variable(x) * objective.weights[x]).tree for x in self.columns if x in objective.weights]
        first = [t.number(objective.constant)] if objective.constant else []
        return maths("#1 = #2", self.goal.symbol, t.total([*first, *terms]))


class TooLong(Exception):
    """More pivots than a page should hold."""


def by_simplex(goal: Goal) -> Worked | None:
    """None for a program that is too large to work by hand."""
    if len(goal.program.variables) > MOST_COLUMNS:
        return None
    standard = standardized(goal.program)
    if not 0 < len(standard.equations) <= MOST_ROWS or len(standard.program.variables) > MOST_COLUMNS:
        return None
    try:
        return _Simplex(replace(goal, program=standard.program), standard).worked()
    except TooLong:
        return None


def _values(point: Values) -> Phrase:
    return listed([maths("#1 = #2", t.Name(x), t.number(value)) for x, value in point.items()])


class _Simplex:
    def __init__(self, goal: Goal, standard: Standard) -> None:
        self.goal, self.standard = goal, standard
        self.steps: list[Step] = [*standard.steps]

    def worked(self) -> Worked:
        goal, tableau = self.goal, self._start()
        if tableau is None:
            return Worked(tuple(self.steps), Infeasible)
        tableau = self._improved(tableau)
        if entering := tableau.entering():
            text = (
                "Now #1 should enter, but no constraint has a positive entry in its column. "
                "So #1 can grow for ever with every constraint met, and #2 #3 without bound."
            )
            self.steps.append(step("lp.ray", say(text, t.Name(entering), goal.symbol, goal.improves)))
            return Worked(tuple(self.steps), Unbounded)
        self.steps.append(self._conclusion(tableau))
        return Worked(tuple(self.steps), Optimal, tableau.objective.constant)

    def _start(self) -> Tableau | None:
        """A feasible tableau, if there is any."""
        goal, columns = self.goal, self.goal.program.variables
        taken = {x.partition("_")[0] for x in columns} | t.names(goal.symbol)
        stem, rows, artificial = unused("a r q", taken), dict[str, Affine](), list[str]()
        for side in self.standard.equations:
            if slack := next((x for x in self.standard.slacks if side.weights.get(x) == 1), None):
                rows[slack] = side
            else:
                artificial.append(f"{stem}_{len(artificial) + 1}")
                rows[artificial[-1]] = side + variable(artificial[-1])
        if not artificial:
            text = (
                "Start the simplex method with the slack variables basic, and the others 0. The last row stands for #1:"
            )
            tableau = Tableau(columns, rows, goal)
            moved = t.Sum((goal.symbol, *_terms(Affine(goal.function.weights) * -1)))
            last = maths("#1 = #2", moved, t.number(goal.function.constant))
            self.steps.append(step("lp.tableau", say(text, last), tableau.table))
            return tableau
        total = sum(map(variable, artificial), constant(0))
        first = Goal(replace(goal.program, objective=total), 1, t.Name(unused("W V U", taken)))
        return self._first_phase(Tableau((*columns, *artificial), rows, first), artificial)

    def _first_phase(self, tableau: Tableau, artificial: list[str]) -> Tableau | None:
        total = tableau.goal.symbol
        text = (
            "The slack variables give no feasible start, so a first phase is needed. Add an artificial variable "
            "that is never negative to each equation that has no slack variable with the coefficient $+1$:"
        )
        added = (tableau.rows[x] for x in artificial)
        shown = (equation(Affine(side.weights).tree, t.number(-side.constant)) for side in added)
        self.steps.append(step("lp.artificial", text, *shown))
        text = (
            "Minimize $#1 = #2$. By these equations #3, which gives the last row, with the variables moved to the left:"
        )
        self.steps.append(
            step("lp.tableau", say(text, total, tableau.goal.function.tree, tableau.last_row), tableau.table)
        )
        tableau = self._improved(tableau)
        if least := tableau.objective.constant:
            text = (
                "No variable has a positive entry in the last row, so the least value of #1 is #2. "
                "The artificial variables cannot all be 0, so no point meets the constraints."
            )
            self.steps.append(step("lp.infeasible", say(text, total, t.number(least))))
            return None
        for leaving in [x for x in artificial if x in tableau.rows]:
            tableau = self._without(tableau, leaving)
        columns = self.goal.program.variables
        rows = {
            x: Affine({name: weight for name, weight in row.weights.items() if name in columns}, row.constant)
            for x, row in tableau.rows.items()
        }
        second = Tableau(columns, rows, self.goal)
        text = (
            "Now $#1 = 0$, so this is a feasible start. Drop the artificial variables, and use the rows to write "
            "the objective without the basic variables: #2. The second phase starts from"
        )
        self.steps.append(step("lp.tableau", say(text, total, second.last_row), second.table))
        return second

    def _without(self, tableau: Tableau, leaving: str) -> Tableau:
        """For an artificial variable that is still basic, with the value 0."""
        entering = next((x for x in self.goal.program.variables if x in tableau.rows[leaving].weights), None)
        if entering is None:
            text = "The row of #1 holds only artificial variables: its equation follows from the others, so drop it."
            self.steps.append(step("lp.redundant", say(text, t.Name(leaving))))
            return replace(tableau, rows={x: row for x, row in tableau.rows.items() if x != leaving})
        after = tableau.pivoted(entering, leaving)
        text = "#1 is 0 but still basic. Pivot to put #2 in its place, which changes no value:"
        self.steps.append(step("lp.pivot", say(text, t.Name(leaving), t.Name(entering)), after.table))
        return after

    def _improved(self, tableau: Tableau) -> Tableau:
        """Pivots until nothing enters, or nothing leaves."""
        for _ in range(MOST_PIVOTS + 1):
            entering = tableau.entering()
            if entering is None or not (ratios := tableau.ratios(entering)):
                return tableau
            leaving = min(ratios, key=ratios.__getitem__)
            after = tableau.pivoted(entering, leaving)
            self.steps.append(step("lp.pivot", _pivot_text(tableau, entering, leaving), after.table))
            tableau = after
        raise TooLong

    def _conclusion(self, tableau: Tableau) -> Step:
        goal, costly = self.goal, [t.Name(x) for x in tableau.columns if x in tableau.objective.weights]
        tight = say(", with equality exactly when #1", t.Relation((*costly, t.ZERO), ("=",) * len(costly)))
        point = {x: part.at(tableau.point) for x, part in self.standard.parts.items()}
        text = (
            "No variable has a #1 entry in the last row, so stop. That row says #2. "
            f"Since every variable is at least 0, $#3 {goal.at_least} #4$#5. The tableau gives such a point: #6."
        )
        word, value = "positive" if goal.sign > 0 else "negative", t.number(tableau.objective.constant)
        return step(
            "lp.best", say(text, word, tableau.last_row, goal.symbol, value, tight if costly else "", _values(point))
        )


def _terms(side: Affine) -> list[Node]:
    return [(variable(x) * weight).tree for x, weight in side.weights.items()]


def _pivot_text(tableau: Tableau, entering: str, leaving: str) -> Phrase:
    def ratio(basic: str, value: Fraction) -> Phrase:
        top, bottom = -tableau.rows[basic].constant, tableau.rows[basic].weights[entering]
        template = "#1/#2" if top.denominator == bottom.denominator == 1 else r"\left(#1\right)/\left(#2\right)"
        shown = maths(template, t.number(top), t.number(bottom))
        if top != value.numerator or bottom == 1:
            shown = maths("#1 = #2", shown, t.number(value))
        return say("#1 for #2", shown, t.Name(basic))

    ratios = [ratio(*each) for each in tableau.ratios(entering).items()]
    test = "The ratios of the values to the positive entries of its column are #1; the least decides, so"
    if len(ratios) == 1:
        test = "Only one constraint has a positive entry in its column, with the ratio #1, so"
    return say(
        "#1 has the #2 entry in the last row, so it enters. #3 #4 leaves. Pivot on the entry #5#6:",
        t.Name(entering),
        "largest positive" if tableau.goal.sign > 0 else "most negative",
        say(test, listed([*ratios])),
        t.Name(leaving),
        t.number(tableau.rows[leaving].weights[entering]),
        _row_operations(tableau, entering, leaving),
    )


def _row_operations(tableau: Tableau, entering: str, leaving: str) -> Phrase:
    def named(place: int) -> Affine:
        return variable(f"R_{place + 1}")

    entries = [row.weights.get(entering, Fraction(0)) for row in (*tableau.rows.values(), tableau.objective * -1)]
    own = list(tableau.rows).index(leaving)
    changes = {own: named(own) * (1 / entries[own])}
    changes |= {n: named(n) - named(own) * entry for n, entry in enumerate(entries) if n != own}
    made = [maths("#1 → #2", named(n).tree, new.tree) for n, new in changes.items() if new != named(n)]
    if not made:
        return say(", which changes no row")
    return say(", by #1", listed([*made], " and then "))
