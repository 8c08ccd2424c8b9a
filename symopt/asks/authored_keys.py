"""Keys that an author writes out, for `symopt.check` and for the ask `answer`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from symopt.asks.terms import CALCULUS, INFEASIBLE
from symopt.evidence import InputError, Unsettled
from symopt.grading.answers import Misshapen
from symopt.grading.keys import Key
from symopt.grading.kinds.base import known_kinds
from symopt.grading.kinds.written import Written
from symopt.grading.marking import Mark, mark
from symopt.grading.reading import values, words
from symopt.notation import tree as t
from symopt.notation.letting import Let, put_in, with_let
from symopt.notation.names import Vocabulary, canonical, split_run
from symopt.notation.prose import plain
from symopt.notation.statement import read_as_author
from symopt.notation.tree import Node
from symopt.reals import domains
from symopt.reals.compare.equality import Where

NO_TREE = t.Group((), "{}")


def authored_key(
    text: str,
    kind: str | None = None,
    variables: Sequence[str] | None = None,
    domain: Iterable[str | Node] = (),
    digits: int | None = None,
    given: Mapping[str, Node] | None = None,
    parameters: Iterable[str] = (),
    let: Let = (),
    worked_out: Callable[[Node], Node] = lambda tree: tree,
) -> Key:
    kinds = known_kinds()
    if kind is not None and kind not in kinds:
        raise InputError(f"kind {kind!r} is not known: use one of {', '.join(sorted(kinds))}")
    declared, letters = tuple(map(canonical, variables or ())), frozenset(parameters)
    several = kind is not None and kinds[kind].lists_points
    known = Vocabulary(letters.union(declared, given or ()), 4, author=True, several=several)
    trees = (each if isinstance(each, Node) else read_as_author(each, known) for each in domain)
    where = Where(tuple(domains.spelt_out(condition) for tree in trees for condition in domains.stated(tree)))
    written = Written(text, NO_TREE, kind, CALCULUS, declared, letters, known.declared, where)
    if none := _for_none(written):
        return none
    try:
        if kind == "word" or (kind is None and is_word(text, with_let(known, let).declared)):
            return kinds["word"].key_for(written)
        tree = t.substitute(put_in(read_as_author(text, with_let(known, let)), let), given or {})
        written = replace(written, tree=worked_out(tree))
        key = kinds[kind or _kind_of(written.tree)].key_for(written)
    except (Misshapen, Unsettled) as error:
        reason = error.reason if isinstance(error, Unsettled) else error.fault.witness
        raise InputError(f"key: {plain(reason)}; check the key and its kind") from None
    except InputError as error:
        raise error.within("key") from None
    return replace(key, question=replace(key.question, let=let), digits=digits or key.digits)


def _for_none(written: Written) -> Key | None:
    """Of a key that says that there is no such thing."""
    is_infeasible = words.outcome_in(written.text, CALCULUS) == INFEASIBLE
    if not is_infeasible and not (len(written.text) > 2 and words.says_none(written.text, CALCULUS)):
        return None
    question = known_kinds()[written.stated_kind or "set"].question_for(written)
    key = Key(question, question.kind.nothing, written.where)
    if is_infeasible:
        return replace(key, also=(INFEASIBLE,))
    return replace(key, doubtful=((INFEASIBLE, "the key says that there is none, but not why"),))


def _kind_of(node: Node) -> str:
    """For a key that comes without its kind."""
    is_labelled = not isinstance(node, t.Relation) or isinstance(node.members[0], t.Label)
    value = values.last_member(node) if is_labelled else node
    match value:
        case t.Group(_, "{}") | t.Joined(_, "," | "or" | "and"):
            return "set"
        case t.Group(ends, brackets) if brackets in ("(]", "[)") or any(t.INFINITY in t.walk(end) for end in ends):
            return "interval"
        case t.Joined() | t.Word():
            return "interval"
        case t.Relation():
            return "equation" if values.is_chain(value) else "interval"
    if len(values.sign_choices(value)) > 1:
        return "set"
    if (grid := values.grid(value)) is None:
        return "expression"
    return "vector" if 1 in (grid.columns, len(grid.rows)) else "matrix"


def is_word(text: str, names: frozenset[str]) -> bool:
    """`no` and `diverges` are words. `xy`, `theta`, `sin x` and a run of the question's own letters are formulas."""
    runs = text.strip().removesuffix(".").split()
    if not runs or not all(run.isascii() and run.isalpha() for run in runs) or len(text.strip()) == 1:
        return False
    if all(split_run(run, names, 0) and (len(run) > 1 or run in names) for run in runs):
        return text.strip() in ("min", "max")
    pieces = (split_run(run, names, len(run)) or () for run in runs if re.fullmatch(r"[A-Z]?[a-z]{3,}", run))
    is_spelt_out = any(len(each) >= 4 and re.search("[aeiou]", "".join(each)) for each in pieces)
    return is_spelt_out or words.topic_of(text, CALCULUS) is not None


def check(
    answer: str,
    key: str,
    kind: str | None = None,
    variables: Sequence[str] | None = None,
    domain: str | Iterable[str] | None = None,
    digits: int | None = None,
) -> Mark:
    """Marks one answer against a key. A bad key raises `InputError`; a bad answer never raises."""
    conditions = [domain] if isinstance(domain, str) else domain or ()
    names = variables.replace(",", " ").split() if isinstance(variables, str) else variables
    return mark("" if answer is None else str(answer), authored_key(str(key), kind, names, conditions, digits))
