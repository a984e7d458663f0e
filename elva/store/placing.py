"""Which class and round a run's answers belong to, where its input does not say."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from elva.errors import InputError
from elva.records import Response
from elva.store.database import AMONG, Database, listed
from elva.store.identity import same_name, tidy
from elva.store.matching import Paths, is_gone, overlap
from elva.store.roster import Roster
from elva.store.rounds import Rounds

_CLASS_FOLDER = re.compile(r"(class|clase|room|salon|sala|section|period|group|grupo|grade)", re.I)


@dataclass
class Placer:
    """Places the rounds of one run, and notes whatever it had to work out."""

    db: Database
    roster: Roster
    rounds: Rounds
    sources: Paths
    add: bool
    known_sources: dict[int, Paths]
    notes: list[str] = field(default_factory=list)

    def place(self, answers: Sequence[Response], recognised: Sequence[int]) -> int:
        """The round for `answers`, which share a class and a wave as they were read.

        `recognised` are the numbers of the stored answers that they were found to be.
        """
        stated, wave = tidy(answers[0].classroom), tidy(answers[0].wave)
        if before := self._as_before(answers[0], recognised):
            return before
        classroom = self._spelt(stated, self.roster.classes()) if stated else None
        if classroom is None:
            classroom = self._class_of(answers[0], recognised)
        if classroom is None:
            classroom = self._unstated_class(answers, wave)
        wave = self._spelt(wave, [known.name for known in self.rounds.all(classroom)])
        if self.add and not wave and self._met(answers, classroom, wave)[0]:
            wave = self._new_round_name(answers, classroom)
        return self.rounds.ensure(classroom, wave)

    def set_apart(self, answers: Sequence[Response]) -> None:
        """Before `answers` that are all new replace others, keep the two inputs' children apart.

        Another file with a child 01 who answers the same items may be another class. So the earlier
        one is named after its file, and restoring or forgetting cannot take the two for one.
        """
        stored = self.db.all(
            """SELECT DISTINCT c.name, r.name, word, task, source_id FROM classes k
            JOIN children c ON c.class_id = k.id JOIN answers a ON a.child_id = c.id
            JOIN rounds r ON r.id = a.round_id WHERE k.name = '' AND +source_id IS NOT NULL"""
        )
        ours = {(tidy(r.student), tidy(r.wave), r.word, r.task) for r in answers if not r.classroom}
        clashing = (self.known_sources[found[4]] for found in stored if tuple(found)[:4] in ours)
        paths = next(clashing, ())
        # Two files of one name are told apart by their folders, as they are placed.
        if is_gone(paths) or not {p.name for p in paths}.isdisjoint(p.name for p in self.sources):
            return
        taken = {same_name(name) for (name,) in self.db.all("SELECT name FROM classes")}
        name = _unused(_named(paths[0].name, paths[0])[:100], taken)
        self.roster.rename_class("", name)
        self.notes.append(
            "The earlier results have the same ids and may be other children, so they are kept as "
            f"the class {name!r}."
        )

    def _spelt(self, name: str, known: Sequence[str]) -> str:
        alike = [other for other in known if same_name(other) == same_name(name)]
        return alike[0] if self.add and len(alike) == 1 else name

    def _as_before(self, answer: Response, recognised: Sequence[int]) -> int | None:
        """Where the same input went last time, though that class or round has been renamed."""
        ours = [n for n, paths in self.known_sources.items() if overlap(paths, self.sources)]
        rounds = self.db.all(
            f"""SELECT round_id, json_extract(read_as, '$[1]') AS wave FROM answers
            WHERE (source_id {AMONG} OR id {AMONG}) AND (+shown OR NOT ?) AND NOT reassigned
            AND json_extract(read_as, '$[0]') = ?
            AND NOT EXISTS (SELECT 1 FROM aliases WHERE child_id = answers.child_id
                AND class_id != (SELECT class_id FROM rounds WHERE id = round_id))
            GROUP BY round_id, wave ORDER BY sum(id {AMONG}) DESC, count(*) DESC, round_id""",
            *(listed(ours), listed(recognised), self.add),
            *(tidy(answer.classroom), listed(recognised)),
        )
        spelt = same_name if self.add else tidy  # a run that replaces may be mending the spelling
        found = next((n for n, wave in rounds if spelt(wave) == spelt(answer.wave)), None)
        if (
            found
            and self.add
            and answer.date
            and self.rounds.get(found).date not in ("", answer.date)
        ):
            return found if answer.wave or recognised else None
        return int(found) if found else None

    def _class_of(self, answer: Response, recognised: Sequence[int]) -> str | None:
        """The class that these very answers are in, if they were read without one then too."""
        found = self.db.value(
            f"""SELECT round_id FROM answers WHERE id {AMONG} AND json_extract(read_as, '$[0]') = ''
            GROUP BY round_id ORDER BY count(*) DESC, round_id LIMIT 1""",
            listed(recognised),
        )
        if found and not self.add:
            return self.rounds.get(found).classroom
        return "" if recognised and not self.add else None

    def _unstated_class(self, answers: Sequence[Response], wave: str) -> str:
        homes = self._homes()
        here = self.sources[0] if self.sources else None
        beside = [name for name, paths in homes.items() if here and here.parent in _folders(paths)]
        for name, paths in homes.items() if here and not beside else ():
            theirs, ours = _differing(paths, self.sources)
            by_folder = name == theirs or all(map(_CLASS_FOLDER.match, (theirs, ours)))
            if by_folder and ours in {folder.name for folder in (here, *here.parents)}:  # type: ignore[union-attr]
                return self._apart(name, paths, answers)
        if not self.add:
            paths = homes.get("", ())
            twin = here and here.name in {path.name for path in paths} and not is_gone(paths)
            if twin and not beside and self._met(answers, "", wave)[0]:
                return self._apart("", paths, answers)
            named = [name for name in beside if here and name == here.parent.name]
            return named[0] if named else ""
        classroom = self._likeliest(answers, beside)
        met, clashing, children = self._met(answers, classroom, wave)
        if clashing and 2 * clashing >= children and not (answers[0].date and not wave):
            if wave and self.sources and homes.get(classroom):
                return self._apart(classroom, homes[classroom], answers)
            raise InputError(
                "The gradebook already has answers to these words under the same ids. Say whether "
                "this is another round, with --wave NAME, or another class, with --class NAME. "
                "Nothing was changed."
            )
        if classroom or self._known(answers, classroom):
            into = f"the class {classroom!r}" if classroom else "the class that is already here"
            self.notes.append(f"No class was named, so these answers were added to {into}.")
        return classroom

    def _likeliest(self, answers: Sequence[Response], beside: list[str]) -> str:
        classes = self.roster.classes()
        if len(classes) < 2:
            return classes[0] if classes else ""
        fitting = [name for name in classes if self._known(answers, name)]
        by_folder = [name for name in beside if name == self.sources[0].parent.name]
        if len(by_folder) == 1 or len(fitting) == 1:
            return (by_folder or fitting)[0]
        if "" in classes and set(fitting) <= {""}:
            return ""
        raise InputError(
            f"The gradebook has the classes {', '.join(map(repr, classes))}. Say which this is, or "
            "name a new one, with --class. Nothing was changed."
        )

    def _apart(self, other: str, paths: Paths, answers: Sequence[Response]) -> str:
        """Name a class after the part of its path that differs from the `paths` of the `other`."""
        theirs, ours = _differing(paths, self.sources)
        if not ours or ours == other:
            raise InputError("Say which class this is, with --class. Nothing was changed.")
        if not other and theirs and not self.db.value("SELECT 1 FROM classes WHERE name=?", theirs):
            self.roster.rename_class("", theirs)
            other = theirs
        self.notes.append(
            f"No class was named, so this is filed as the class {ours!r}, apart from "
            f"{repr(other) if other else 'the earlier one'}. Use --class to say otherwise."
        )
        return ours

    def _new_round_name(self, answers: Sequence[Response], classroom: str) -> str:
        stem = answers[0].date or (tidy(self.sources[0].stem) if self.sources else "round")
        name = _unused(stem, {same_name(known.name) for known in self.rounds.all(classroom)})
        self.notes.append(f"No wave was named, so this is filed as the round {name!r}.")
        return name

    def _homes(self) -> dict[str, Paths]:
        """For each class, the inputs of the answers that it shows."""
        homes: dict[str, Paths] = {}
        for name, source in self.db.all(
            """SELECT DISTINCT k.name, a.source_id FROM answers a JOIN rounds r ON r.id = a.round_id
            JOIN classes k ON k.id = r.class_id WHERE +a.shown AND a.source_id IS NOT NULL"""
        ):
            homes[name] = (*homes.get(name, ()), *self.known_sources[source])
        return homes

    def _known(self, answers: Sequence[Response], classroom: str) -> bool:
        names = {same_name(child.name) for child in self.roster.children(classroom, archived=True)}
        return any(same_name(answer.student) in names for answer in answers)

    def _met(self, answers: Sequence[Response], classroom: str, wave: str) -> tuple[int, int, int]:
        """Of a stored round's children: those in `answers`, those with the same items, and all."""
        stored = {
            (same_name(name), word, task)
            for known in self.rounds.all(classroom)
            if same_name(known.name) == same_name(wave)
            for name, word, task in self.db.all(
                """SELECT name, word, task FROM answers a JOIN children c ON c.id = a.child_id
                WHERE round_id = ? AND +shown""",
                known.id,
            )
        }
        incoming = {(same_name(r.student), r.word, r.task) for r in answers}
        children = {name for name, *_ in stored}
        met = children & {name for name, *_ in incoming}
        return len(met), len({name for name, *_ in stored & incoming}), len(children)


def _unused(stem: str, taken: set[str]) -> str:
    name, number = stem, 1
    while same_name(name) in taken:
        number += 1
        name = f"{stem} {number}"
    return name


def _folders(paths: Paths) -> set[Path]:
    return {path.parent for path in paths}


def _differing(theirs: Paths, ours: Paths) -> tuple[str, str]:
    """The first part in which two inputs' paths differ, from each, without a file's ending."""
    for first, second in zip(theirs[0].parts, ours[0].parts, strict=False) if theirs else ():
        if first != second:
            return _named(first, theirs[0]), _named(second, ours[0])
    return "", ""


def _named(part: str, path: Path) -> str:
    return tidy(path.stem if part == path.name and not path.is_dir() else part)
