"""Functions and conditions as they are typed in the REPL: in terms of earlier functions, and with more after them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from symopt.api.function import Function
from symopt.api.results import Formula
from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.names import Definition, canonical, natural_key
from symopt.notation.statement import Statement, read_statement
from symopt.notation.tree import Node
from symopt.reals.domains import requirements
from symopt.repl.phrases import RELATION, known_words
from symopt.repl.words import without_words

Names = Mapping[str, object]  # Python's, among which are the defined functions
Options = Mapping[str, str]
USUAL_VARIABLES = "xyzwtuv"
_HEAD = re.compile(r"^\w+\s*\([^()]*\)\s*:?=")


def functions_in(names: Names) -> dict[str, Function]:
    return {name: each for name, each in names.items() if isinstance(each, Function) and name.isalnum()}


def read(text: str, names: Names) -> Statement:
    """It keeps the domains and assumptions of the functions that it is built from."""
    known = _known(text, names)
    declared = re.findall(r"\w+", head[0]) if (head := _HEAD.match(text)) else []
    text = without_words(text, {*known, *declared}, known_words())
    statement = read_statement(text, definitions=_definitions(known))
    return _inheriting(statement, read_statement(text, definitions=_marked(known)).formula, known)


def read_conditions(text: str, names: Names) -> Statement:
    """As the domain of a function that is 0."""
    known = _known(text, names)
    text = without_words(text, known, known_words())
    for name in known:  # before =, it would be read as a mere label
        text = re.sub(rf"(?<![\w']){name}(?:\([^()]*\))?(?=\s*=)", r"(\g<0>)", text)
    statement = read_statement(t.ZERO, domain=[text], definitions=_definitions(known))
    return _inheriting(statement, read_statement(t.ZERO, domain=[text], definitions=_marked(known)).domain[0], known)


def new_function(text: str, names: Names, options: Options) -> Function:
    """Without a head, letters such as a and k are parameters, if any other letter is left to vary."""
    statement = read(text, names)
    if statement.is_equation or not _HEAD.match(text):
        conditions = options.get("where", "")
        trees = [statement.formula, *(read_conditions(conditions, names).domain if RELATION.search(conditions) else ())]
        statement = replace(statement, variables=likely_variables(trees, assumed(options, names), options.get("wrt")))
    return _checked(restricted(statement, names, options))


def likely_variables(trees: Sequence[Node], assumptions: Sequence[Node], wrt: str | None = None) -> tuple[str, ...]:
    letters = sorted({name for tree in trees for name in t.names(tree)}.union(letters_in(wrt or "")), key=natural_key)
    usual = [name for name in letters if name[0] in USUAL_VARIABLES and not name[1:2].isalpha()]
    fixed = {name for tree in assumptions for name in t.names(tree)}
    candidates = [name for name in letters if name in usual or name in letters_in(wrt or "")] if usual else letters
    return tuple([name for name in candidates if name not in fixed] or candidates or ["x"])


def letters_in(text: str) -> list[str]:
    return [canonical(name) for name in text.replace(",", " ").split()]


def assumed(options: Options, names: Names) -> tuple[Node, ...]:
    return read_conditions(options["assuming"], names).domain if "assuming" in options else ()


def restricted(statement: Statement, names: Names, options: Options) -> Statement:
    domain = list(read_conditions(options["where"], names).domain) if "where" in options else []
    if domain and not RELATION.search(options["where"]):  # on [0, 2]
        domain = [t.Relation((t.Name(x), domain[0]), ("in",)) for x in statement.variables]
    return _with_conditions(statement, domain, assumed(options, names))


def restricted_function(function: Function, names: Names, options: Options) -> Function:
    statement = restricted(function.statement, names, options)
    return function if statement == function.statement else _checked(statement)


def _checked(statement: Statement) -> Function:
    function = Function.of(statement)
    if not statement.in_letters:
        function.scalar.underlying.check()
    return function


def _known(text: str, names: Names) -> dict[str, Statement]:
    """The defined functions, and those of their derivatives that the text uses."""
    own = {name: each for name, each in functions_in(names).items() if _is_meant(name, text)}
    found = {name: each.statement for name, each in own.items()}
    for name, each in own.items():
        if each.statement.in_letters and re.search(rf"(?<![A-Za-z]){name}(?![A-Za-z])", _HEAD.sub("", text)):
            raise InputError(f"the arrays of {name} are letters, so it cannot be part of another formula")
        for primes in re.findall(f"{name}('+)", text):
            if not isinstance(slope := each.derivative(len(primes)), Formula):
                raise InputError(f"{name}{primes}: {slope!r}")
            domain = (*each.statement.domain, *slope.where.conditions, *requirements(each.statement.formula))
            found[name + primes] = replace(each.statement, formula=slope.tree, domain=domain)
    return found


def _is_meant(name: str, text: str) -> bool:
    """After `y = x^2`, the y of `x + y = 1` is still a variable."""
    return name not in set(USUAL_VARIABLES) or text == name or bool(re.search(rf"(?<![A-Za-z]){name}['(]", text))


def _definitions(known: Mapping[str, Statement]) -> tuple[Definition, ...]:
    return tuple(Definition(name, each.variables, each.formula) for name, each in known.items())


def _marked(known: Mapping[str, Statement]) -> tuple[Definition, ...]:
    """A reading with a marker for each body shows which functions a text uses, and at what arguments."""
    return tuple(
        Definition(name, each.variables, t.Call("max", (t.Word(name), *map(t.Name, each.variables))))
        for name, each in known.items()
    )


def _inheriting(statement: Statement, marked: Node, known: Mapping[str, Statement]) -> Statement:
    domain, assumptions = list[Node](), list[Node]()
    for node in t.walk(marked):
        match node:
            case t.Call("max", (t.Word(name), *arguments)) if name in known:
                given = dict(zip(known[name].variables, arguments, strict=True))
                domain += [t.substitute(each, given) for each in known[name].domain]
                assumptions += known[name].assumptions
    return _with_conditions(statement, domain, assumptions)


def _with_conditions(old: Statement, domain: Sequence[Node], assumptions: Sequence[Node]) -> Statement:
    return replace(
        old,
        domain=tuple(dict.fromkeys((*old.domain, *domain))),
        assumptions=tuple(dict.fromkeys((*old.assumptions, *assumptions))),
    )
