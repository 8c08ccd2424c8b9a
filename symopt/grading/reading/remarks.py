"""What people put beside an answer: a preamble, a remark in words, a rounding, or a remainder term."""

from __future__ import annotations

import re
from functools import cache

from symopt.evidence import Phrase, say
from symopt.grading import numbers
from symopt.grading.answers import Places, Remainder, Value
from symopt.grading.questions import Question
from symopt.grading.reading import values, words
from symopt.grading.terms import Terms
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.compare.equality import agrees

_OPENING = re.compile(
    r"\s*(?:(?:so|thus|hence|therefore)\b,? *)?(?:(?:(?:the|my|final) )*(?:answer|ans|solution|result)s?(?: is| are)?"
    r"(?: ?[:=] ?| )|[a-h\d]\) |\((?P<letter>[a-h]|i+)\) |(?:(?-i:[AQ])\d*|Out\[\d+\]|tangent|lambda [a-z][\w, ]*) ?:\s"
    r"|@\([\w, ]+\)|(?:i|we) (?:get|got|find|found|have) |it(?: is|'s) (?=[-\d(]))?",
    re.IGNORECASE,
)
_EDGES = {"endpoint", "endpoints", "end", "boundary", "edge"}
_LINKS = {"a", "an", "at", "the", "of", "on", "by", "using", "and"}
_HARMLESS = {
    *_EDGES, "left", "right", "domain", "interval", "only", "exact", "exactly", "simplified", "factored", "expanded",
    "point", "points", "solution", "solutions", "root", "roots", "double", "twice",
}  # fmt: skip
_WORDS = re.compile(
    r"\((?:\\text\{)?(?P<inside>[A-Za-z][A-Za-z ,-]{2,60})\}?\)"
    r"|(?<=\S),? (?P<after>(?:by|using|the|an?|only|exactly)\b[a-z ]{0,60})\.?$"
)
_DIGITS = r"\d+ ?(?:d\.?p|s\.?f|decimal places?|sig(?:nificant|\.)? fig(?:ure)?s?)\.?"
_PRECISION = re.compile(rf"(?i)\(?\b(?:to|rounded to) {_DIGITS}\)?| \({_DIGITS}\)")
_REASON = re.compile(r"(?is),? \b(?:since|because|as)\b(.*)")
# After a reason, a clause that is not about a derivative may go on with the answer.
_FURTHER_CLAUSE = re.compile(
    r"(?:[,;](?![^()]*\))|[\n⇒]|=>|\b(?:and|or|so)\b)(?!\s*(?:$|and\b|[a-z](?:['′’″]|_?[xy]{2})))"
)


def _blanked(text: str, start: int, end: int) -> str:
    """Blanks keep the positions in messages right."""
    return text[:start] + " " * (end - start) + text[end:]


def without_opening(text: str, question: Question) -> str:
    found = _OPENING.match(text)
    if not found or not text[found.end() :].strip() or found["letter"] in question.names:
        return text
    return _blanked(text, 0, found.end())


@cache
def _preposition(terms: Terms) -> re.Pattern[str]:
    return re.compile(
        rf"(?i)\s*(?:(?:[a-z] is |it is )?(?:(?:{terms.predicates}) )?(?:only )?"
        r"(?:for|on|when|if|at|in)(?: all| any| every| the intervals?)? (?![+*/^]|- )(?=.*(?:[\d<>]|oo|inf))"
        r"|(?:any|every|all) (?=[a-z] ?[∈i\\])|only (?:at )?)"
    )


@cache
def _naming(terms: Terms) -> re.Pattern[str]:
    return re.compile(
        rf"(?i)\s*(?:(?:the|its|an?|only|unique|last|final|{terms.adjectives}) )*(?P<noun>{terms.nouns})"
        r"(?: of (?:the function|[a-z](?:\([a-z, ]*\))?))?"
        r"(?:(?: is| are| equals| occurs?| lies| ?:| ?=(?![=>])| of(?=.* at ))"
        r"(?: equal to| attained| reached| given by)?|(?= at | [a-z]\([^a-z]))"
        r"(?P<at> at)?(?![a-z])"
    )


def without_preamble(text: str, question: Question) -> tuple[str, Phrase | None]:
    """The rest, and a caveat if the preamble names something that was not asked for."""
    if not (found := _naming(question.terms).match(text)):
        is_product = question.names >= {"a", "t"} and re.match(r"\s*at (?!\w+ ?=)", text)
        preposition = None if is_product else _preposition(question.terms).match(text)
        return _blanked(text, 0, preposition.end()) if preposition else text, None
    noun, rest = found["noun"].lower(), _blanked(text, 0, found.end())
    said = [noun + " at"] if found["at"] else [noun]
    if " at " in rest:  # the minimum value is 7 at x = 3
        said.append(noun + " at")
    fits = not question.called or any(re.fullmatch(question.called, each) for each in said)
    return rest, None if fits else say('it is given as "#1", which is not what was asked for', said[0])


def without_remarks(text: str, question: Question) -> tuple[str, bool]:
    """Drops words that cannot change the meaning, and says whether they call a point an end of the domain."""
    names_an_end, text = False, _PRECISION.sub("", text)
    if (reason := _REASON.search(text)) and text[: reason.start()].strip():
        is_aside = words.is_plain_reason(reason[1], question.terms) and not _FURTHER_CLAUSE.search(reason[1])
        text = text[: reason.start()] if is_aside else text
    for found in _WORDS.finditer(text):
        remark = (found["inside"] or found["after"]).lower()
        said = set(re.findall("[a-z]+", remark)) - _LINKS
        is_harmless = all(word in _HARMLESS or re.fullmatch(question.terms.asides, word) for word in said)
        is_claim = question.kind.lists_points and words.kinds_of_point(remark, question.terms)
        if said and (is_harmless or (not is_claim and re.fullmatch(question.called, remark))):
            names_an_end, text = names_an_end or bool(said & _EDGES), _blanked(text, *found.span())
    return text, names_an_end


def false_end(value: Value | None, question: Question) -> Phrase | None:
    """For an answer that calls one of its points an end of the domain."""
    if question.function is None or not isinstance(value, Places):
        return None
    for point in value.points:
        at = dict(zip(question.variables, point, strict=False))
        links = (each for edge in question.edges for each in t.walk(edge) if isinstance(each, t.Relation))
        sides = (t.children(t.substitute(link, at)) for link in links if link.signs != ("in",))
        if any(agrees(left, right, question.where) for left, right, *_ in sides):
            return None
    return say("it calls a point an end of the domain, and none is")


def without_roundings(node: Node, question: Question) -> tuple[Node, Phrase | None]:
    """In `7/3 = 2.33` or `1/3 ≈ 0.33`, the decimal only illustrates the exact value. A false one is a caveat."""
    caveats = []

    def shortened(each: Node) -> Node:
        if isinstance(each, t.Joined | t.Group):
            return t.map_children(each, shortened)
        if not isinstance(each, t.Relation):
            return each
        members, signs = [each.members[0]], []
        for sign, member in zip(each.signs, each.members[1:], strict=True):
            exact, given = members[-1], member
            if isinstance(member, t.Product) and member.factors[1:] == (t.Word("..."),):  # 2.333...
                member = member.factors[0]
            may_illustrate = sign == "~=" or (sign == "=" and numbers.decimals(member))
            if not (may_illustrate and _is_exact_constant(exact) and not t.names(member)):
                members.append(given)
                signs.append(sign)
            elif not _rounds(member, exact, question, is_loose=sign == "~="):
                caveats.append(say("#1 is no rounding of #2", member, exact))
        return t.Relation(tuple(members), tuple(signs)) if signs else members[0]

    return shortened(node), next(iter(caveats), None)


def without_restatements(node: Node, question: Question) -> Node:
    """`7/3 or 2.33` as `7/3`. The decimal could also be a value of its own."""
    if len(parts := values.items(node)) == 1:
        return node
    ends = list(map(values.last_member, parts))
    exact = t.Group(tuple(e for end in ends if _is_exact_constant(end) for e in _entries(end)), "{}")
    kept = [
        part
        for part, end in zip(parts, ends, strict=True)
        if not (numbers.decimals(end) and _rounds(end, exact, question, is_loose=False))
    ]
    if len(kept) in (0, len(parts)):
        return node
    return t.Joined(tuple(kept), ",") if kept[1:] else kept[0]


def _entries(node: Node) -> list[Node]:
    return [e for each in values.sign_choices(node) for e in (each.items if isinstance(each, t.Group) else [each])]


def _is_exact_constant(node: Node) -> bool:
    is_worked_out = all(isinstance(each, (*t.ARITHMETIC, t.PlusMinus, t.Group)) for each in t.walk(node))
    return is_worked_out and not t.names(node) and not numbers.decimals(node)


def _rounds(later: Node, exact: Node, question: Question, is_loose: bool) -> bool:
    def is_near(given: Node, true: Node) -> bool:
        whole = t.rational(given)
        if is_loose and whole is not None and whole.denominator == 1 and not numbers.decimals(given):
            given = t.decimal(f"{whole}.")
        return numbers.restates(given, true, question.where)

    trues = _entries(exact)
    return all(any(is_near(given, true) for true in trues) for given in _entries(later))


def without_remainder(node: Node, question: Question) -> tuple[Node, Remainder | None]:
    """`1 + x + O(x^2)`."""
    if not isinstance(node, t.Sum):
        return node, None
    match node.terms[-1]:
        case t.Product((t.Name("O" | "o" as letter), *size)) if letter not in question.names:
            return t.total(list(node.terms[:-1])), Remainder(t.product(size), letter == "o")
    return node, None
