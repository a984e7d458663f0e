"""Reading a format-1 results folder, `run.json` and `overrides.jsonl`, into a gradebook."""

import json
import logging
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from elva.doubts import CHANGED
from elva.errors import StorageError
from elva.records import Response
from elva.storage import check_version, read_versioned
from elva.store.answers import append_score, insert_answer
from elva.store.codec import LABELS, encode
from elva.store.database import Database, now
from elva.store.decisions import append_decision
from elva.store.filing import LOST
from elva.store.identity import new_key
from elva.store.roster import Roster
from elva.store.rounds import Rounds
from elva.store.rows import VERDICTS, Decision
from elva.tables import key_of
from elva.words.items import Item

log = logging.getLogger(__name__)

RUN, DECISIONS = "run.json", "overrides.jsonl"


class _Line(msgspec.Struct):
    answer_id: str
    student: str
    reviewer: str
    time: str
    kind: str = "verdict"
    verdict: str = ""
    transcript: str | None = None
    rescored: dict[str, Any] | None = None
    rubric_reason: str = ""
    matched_definition: str = ""
    blind: bool = False


class _Run(msgspec.Struct):
    about: dict[str, str] = {}
    model: str | None = None
    items: list[Item] = []
    responses: list[dict[str, Any]] = []
    rescored: dict[str, dict[str, Any]] = {}


def read_lines(path: Path) -> list[_Line]:
    """The decisions in the file `path`, if there is one. Damaged lines are named and skipped."""
    try:
        content = path.read_bytes() if path.exists() else b""
    except OSError as error:
        raise StorageError(f"Cannot read {path}: {error.strerror}.") from error
    lines = []
    for number, text in enumerate(filter(bytes.strip, content.splitlines()), 1):
        try:
            fields = json.loads(text)
            check_version(path, fields["format"], 1)
            line = msgspec.convert(fields, _Line)
            if line.kind not in ("edit", "undo") and line.verdict not in VERDICTS:
                raise ValueError(line.verdict)
            lines.append(line)
        except (ValueError, KeyError, TypeError, msgspec.ValidationError):
            log.warning("Line %d of %s is damaged, and is skipped.", number, path)
    return lines


def migrate(folder: Path, db: Database) -> None:
    """Fill the empty gradebook `db` from the files in `folder`. No id or score changes."""
    path, lines = folder / RUN, read_lines(folder / DECISIONS)
    try:
        content = read_versioned(path, 1) if path.exists() else {"items": [], "responses": []}
        if not {"items", "responses"} <= content.keys():
            raise ValueError("no answers")
        with db.writing():
            _Migration(db, msgspec.convert(content, _Run)).fill(lines)
    except (ValueError, KeyError, TypeError, msgspec.ValidationError) as error:
        raise StorageError(f"{path} is damaged.") from error


class _Migration:
    def __init__(self, db: Database, run: _Run) -> None:
        self._db, self._run = db, run
        self._rounds = Rounds(db)
        self._roster = Roster(db, self._rounds)
        self._answers: dict[str, tuple[int, Response]] = {}
        self._model = db.codec.relative(run.model or "") or None
        self._origin = db.run(
            "INSERT INTO runs (time, model, about) VALUES (?, ?, ?)",
            *(now(), self._model or "", encode(run.about)),
        )

    def fill(self, lines: list[_Line]) -> None:
        self._db.run("INSERT INTO settings VALUES ('model', ?)", encode(self._model))
        asked = defaultdict(set)
        for fields in self._run.responses:
            response = _with_class(self._response(fields))
            key = new_key(response, self._answers.__contains__)
            asked[self._insert(key, response)].add(response.word)
        for round_id, words in asked.items():
            self._rounds.set_items(
                round_id,
                {item.word: item for item in self._run.items if item.word in words},
                {item.word: item for item in self._run.items if item.word not in words},
            )
        present = set(self._answers)
        stacks = self._decisions(lines)
        changed = {key.partition("-")[0] for key in stacks.keys() - present if stacks[key]}
        for key in present:
            if not stacks[key] and key.partition("-")[0] in changed:
                self._db.run("UPDATE answers SET doubts = ? WHERE key = ?", encode([CHANGED]), key)

    def _response(self, fields: dict[str, Any]) -> Response:
        labels = {name: fields.get(name, "") for name in LABELS}
        return self._db.codec.decode_response(json.dumps(fields), labels)

    def _insert(self, key: str, response: Response) -> int:
        room, position = response.classroom, len(self._answers) + 1
        round_id = self._rounds.ensure(room, response.wave)
        child = self._roster.ensure(room, response.student) if response.student else None
        origin = self._origin, None
        number = insert_answer(
            self._db, response, round_id, child, position, key=key, origin=origin
        )
        self._answers[key] = number, response
        return round_id

    def _decisions(self, lines: list[_Line]) -> dict[str, list[int]]:
        """Log the lines, and return the decisions that stand on each answer."""
        stacks: dict[str, list[int]] = defaultdict(list)
        for line in lines:
            key, stack = line.answer_id, stacks[line.answer_id]
            if key not in self._answers:
                self._keep_lost(line)
            number, response = self._answers[key]
            decision = Decision(
                *(line.reviewer, line.time, line.kind, line.verdict, line.transcript),
                *(line.rubric_reason, line.matched_definition or None, line.blind),
            )
            if line.kind == "undo":
                if stack:
                    append_decision(self._db, number, decision, undoes=stack.pop())
                continue
            stack.append(append_decision(self._db, number, decision))
            if line.kind == "edit" and line.rescored:
                latest = self._run.rescored.get(key, {})
                fields = (
                    latest["fields"] if latest.get("text") == line.transcript else line.rescored
                )
                fields = fields | {"reasons": tuple(fields["reasons"])}
                edited = replace(response, transcript=line.transcript, answer=None, **fields)
                append_score(self._db, number, edited, stack[-1])
        return stacks

    def _keep_lost(self, line: _Line) -> None:
        """A decision whose answer a rerun had replaced. It applies again if that one returns."""
        namesakes = self._roster.named(line.student)
        room = namesakes[0].classroom if len(namesakes) == 1 else ""
        self._insert(line.answer_id, Response(student=line.student, classroom=room, status=LOST))
        content = [*line.answer_id.split("-"), ""][1]
        self._db.run(
            "UPDATE answers SET shown = 0, content = ? WHERE key = ?", content, line.answer_id
        )


def _with_class(response: Response) -> Response:
    """Format 1 carried a `class` column along without reading it."""
    heading = next((name for name in response.extra if key_of(name) == "class"), None)
    if heading is None:
        return response
    extra = dict(response.extra)
    return replace(response, classroom=extra.pop(heading), extra=extra)
