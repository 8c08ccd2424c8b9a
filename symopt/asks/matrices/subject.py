"""A function of vectors and matrices in letters, as an exercise's subject."""

from __future__ import annotations

from dataclasses import dataclass

from symopt.asks.scalar.statement import data_steps, let_steps
from symopt.asks.subjects import Subject
from symopt.caching import cached_property
from symopt.evidence import Phrase, Step, equation, listed, maths, say, step
from symopt.notation import letting
from symopt.notation import tree as t
from symopt.notation.matrices.dimensions import NUMBER, Shape, size_tree
from symopt.notation.matrices.model import Model
from symopt.notation.matrices.properties import COLUMN_RANK, ROW_RANK
from symopt.notation.statement import Statement
from symopt.reals.compare.equality import ANYWHERE, Where


@dataclass(frozen=True, eq=False)
class MatrixFunction(Subject):
    @classmethod
    def of(cls, statement: Statement) -> MatrixFunction:
        """Refuses at once a function whose sizes do not fit."""
        subject = cls(statement)
        subject.model  # noqa: B018
        return subject

    @cached_property
    def model(self) -> Model:
        return Model.of(self.statement)

    @property
    def variables(self) -> tuple[str, ...]:
        return self.statement.variables

    @property
    def names(self) -> frozenset[str]:
        return self.model.names

    @property
    def where(self) -> Where:
        """The model holds the assumptions."""
        return ANYWHERE

    @property
    def conditions(self) -> list[object]:
        model, stated = self.model, self.statement.properties
        verbs = {COLUMN_RANK: "has", ROW_RANK: "has"}
        found: list[object] = [say("#1 #2 #3", t.Name(name), verbs.get(each, "is"), each) for name, each in stated]
        for condition in (each for each in (*model.domain, *model.assumptions) if t.names(each)):
            indices = [*map(t.Name, model.free_indices(condition))]
            found.append(say("#1 for every #2", condition, listed([*indices])) if indices else condition)
        return found

    def steps(self) -> list[Step]:
        model, statement = self.model, self.statement
        formula, *bodies = map(model.as_typed, (statement.named or statement.formula, *(e.body for e in statement.let)))
        steps = [step("statement", "Consider the function", equation(model.label, formula))]
        spaces = [_in_space(name, shape) for name, shape in model.letters.items() if shape != NUMBER]
        facts = [*spaces, *self.conditions]
        steps = [
            *(steps if model.variables else ()),
            *let_steps([*zip(map(letting.head_of, statement.let), bodies, strict=True)]),
        ]
        if facts:
            steps.append(step("statement", say("Here #1.", listed(facts))))
        trees = (model.named, *model.domain, *model.assumptions, *model.let.values())
        for row in sorted({each.name for tree in trees for each in t.walk(tree) if isinstance(each, t.Indexed)}):
            if model.dimensions.shapes[matrix := model.dimensions.array(row)].is_matrix:
                entry = t.Indexed(row, t.Name("i"))
                steps.append(step("statement", say("#1 is row $i$ of #2, written as a column.", entry, t.Name(matrix))))
        return steps + data_steps(statement)


def _in_space(name: str, shape: Shape) -> Phrase:
    template = "#1 ∈ ℝ^{#2×#3}" if shape.is_matrix else "#1 ∈ ℝ^{#2}"
    return maths(template, t.Name(name), *map(size_tree, shape.sizes))
