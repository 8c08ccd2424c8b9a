"""What a command has done, as lines for the terminal."""

from collections.abc import Iterator
from pathlib import Path

from symopt.course.files import uploads
from symopt.course.marks import decisions, totals
from symopt.course.marks.classes import Outcome
from symopt.course.marks.record import Entry, Record
from symopt.course.papers.validation import Report
from symopt.course.sheets.variants import shown_variant
from symopt.grading.inputs import Input
from symopt.grading.marking import Verdict
from symopt.render.terminal import columns, passages

MOST_LINES = 20
MOST_NAMES = 6
MOST_FINDINGS = 8  # for one part


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def _some(lines: list[str], title: str) -> str:
    shown = [" ".join(line.split()) for line in lines[:MOST_LINES]]
    if lines[MOST_LINES:]:
        shown.append(f"and {len(lines) - MOST_LINES} more")
    return "\n  ".join([title, *shown])


def _names(students: list[str]) -> str:
    first = ", ".join(students[:MOST_NAMES])
    return f"{first} and {len(students) - MOST_NAMES} more" if students[MOST_NAMES:] else first


def of_validation(report: Report) -> Iterator[str]:
    for part in dict.fromkeys(finding.part for finding in report.findings):
        own = [finding for finding in report.findings if finding.part == part]
        for each in own[:MOST_FINDINGS]:
            place = f"{part} with {shown_variant(each.variant)}" if each.variant else part
            yield f"line {each.line}, {place}: {each.problem}" if each.line else f"{place}: {each.problem}"
        if own[MOST_FINDINGS:]:
            yield f"{part}: and {len(own) - MOST_FINDINGS} more; --json lists them all"
    yield from (f"Check exercise {remark}." for remark in report.remarks)
    if report.in_wording:
        yield "Some text cannot be typeset, and pages would show it as it was typed."
    keys, given = report.keys, report.given
    papers = ", but some papers have questions that are not among them" if report.on_papers else ""
    if report.faults:
        has_variants = any(each.variant for each in report.faults)
        cure = " Rule variants out with `require`, or change the exercise." if has_variants else ""
        yield f"{len(report.faults)} of {keys} keys need attention.{cure}"
    elif given < keys:
        share = f"{keys - given} of" if given else "All"
        verdict = ", for the exercises as they were read" if report.remarks else " and sensible"
        yield f"{share} {keys} keys are proved{verdict}{papers}."
    if given:
        is_only_verdict = given == keys and not report.faults
        yield f"{given} of {keys} keys are your own: given, not proved{papers if is_only_verdict else ''}."


def _part_row(summary: totals.Summary) -> list[str]:
    return [
        summary.part.id,
        "" if summary.mean is None else f"{summary.mean:.2f}",
        *(str(summary.verdicts[verdict] or "") for verdict in Verdict),
        next((", ".join(mistake.codes) for mistake in summary.mistakes if mistake.codes), ""),
    ]


def _student_row(standing: totals.Standing) -> list[str]:
    total = "" if standing.total is None else f"{standing.total:g}"
    return [" ".join(standing.student.id.split()), total, standing.status, standing.attendance.note]


def of_marks(record: Record, out: Path | None) -> Iterator[str]:
    entries = decisions.settled(record)
    header = ["part", "mean", *Verdict, "commonest mistake"]
    yield from (*columns([header, *map(_part_row, totals.summaries(record, entries))]), "")
    if not out or len(record.students) <= MOST_LINES:
        header = ["student", f"total of {record.out_of:g}", "status", "note"]
        yield from (*columns([header, *map(_student_row, totals.standings(record, entries))]), "")
    marked = f"Marked {counted(len(record.students), 'student')}"
    absent = sum(not each.attempted for each in record.students)
    yield f"{marked}, of whom {absent} made no attempt." if absent else f"{marked}."
    if groups := decisions.pile(entries):
        how = f"symopt review {out}" if out else "add --out DIR, then run symopt review DIR"
        count = sum(map(len, groups.values()))
        yield f"Answers that need a person: {count}, in {counted(len(groups), 'group')}. To settle them: {how}"
    if out:
        yield f"Wrote report.html, marks.csv, {', '.join(uploads())} and feedback/ to {out}"


def of_changes(done: Outcome) -> Iterator[str]:
    if done.kept:
        yield f"Kept the answers of {_names(done.kept)} from earlier files. To drop them, add --replace."
    if done.unlisted:
        yield f"Not on the roster: {_names(done.unlisted)}. If it has another id for them, add --same 'GIVEN=ID'."
    if done.record.changed:
        yield _some(done.record.changed, "Changed since the run before:")
    elif done.is_regrade:
        yield "Nothing changed since the run before."
    if done.overtaken:
        yield _some(done.overtaken, "These marks stand as a person decided them:")
    if unused := decisions.unused(done.record):
        yield f"{len(unused)} earlier decisions fit no answer now. They are kept, and the report lists them."


def of_group(record: Record, group: str, entries: list[Entry]) -> Iterator[str]:
    first, texts = entries[0], dict.fromkeys(entry.answer for entry in entries)
    wording = record.wordings[first.part][first.variant]
    yield f"\n{group}  {first.part}, from {_names([entry.student for entry in entries])}"
    yield f"  {wording.statement}\n  {wording.question}"
    part = decisions.part_called(record, first.part)
    if part.input is Input.ESSAY:
        yield "\n    ".join(["  Answer:", *first.answer.splitlines()])
        rubric = list(passages(wording.printed.rubric, "    ")) if wording.printed else []
        yield "\n".join([f"  Out of {part.marks:g}{', by this rubric:' if rubric else '.'}", *rubric])
    else:
        yield _some([text[:300] for text in texts], "  Answer:").replace("\n", "\n  ")
    yield f"  {first.explanation}" if first.verdict is Verdict.REVIEW else f"  {first.feedback} {first.explanation}"


def group_json(record: Record, group: str, entries: list[Entry]) -> dict[str, object]:
    printed = record.wordings[entries[0].part][entries[0].variant].printed
    rubric = {"rubric": "\n".join(passages(printed.rubric))} if printed and printed.rubric else {}
    return {"group": group, "marks": list(map(vars, entries)), **rubric}


def of_decision(record: Record, group: str = "") -> Iterator[str]:
    yield _some(record.changed, "Recorded.")
    if students := decisions.overridden(record, group):
        yield f"Your overrides stand for {_names(students)}. To change one, run symopt override again."
