"""Functions as they are typed in the REPL: in terms of earlier ones, and with conditions after them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

from symopt.api.function import Function
from symopt.evidence import InputError, Undecided
from symopt.notation import tree as t
from symopt.notation.names import Definition
from symopt.notation.statement import Statement, read_as_author, read_statement
from symopt.notation.tree import Node

Names = Mapping[str, object]  # Python's, among which are the defined functions


def is_maths(line: str, names: Names) -> bool:
    """Whether Python would get it wrong: it would round the 1/3 of c(1/3), and take 2^3 for 1."""
    words = set(re.findall(r"[A-Za-z_]\w*", line))
    functions = {word for word in words if isinstance(names.get(word), Function)}
    calls = any(re.search(rf"\b{name}'*\(", line) for name in functions)
    if not (calls or "^" in line) or re.search("[=<>#]", line) or (words - functions) & names.keys():
        return False
    try:
        formula = read_statement(line, definitions=_definitions(_known(line, names))).formula
    except InputError:
        return calls and "'(" in line
    return not isinstance(formula, t.Joined | t.Group)


def new_function(text: str, names: Names) -> Function:
    """It keeps the domains and assumptions of the functions that it is built from."""
    known = _known(text, names)
    function = Function(text, definitions=_definitions(known))
    # A second reading, with a marker for each body, shows which functions it uses and at what arguments.
    marked = tuple(
        Definition(name, each.variables, t.Call("max", (t.Word(name), *map(t.Name, each.variables))))
        for name, each in known.items()
    )
    domain, assumed = list[Node](), list[Node]()
    for node in t.walk(read_statement(text, definitions=marked).formula):
        match node:
            case t.Call("max", (t.Word(name), *arguments)) if name in known:
                given = dict(zip(known[name].variables, arguments, strict=True))
                domain += [t.substitute(each, given) for each in known[name].domain]
                assumed += known[name].assumptions
    return _with_conditions(function, domain, assumed)


def restricted(function: Function, on: str | None, assuming: str | None) -> Function:
    domain, assumed = ([read_as_author(text, function.subject.words)] if text else [] for text in (on, assuming))
    if domain and not t.names(domain[0]) and isinstance(domain[0], t.Group | t.Joined):  # on [0, 2]
        domain = [t.Relation((t.Name(x), domain[0]), ("in",)) for x in function.statement.variables]
    return _with_conditions(function, domain, assumed)


def _known(text: str, names: Names) -> dict[str, Statement]:
    """The defined functions, and those of their derivatives that the text uses."""
    own = {name: each for name, each in names.items() if isinstance(each, Function) and name.isalnum()}
    found = {name: each.statement for name, each in own.items()}
    for name, each in own.items():
        for primes in re.findall(f"{name}('+)", text):
            if isinstance(slope := each.derivative(len(primes)), Undecided):
                raise InputError(f"{name}{primes}: {slope!r}")
            found[name + primes] = replace(each.statement, formula=slope.tree)
    return found


def _definitions(known: Mapping[str, Statement]) -> tuple[Definition, ...]:
    return tuple(Definition(name, each.variables, each.formula) for name, each in known.items())


def _with_conditions(function: Function, domain: list[Node], assumed: list[Node]) -> Function:
    if not domain and not assumed:
        return function
    old = function.statement
    domain, assumed = [*dict.fromkeys((*old.domain, *domain))], [*dict.fromkeys((*old.assumptions, *assumed))]
    found = Function.of(replace(old, domain=tuple(domain), assumptions=tuple(assumed)))
    found.problem.check()
    return found
