"""Worked iterations of gradient descent and Newton's method: the update rule, and each step with its numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.derivatives import differentiation, smoothness
from symopt.calculus.results import Formula, or_undecided
from symopt.descent.digits import Truncated
from symopt.descent.exact import TIME, Computed, Method, Row
from symopt.evidence import Chain, Phrase, Step, Table, Unsettled, equation, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.names import unused
from symopt.notation.printer import SHOWN_DIGITS, to_text
from symopt.notation.tree import Node
from symopt.reals.exact.decimals import terminating
from symopt.reals.exact.implicit_numbers import Approximated, unnamed
from symopt.reals.problem import Point, Problem
from symopt.reals.systems.solutions import determinant

MOST_WORKED = 4  # iterations that are written out; of more, the later ones go in a table
MOST_ROWS = 10
LARGEST_INVERTED = 3  # rows of a Hessian whose inverse is written out
LONGEST_EXACT = 8  # characters of a number that one still calculates with
LONGEST_FILLED = 40  # nodes of a formula that is shown with the numbers put in
Style = Callable[[Expr], Node]


@dataclass(frozen=True, kw_only=True)
class Iterates(Formula):
    method: Method = field(repr=False)
    path: tuple[Point, ...]

    @property
    def answer(self) -> Phrase:
        last = self.path[-1]
        if any(map(_has_only_digits, last)):
            return maths("#1 ≈ #2", self.label, _point(last, _rounded))
        if (ending := _point(last, _in_decimals)) == self.tree:
            return super().answer
        if ending == _point(last, decimal):
            return maths("#1 = #2 = #3", self.label, self.tree, ending)
        return maths("#1 = #2 ≈ #3", self.label, self.tree, _point(last, _rounded))


def iterate_name(problem: Problem, index: object) -> Phrase:
    """w_t, or w^(t) where the coordinates have the subscripts."""
    stems = {x.name.partition("_")[0] for x in problem.variables}
    if len(problem.variables) == 1 and problem.variables[0].name in stems:
        return maths(f"#1_{{{index}}}", problem.variables[0])
    stem = stems.pop() if len(stems) == 1 else unused("w v z", stems | {x.name for x in problem.parameters})
    return maths(f"#1^{{({index})}}", t.Name(stem))


def counter(problem: Problem) -> str:
    """The letter that counts the iterations."""
    return unused("t k n", problem.letters)


def decimal(value: Expr) -> Node:
    return terminating(value) or _exactly(value)


def _has_only_digits(value: Expr) -> bool:
    return not value.free_symbols and bool(unnamed(value))


def _exactly(value: Expr) -> Node:
    return _in_decimals(value) if _has_only_digits(value) else as_tree(value)


def _in_decimals(value: Expr) -> Node:
    if value.free_symbols or value.is_Integer:
        return as_tree(value)
    return terminating(value) or t.Implicit(Truncated(value))


def _rounded(value: Expr) -> Node:
    shown = _in_decimals(value)
    return t.decimal(Approximated(value).decimal(SHOWN_DIGITS)) if isinstance(shown, t.Implicit) else shown


def _uses_decimals(method: Method) -> bool:
    """Whether the exercise's own numbers are decimals."""
    fractions = [each for each in (*method.start, *(method.step or method.search or ())) if not each.is_Integer]
    return bool(fractions) and all(map(terminating, fractions))


def as_given(method: Method, point: Point) -> Node:
    return _point(point, decimal if _uses_decimals(method) else _exactly)


def _point(values: Iterable[Expr], style: Style) -> Node:
    return as_tree(tuple(map(style, values)))


def _matrix(values: sp.Matrix, style: Style) -> Node:
    return t.Matrix(tuple(map(style, values)), values.cols)


def _is_short(values: Iterable[Expr]) -> bool:
    return all(each.free_symbols or len(to_text(as_tree(each))) <= LONGEST_EXACT for each in values)


def worked_line(*members: object) -> Chain:
    return Chain(tuple(dict.fromkeys(members)), identity=False)


def _slope(problem: Problem, at: object) -> Phrase:
    return maths("#1'(#2)" if len(problem.variables) == 1 else "∇#1(#2)", problem.symbol, at)


def _bend(problem: Problem, at: object) -> Phrase:
    return maths("#1''(#2)" if len(problem.variables) == 1 else "∇^{2}#1(#2)", problem.symbol, at)


def _has_schedule(method: Method) -> bool:
    return any(each.has(TIME) for each in method.step or ())


def _update(method: Method) -> Step:
    problem, n = method.problem, counter(method.problem)
    now, is_one = iterate_name(problem, n), len(problem.variables) == 1
    slope, bend = _slope(problem, now), _bend(problem, now)
    if method.is_newton:
        text = "Newton's method seeks a point where the slope is zero. Its update is"
        move = maths(r"\frac{#1}{#2}" if is_one else "[#2]^{-1}#1", slope, bend)
    else:
        size = maths(f"η_{{{n}}}" if method.search or _has_schedule(method) else "η")
        text = "Gradient descent steps against the slope. Its update is"
        move = maths(r"#1\,#2", size, slope)
    rule = equation(iterate_name(problem, f"{n}+1"), maths("#1 - #2", now, move))
    if len(set(method.step or ())) > 1:
        return step("descent.update", "Gradient descent takes this update, with each coordinate's own $η$:", rule)
    return step("descent.update", text, rule)


@dataclass(frozen=True)
class _Iteration:
    method: Method
    count: int  # of the steps before it
    row: Row
    following: Point
    style: Style

    @property
    def problem(self) -> Problem:
        return self.method.problem

    @property
    def is_held_back(self) -> bool:
        return self.row.reached != self.following and not self.problem.contains(self.row.reached)

    def steps(self) -> Iterator[Step]:
        problem, row = self.problem, self.row
        now, after = (iterate_name(problem, n) for n in (self.count, self.count + 1))
        lines = [*self._derivatives(now)]
        if _has_schedule(self.method):
            lines.append(equation(maths(f"η_{{{self.count}}}"), _point(dict.fromkeys(row.sizes), self.style)))
        moves = self._newton(now, after) if self.method.is_newton else [self._descent(after)]
        lead = say("Step #1, from $#2 = #3$:", str(self.count + 1), now, _point(row.point, self.style))
        if row.trials:
            yield step("descent.step", lead, *lines)
            yield self._search(now)
            yield step("descent.take", say("So take $η = #1$:", self.style(row.sizes[0])), *moves)
        else:
            yield step("descent.step", lead, *lines, *moves)
        if self.is_held_back:
            text = "That lies beyond a bound, so move back onto it: $#1 = #2$."
            yield step("descent.project", say(text, after, _point(self.following, self.style)))

    def _filled(self, orders: list[tuple[Symbol, ...]]) -> list[Node] | None:
        """The formulas of these derivatives with the point put in, if that helps a reader."""
        problem, point = self.problem, self.row.point
        formulas = [differentiation.derivative_tree(problem, by) for by in orders]
        has_cases = any(isinstance(node, t.Cases) for each in formulas for node in t.walk(each))
        if has_cases or not smoothness.is_smooth_at(problem, point):
            return None
        numbers = {x.name: self.style(value) for x, value in problem.at(point).items()}
        filled = [
            _with_inner_fractions_bracketed(_without_first_powers(t.substitute(each, numbers))) for each in formulas
        ]
        return filled if all(t.node_count(each) <= LONGEST_FILLED for each in filled) else None

    def _derivatives(self, now: Phrase) -> Iterator[Chain]:
        variables, row = self.problem.variables, self.row
        value, filled = _point(row.gradient, self.style), self._filled([(x,) for x in variables])
        yield worked_line(_slope(self.problem, now), as_tree(tuple(filled)) if filled else value, value)
        if row.hessian is not None and len(variables) > 1:
            yield worked_line(_bend(self.problem, now), _matrix(row.hessian, self.style))
        elif row.hessian is not None:
            value, filled = self.style(row.hessian[0]), self._filled([variables * 2])
            yield worked_line(_bend(self.problem, now), *(filled or ()), value)

    def _results(self) -> list[Node]:
        """Exact if that is short or is the answer, and in decimals if the next step or the answer needs them."""
        reached = self.row.reached
        exact = [_point(reached, self.style)] if _is_short(reached) else []
        is_rational = all(each.is_Rational for each in reached)
        is_plain = exact and is_rational and not self.method.is_newton
        if is_rational and self.count + 1 == self.method.iterations:
            return [as_given(self.method, reached), *(exact if is_plain else [_point(reached, _in_decimals)])]
        return exact if is_plain else [*exact, _point(reached, _in_decimals)]

    def _name(self, after: Phrase) -> list[object]:
        return [] if self.is_held_back else [after]

    def _descent(self, after: Phrase) -> Chain:
        row, style = self.row, self.style

        def moved(start: Node, size: Expr, slope: Node) -> Node:
            return t.Sum((start, t.Negative(t.Product((style(size), slope)))))

        if len(set(row.sizes)) == 1:
            filled = moved(_point(row.point, style), row.sizes[0], _point(row.gradient, style))
        else:
            parts = zip(row.point, row.sizes, row.gradient, strict=True)
            filled = as_tree(tuple(moved(style(c), size, style(slope)) for c, size, slope in parts))
        return worked_line(*self._name(after), filled, *self._results())

    def _newton(self, now: Phrase, after: Phrase) -> list[Chain]:
        row, style, hessian = self.row, self.style, self.row.hessian
        assert hessian is not None
        start = _point(row.point, style)
        if len(row.point) == 1:
            slope, bend = style(row.gradient[0]), style(hessian[0])
            is_stacked = _is_fraction(slope) or _is_fraction(bend)
            move = t.Product((slope, style(1 / hessian[0]))) if is_stacked else t.Quotient(slope, bend)
            return [worked_line(*self._name(after), t.Sum((start, t.Negative(move))), *self._results())]
        gradient, solved = (_matrix(sp.Matrix(each), style) for each in (row.gradient, row.move))
        name = maths("[#1]^{-1}#2", _bend(self.problem, now), _slope(self.problem, now))
        if hessian.rows <= LARGEST_INVERTED:
            scale = t.Quotient(t.ONE, style(determinant(hessian.tolist())))
            inverse: Node = t.Product((scale, _matrix(_adjugate(hessian), style), gradient))
        else:
            inverse = t.Product((t.Power(_matrix(hessian, style), t.number(-1)), gradient))
        moved = t.Sum((start, t.Negative(_point(row.move, style))))
        return [worked_line(name, inverse, solved), worked_line(*self._name(after), moved, *self._results())]

    def _search(self, now: Phrase) -> Step:
        problem, row = self.problem, self.row

        def value_at(point: Point) -> Node:
            value = problem.value(point)
            return self.style(value) if _is_short([value]) else _in_decimals(value)

        def cells(size: Expr, point: Point) -> tuple[object, ...]:
            value = value_at(point) if problem.contains(point) else "outside the domain"
            return self.style(size), _point(point, self.style), value

        if self.following == row.point:
            return step("descent.search", "No step size leads to another point of the domain, so the search ends.")
        text = "Shrink the step until the value falls below $#1(#2) = #3$:"
        table = Table((maths("η"), "new point", "value there"), _abridged([cells(*each) for each in row.trials]))
        return step("descent.search", say(text, problem.symbol, now, value_at(row.point)), table)


def _adjugate(symmetric: sp.Matrix) -> sp.Matrix:
    def cofactor(i: int, j: int) -> Expr:
        return (-1) ** (i + j) * determinant(symmetric.minor_submatrix(i, j).tolist())

    return sp.Matrix(*symmetric.shape, cofactor)


def _without_first_powers(node: Node) -> Node:
    node = t.map_children(node, _without_first_powers)
    return node.base if isinstance(node, t.Power) and node.exponent == t.ONE else node


def _is_fraction(node: Node) -> bool:
    return isinstance(node.of if isinstance(node, t.Negative) else node, t.Quotient)


def _with_inner_fractions_bracketed(node: Node) -> Node:
    node = t.map_children(node, _with_inner_fractions_bracketed)
    if not isinstance(node, t.Quotient):
        return node
    return t.map_children(node, lambda side: t.Group((side,), "()") if _is_fraction(side) else side)


def _are_short_decimals(values: Iterable[Expr]) -> bool:
    shown = (as_tree(each) if each.is_Integer else terminating(each) for each in values)
    return all(each is not None and len(to_text(each)) <= LONGEST_EXACT for each in shown)


def _abridged(rows: list[tuple[object, ...]]) -> tuple[tuple[object, ...], ...]:
    if len(rows) <= MOST_ROWS:
        return tuple(rows)
    return (*rows[: MOST_ROWS - 3], (maths("…"),) * len(rows[0]), *rows[-2:])


def _table(method: Method, rows: list[Row], first: int) -> Step:
    problem, letter = method.problem, counter(method.problem)
    now = iterate_name(problem, letter)
    columns: dict[Phrase, Callable[[Row], Iterable[Expr]]] = {
        now: lambda row: row.point,
        _slope(problem, now): lambda row: row.gradient,
    }
    if method.search or _has_schedule(method):
        columns[maths(f"η_{{{letter}}}")] = lambda row: dict.fromkeys(row.sizes)
    elif method.is_newton and len(problem.variables) == 1:
        columns[_bend(problem, now)] = lambda row: row.hessian or ()

    def cells(n: int) -> tuple[object, ...]:
        entries = ([*column(rows[n])] for column in columns.values())
        return (n, *(_point(each, _in_decimals) if each else "" for each in entries))

    table = Table((maths(letter), *columns), _abridged([cells(n) for n in range(first, len(rows))]))
    return step("descent.table", "The other steps go the same way:", table)


def _iterations(method: Method, rows: list[Row]) -> Iterator[Step]:
    worked = method.iterations if method.iterations <= MOST_WORKED else MOST_WORKED // 2
    style: Style = _in_decimals if _uses_decimals(method) else _exactly
    for count, row in enumerate(rows[:worked]):
        numbers = [*row.point, *row.gradient, *(row.hessian or ())]
        if not _is_short(numbers):
            style = _in_decimals
        # Newton's method divides, and short decimals spare it fractions within fractions.
        divides_decimals = method.is_newton and len(row.point) == 1 and _are_short_decimals(numbers)
        own = decimal if divides_decimals and style is _exactly else style
        yield from _Iteration(method, count, row, rows[count + 1].point, own).steps()
    if worked < method.iterations:
        yield _table(method, rows, worked)


def _derivative_steps(method: Method) -> tuple[Step, ...]:
    return differentiation.partial_steps(method.problem, 2 if method.is_newton else 1)


@or_undecided
def iterate(method: Method) -> Iterates:
    problem, rows = method.problem, method.rows()
    last = rows[-1].point
    if not all(each.has_known_digits for coordinate in last for each in coordinate.atoms(Computed)):
        raise Unsettled("the digits of the last iterate are lost to cancellation: take fewer steps")
    return Iterates(
        problem=problem,
        label=iterate_name(problem, method.iterations),
        expr=last[0] if len(last) == 1 else sp.ImmutableMatrix(last),
        tree=as_given(method, last),
        where=problem.where_parameters,
        steps=(*_derivative_steps(method), _update(method), *_iterations(method, rows)),
        method=method,
        path=tuple(row.point for row in rows),
    )
