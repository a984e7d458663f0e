"""The steps that put one run's answers in the tables."""

import json
import sqlite3
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from elva.doubts import CHANGED, About, Doubt
from elva.records import Response
from elva.store.answers import append_score, insert_answer, next_position, read_as, set_score
from elva.store.codec import encode
from elva.store.database import AMONG, Database, listed, now
from elva.store.identity import content_of
from elva.store.matching import Entry, Labels, Paths, grouped, is_gone, match, overlap
from elva.store.naming import Namer, Slot
from elva.store.placing import Placer
from elva.store.reading import decision_of, select_rows
from elva.store.roster import Roster
from elva.store.rounds import Rounds
from elva.store.rows import Decision, Row
from elva.store.versions import drop_if_unchanged, keep
from elva.words.items import ItemBank

Place = tuple[int, int | None, str, str]  # a round, a child, a word and a task

_STORED = """
    SELECT a.*, s.status, json_extract(s.response, '$.audio_digest') AS digest,
        json_extract(s.response, '$.date') AS date,
        json_extract(s.response, '$.audio.start') AS start,
        json_extract(s.response, '$.audio.end') AS end
    FROM answers a CROSS JOIN scores s ON s.id = a.score_id
"""
LOST = "lost"  # the status of an answer that is known only by a format-1 decision on it


@dataclass(frozen=True)
class Run:
    """What the machine made of one input."""

    responses: list[Response]
    items: ItemBank
    model: str | None = None
    about: dict[str, str] = field(default_factory=dict)
    sources: Paths = ()  # the files and folders that it was given, as absolute paths
    options: dict[str, Any] = field(default_factory=dict)  # its pipeline's, apart from the model


class Filing:
    """One run on its way in. Use it inside a transaction."""

    def __init__(self, db: Database, roster: Roster, rounds: Rounds, run: Run, add: bool) -> None:
        self._db, self._roster, self._rounds, self._run, self._add = db, roster, rounds, run, add
        self._sources = {n: db.codec.decode_paths(p) for n, p in db.all("SELECT * FROM sources")}
        self._ours = {n for n, paths in self._sources.items() if overlap(paths, run.sources)}
        self._stored = self._recognise()
        self._relabelled: list[int] = []
        self.filed: list[int] = []
        self.hidden: list[int] = []
        self.notes: list[str] = []

    def corrected(self) -> list[tuple[int, str]]:
        """The places in the run of the answers that a person has corrected, and their texts."""
        edits = self._corrections()
        return [
            (index, edits[answer["id"]].transcript or "")
            for index, answer in self._stored.items()
            if answer["id"] in edits
        ]

    def recognised(self) -> list[int]:
        """The numbers of the stored answers that are in the run."""
        return [answer["id"] for answer in self._stored.values()]

    def file(self, rescored: dict[tuple[int, str], Response]) -> int | None:
        """Store the run, with its `rescored` corrections. Returns the version that it replaced."""
        db, run = self._db, self._run
        places = self._places()
        rivals = self._rivals(places)
        matched = set(self.recognised())
        self.hidden = [a["id"] for a in rivals if a["shown"] and a["id"] not in matched]
        again = [answer["id"] for answer in self._stored.values() if answer["shown"]]
        version = keep(db, self.hidden + again if self._add else None)
        self._set_rounds(places)
        position = next_position(db)
        db.run(f"UPDATE answers SET shown = 0 WHERE id {AMONG}", listed(self.hidden))
        origin, edits = self._origin(), self._corrections()
        for index, (response, place) in enumerate(zip(run.responses, places, strict=True)):
            if answer := self._stored.get(index):
                number = answer["id"]
                stays = self._add and answer["shown"]
                self._update(answer, response, place, None if stays else position + index, origin)
                edit = edits.get(number)
                fresh = edit and rescored.get((index, edit.transcript or ""))
                if edit and fresh and _takes_score(answer, response, place):
                    append_score(db, number, fresh, edit.id)
            else:
                number = insert_answer(db, response, *place[:2], position + index, origin=origin)
            self.filed.append(number)
        self._flag(places)
        return None if drop_if_unchanged(db, version) else version

    def followed(self) -> int:
        """How many decisions are on answers that this run gave to another child or round."""
        count = f"SELECT count(*) FROM standing WHERE answer_id {AMONG}"
        return int(self._db.value(count, listed(self._relabelled)))

    def left_behind(self) -> list[tuple[Row, Decision]]:
        """The decisions that applied before this run, and do not now."""
        was = {answer["id"]: (answer["word"], answer["task"]) for answer in self._stored.values()}
        found = [
            decision
            for decision in self._db.all(
                f"""SELECT d.*, key, shown, (d.word, d.task) = (a.word, a.task) AS same_item
                FROM standing d JOIN answers a ON a.id = d.answer_id WHERE a.id {AMONG}
                ORDER BY d.id""",
                listed([*self.hidden, *was]),
            )
            if not decision["shown"]
            or (
                not decision["same_item"]
                and decision_of(decision).verdict
                and was[decision["answer_id"]] == (decision["word"], decision["task"])
            )
        ]
        numbers = listed({decision["answer_id"] for decision in found})
        rows = {row.id: row for row in select_rows(self._db, f"a.id {AMONG}", numbers)}
        return [(rows[decision["key"]], decision_of(decision)) for decision in found]

    def _recognise(self) -> dict[int, sqlite3.Row]:
        """For each place in the run, the stored answer that is the same one."""
        new = [Entry.of(index, response) for index, response in enumerate(self._run.responses)]
        folders = {path.parent for path in self._run.sources}
        related = self._ours | {
            number
            for number, paths in self._sources.items()
            if is_gone(paths) or (not self._add and folders & {path.parent for path in paths})
        }
        found = self._db.all(
            f"""{_STORED} WHERE (source_id {AMONG} OR source_id IS NULL OR content {AMONG})
            AND (NOT ? OR NOT +shown OR json_extract(read_as, '$[0]') {AMONG})""",
            *(listed(related), listed(entry.content for entry in new if entry.recorded)),
            *(self._add, listed({entry.labels.classroom for entry in new})),
        )
        # A file that is filled in anew on another day is another round, even without a wave.
        days = {r.date for r in self._run.responses if self._add and not r.wave and r.date}
        stored = {
            a["id"]: a
            for a in found
            if a["run_id"] and not (days and a["date"] not in {None, *days})
        }
        old = [
            Entry(
                *(number, Labels(*json.loads(a["read_as"])), a["content"], bool(a["digest"])),
                *((a["start"], a["end"]), a["status"] not in ("DK", "NR")),
                *(self._sources.get(a["source_id"], ()), bool(a["shown"])),
                a["key"].partition("-")[0] if a["status"] == LOST else "",
            )
            for number, a in sorted(stored.items())
        ]
        found_again = match(new, old, self._run.sources, self._add)
        return {index: stored[entry.number] for index, entry in sorted(found_again.items())}

    def _places(self) -> list[Place]:
        db, responses = self._db, self._run.responses
        placer = Placer(db, self._roster, self._rounds, self._run.sources, self._add, self._sources)
        if not (self._add or self._stored or self._ours):
            placer.set_apart(responses)
        groups = grouped(
            range(len(responses)), lambda n: (responses[n].classroom, responses[n].wave)
        )
        round_of: dict[int, int] = {}
        slots: dict[str, dict[str, set[Slot]]] = defaultdict(lambda: defaultdict(set))
        for indexes in groups.values():
            known = [self._stored[index]["id"] for index in indexes if index in self._stored]
            round_of |= dict.fromkeys(indexes, placer.place([responses[n] for n in indexes], known))
        class_of = {number: self._rounds.get(number).classroom for number in set(round_of.values())}
        for index, r in enumerate(responses):
            if r.student:
                slots[class_of[round_of[index]]][r.student].add((round_of[index], r.word, r.task))
        namer = Namer(db, self._roster, self._add)
        familiar = self._add or bool(self._stored or self._ours)
        children = {
            room: namer.children(room, ids, familiar or bool(room)) for room, ids in slots.items()
        }
        self.notes += placer.notes + namer.notes
        places = []
        for index, r in enumerate(responses):
            round_id, room = round_of[index], class_of[round_of[index]]
            child = children[room][r.student] if r.student else None
            if child and child.classroom != room:
                round_id = self._rounds.counterpart(round_id, child.classroom)
            place = round_id, child.id if child else None, r.word, r.task
            places.append(self._as_reassigned(index, place))
        return places

    def _as_reassigned(self, index: int, place: Place) -> Place:
        """A person's reassignment holds for as long as the input's own labels do not change."""
        answer = self._stored.get(index)
        if not answer or not answer["reassigned"]:
            return place
        before, labels = (
            json.loads(answer["read_as"]),
            json.loads(read_as(self._run.responses[index])),
        )
        round_id = answer["round_id"] if before[:2] == labels[:2] else place[0]
        same_child = (before[0], before[2]) == (labels[0], labels[2])
        child_id = answer["child_id"] if same_child else place[1]
        if child_id:
            round_id = self._rounds.counterpart(round_id, self._roster.child(child_id).classroom)
        word, task = (answer["word"], answer["task"]) if before[3:] == labels[3:] else place[2:]
        return round_id, child_id, word, task

    def _rivals(self, places: list[Place]) -> list[sqlite3.Row]:
        """The answers that this run takes the place of. It also finds those that it repeats."""
        if not self._add:
            return self._db.all("SELECT id, shown FROM answers WHERE shown = 1")
        rounds = listed({place[0] for place in places})
        found = self._db.all(f"{_STORED} WHERE a.round_id {AMONG} AND +a.shown", rounds)
        matched = set(self.recognised())
        there = grouped((a for a in found if a["id"] not in matched), _place_of)
        rivals = []
        for index, (response, place) in enumerate(zip(self._run.responses, places, strict=True)):
            others = there.get(place, [])
            same = [a for a in others if a["content"] == content_of(response)]
            if same and index not in self._stored:
                self._stored[index] = same[0]
            # A nameless or unmatched answer shares its place with others that it has no tie to.
            if all(place):
                rivals += [a for a in others if a["source_id"] in self._ours]
            if same and self._stored[index] is same[0]:
                others.remove(same[0])
        return list({answer["id"]: answer for answer in rivals}.values())

    def _set_rounds(self, places: list[Place]) -> None:
        items = self._run.items
        by_round = grouped(zip(places, self._run.responses, strict=True), lambda pair: pair[0][0])
        for pairs in by_round.values():
            round_id = pairs[0][0][0]
            before = self._rounds.items(round_id)
            known = self._rounds.items(round_id, spare=True) | items
            asked = {p[2]: known[p[2]] for p, _ in pairs if p[2] in known}
            asked = before | asked if self._add else asked
            self._rounds.set_items(
                round_id, asked, {w: i for w, i in items.items() if w not in asked}
            )
            if date := min((r.date for _, r in pairs if r.date), default=""):
                self._db.run(
                    "UPDATE rounds SET date = ?1 WHERE id = ?2 AND (?3 OR date = '' OR date > ?1)",
                    *(date, round_id, not self._add or bool(self._ours)),
                )
            self._db.run(
                f"DELETE FROM absences WHERE round_id = ? AND child_id {AMONG}",
                *(round_id, listed({p[1] for p, r in pairs if p[1] and r.score is not None})),
            )
            if not self._add or not self._db.value(
                "SELECT 1 FROM answers WHERE round_id = ? AND +shown LIMIT 1", round_id
            ):
                self._db.run(
                    """UPDATE rounds SET position = (SELECT max(position) + 1 FROM rounds)
                    WHERE id = ? AND NOT planned""",
                    round_id,
                )

    def _origin(self) -> tuple[int, int]:
        db, run = self._db, self._run
        paths = db.codec.encode_paths(run.sources)
        db.run("INSERT OR IGNORE INTO sources (paths) VALUES (?)", paths)
        number = db.run(
            "INSERT INTO runs (time, model, about, options) VALUES (?, ?, ?, ?)",
            *(now(), db.codec.relative(run.model or ""), encode(run.about), encode(run.options)),
        )
        return number, db.value("SELECT id FROM sources WHERE paths = ?", paths)

    def _corrections(self) -> dict[int, Decision]:
        found = self._db.all(
            f"SELECT * FROM standing WHERE answer_id {AMONG} ORDER BY id",
            listed(self.recognised()),
        )
        return {d["answer_id"]: decision_of(d) for d in found if decision_of(d).kind == "edit"}

    def _update(
        self,
        answer: sqlite3.Row,
        response: Response,
        place: Place,
        position: int | None,
        origin: tuple[int, int],
    ) -> None:
        db, number = self._db, answer["id"]
        if answer["status"] == LOST:
            db.run(
                "UPDATE decisions SET word = ?, task = ? WHERE answer_id = ?", *place[2:], number
            )
        elif place[:2] != _place_of(answer)[:2]:
            self._relabelled.append(number)
        db.run(
            """UPDATE answers SET shown = 1, position = coalesce(?, position), round_id = ?,
            child_id = ?, word = ?, task = ?, read_as = ?, run_id = ?, source_id = ?
            WHERE id = ?""",
            *(position, *place, read_as(response), *origin, number),
        )
        last = db.value("SELECT response FROM scores WHERE id = ?", answer["score_id"])
        if _takes_score(answer, response, place) and last != db.codec.encode_response(response):
            # Once a person has decided, a new score may have learnt from that very decision.
            judged = db.value("SELECT 1 FROM standing WHERE answer_id = ?", number)
            same = answer["status"] == "scored" and place[2:] == _place_of(answer)[2:]
            set_score(db, number, response, first=not (judged and same))

    def _flag(self, places: list[Place]) -> None:
        """Doubts that only the gradebook can see: a changed answer, and two to one item."""
        found = self._db.all(
            f"""SELECT a.*, EXISTS (SELECT 1 FROM standing WHERE answer_id = a.id) AS judged
            FROM answers a WHERE a.round_id {AMONG}""",
            listed({place[0] for place in places}),
        )
        there = grouped(found, _place_of)
        lost = {a["key"].partition("-")[0] for a in self._lost()}
        keys = {answer["id"]: answer["key"] for answer in found}
        for number, place in zip(self.filed, places, strict=True):
            others = [a for a in there[place] if a["id"] != number] if all(place) else []
            ours = [a for a in others if a["source_id"] in self._ours or not a["source_id"]]
            changed = any(a["judged"] and not a["shown"] for a in ours)
            changed = changed or keys[number].partition("-")[0] in lost
            duplicate = any(a["shown"] for a in others)
            self._db.run(
                """UPDATE answers SET doubts = ?,
                duplicate = CASE WHEN ?2 OR duplicate = 0 THEN ?2 END WHERE id = ?""",
                *(encode([CHANGED] if changed else []), duplicate, number),
            )

    def _lost(self) -> list[sqlite3.Row]:
        return self._db.all(
            f"{_STORED} WHERE a.source_id IS NULL AND NOT a.shown AND s.status = ?", LOST
        )


def _takes_score(answer: sqlite3.Row, response: Response, place: Place) -> bool:
    """Not if it was made under labels that a person has since put right."""
    mislabelled = any(isinstance(r, Doubt) and r.about == About.LABELS for r in response.reasons)
    return place[2:] == (response.word, response.task) and not (
        answer["reassigned"] and mislabelled
    )


def _place_of(answer: sqlite3.Row) -> Place:
    return answer["round_id"], answer["child_id"], answer["word"], answer["task"]
