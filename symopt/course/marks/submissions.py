"""All the answers that a marks folder was given, so that a late file adds to them and takes nobody's away."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from symopt.course.files import attempts
from symopt.course.files.base import Counted, Export, Script
from symopt.course.marks.matching import Matching, by_part, matched_parts, parts_of
from symopt.course.students import Student, are_two_people

UNNAMED = ""  # version 1 did not keep the file's name, so any file may be the same one


@dataclass(frozen=True)
class Source:
    name: str  # of the file
    matching: Matching

    def slots(self) -> dict[str, list[str]]:
        """By column, a name for each answer that it holds. They say nothing of the sheet, which may change."""
        return {
            column: [f"{place}.{n}" for n in range(len(parts_of(value)) or 1)]
            for place, (column, value) in enumerate(sorted(self.matching.items()))
        }

    def parts(self) -> dict[str, str]:
        """By slot."""
        pairs = (zip(own, parts_of(self.matching[column]), strict=False) for column, own in self.slots().items())
        return {slot: part for each in pairs for slot, part in each}

    def scripts(self, export: Export) -> list[Script]:
        return by_part(export, {column: ",".join(own) for column, own in self.slots().items()})


@dataclass(frozen=True)
class Row:
    source: int
    script: Script  # its cells are by slot


@dataclass(frozen=True)
class Submissions:
    sources: list[Source] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)  # the newest last

    def confirmed(self, name: str, columns: list[str]) -> Matching | None:
        """The matching of this file, or else of the latest with the same columns."""
        alike = [source for source in reversed(self.sources) if source.matching.keys() == set(columns)]
        return max(alike, key=lambda source: source.name == name).matching if alike else None

    def answered(self) -> set[str]:
        return {part for source in self.sources for part in matched_parts(source.matching)}

    def renamed(self, parts: Mapping[str, str]) -> Submissions:
        def ids(value: str) -> str:
            return ",".join(parts.get(part, part) for part in parts_of(value))

        sources = [
            Source(source.name, {column: ids(value) for column, value in source.matching.items()})
            for source in self.sources
        ]
        return replace(self, sources=sources)

    def identified(self, name: str, same: Mapping[str, Student], mistaken: Collection[str]) -> Submissions:
        """Rows of this file that were taken for the `mistaken` students' are dropped, as it is being read again."""
        rows = [
            Row(row.source, replace(row.script, student=same.get(row.script.student.id, row.script.student)))
            for row in self.rows
            if not (row.script.student.id in mistaken and self.sources[row.source].name in (name, UNNAMED))
        ]
        return replace(self, rows=rows)

    def holds(self, export: Export) -> bool:
        """Whether it brings no new answer."""
        known = {(row.script.student.id, cell.text) for row in self.rows for cell in row.script.cells.values()}
        given = ((script.student.id, cell.text) for script in export.scripts for cell in script.cells.values())
        return all(answer in known for answer in given if answer[1])

    def namesakes(self, export: Export) -> list[tuple[Student, Student]]:
        """Where the file has other answers, from somebody else, under an id that has answers already."""
        newest = {row.script.student.id: row.script for row in self.rows if row.script.attempted}
        known = {(row.script.student.id, _texts(row.script)) for row in self.rows}
        return [
            (old.student, new.student)
            for new in export.scripts
            if new.attempted and (old := newest.get(new.student.id)) and (new.student.id, _texts(new)) not in known
            if are_two_people(old.student, new.student)
        ]

    def merged(self, source: Source, export: Export) -> Submissions:
        """A row that is as it was keeps its place, so that marking an old file again does not undo a newer one."""
        layouts = [(each.name, each.slots()) for each in self.sources]
        layout, scripts = (source.name, source.slots()), source.scripts(export)
        place = layouts.index(layout) if layout in layouts else len(layouts)
        incoming = {alias: script for script in scripts for alias in script.student.aliases}
        rows, unchanged = [], set()
        for row in self.rows:
            new = next((incoming[alias] for alias in row.script.student.aliases if alias in incoming), None)
            is_same_file = self.sources[row.source].name in (source.name, UNNAMED)
            if new is None or not is_same_file or _progress(new) < _progress(row.script):
                rows.append(row)
            elif row.source == place and (_progress(new), new.cells) == (_progress(row.script), row.script.cells):
                rows.append(Row(place, new))
                unchanged.add(new.student.id)
        rows += [Row(place, script) for script in scripts if script.student.id not in unchanged]
        return Submissions([*self.sources[:place], source, *self.sources[place + 1 :]], rows)

    def _by_student(self, roster: list[Student]) -> dict[Student, list[Row]]:
        """One file may name a student by id and another by address, which only the roster connects."""
        everyone = sorted((row.script.student for row in self.rows), key=lambda student: len(student.aliases))
        best_known = {alias: student for student in everyone for alias in student.aliases}
        for listed in roster:
            if len(own := {best_known[alias] for alias in listed.aliases if alias in best_known}) > 1:
                best_known |= {alias: listed for student in own for alias in student.aliases}
        found: dict[Student, list[Row]] = defaultdict(list)
        for row in self.rows:
            found[best_known[row.script.student.id]].append(row)
        return found

    def _counted(self, rows: list[Row], attempt: Counted) -> list[Row]:
        """Those that got furthest. Among downloads of one quiz, the times say which attempt counts."""
        furthest = max(_progress(row.script) for row in rows)
        rows = [row for row in rows if _progress(row.script) == furthest]

        def is_beaten(row: Row) -> bool:
            columns = self.sources[row.source].matching.keys()
            rivals = [each.script for each in rows if self.sources[each.source].matching.keys() == columns]
            return len(rivals) > 1 and row.script not in attempts.contenders(rivals, attempt)

        return [row for row in rows if not is_beaten(row)]

    def scripts(self, roster: list[Student], attempt: Counted) -> list[Script]:
        """One for each student, with its cells by part: the newest answers among the rows that count."""
        found, parts = [], [source.parts() for source in self.sources]
        for student, rows in self._by_student(roster).items():
            counted = self._counted(rows, attempt)
            cells = {
                part: cell
                for row in counted
                for slot, cell in row.script.cells.items()
                if (part := parts[row.source].get(slot))
            }
            found.append(replace(counted[-1].script, student=student, cells=cells))
        return found


def _texts(script: Script) -> frozenset[str]:
    return frozenset(cell.text for cell in script.cells.values() if cell.text)


def _progress(script: Script) -> tuple[bool, bool]:
    return script.attempted, script.is_finished
