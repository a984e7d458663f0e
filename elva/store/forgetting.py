"""Removing a child from the gradebook, from what it has replaced, and from its format-1 backup."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from elva.errors import StorageError
from elva.records import Recording, Response
from elva.storage import read_versioned, write_atomic, write_json
from elva.store import format_1
from elva.store.answers import RECORDINGS
from elva.store.database import AMONG, Database, listed
from elva.store.identity import new_key
from elva.store.opening import BACKUP
from elva.store.reading import select_rows
from elva.store.roster import Child
from elva.store.samples import Samples


@dataclass(frozen=True)
class Traces:
    """All that a gradebook has of one child."""

    child: Child
    names: frozenset[str]  # present, former, and as her files spell it
    answers: frozenset[str]  # each `Row.id`
    shown: int
    decisions: int
    files: frozenset[str]
    digests: frozenset[str]
    recordings: frozenset[Path]
    heirs: tuple[str, ...]  # the ids that a later run gave to answers that were once hers


def traces_of(db: Database, child: Child) -> Traces:
    """What `db` has of `child`, in results that were replaced too."""
    with db.reading():
        hers = db.all(
            """SELECT id, shown, read_as, reassigned FROM answers WHERE child_id = ?1
            OR (NOT shown AND id IN (SELECT answer_id FROM kept WHERE child_id = ?1))""",
            child.id,
        )
        numbers = listed(answer["id"] for answer in hers)
        rows = select_rows(db, f"a.id {AMONG}", numbers)
        former = db.all("SELECT name FROM aliases WHERE child_id = ?", child.id)
        decisions = db.value(f"SELECT count(*) FROM decisions WHERE answer_id {AMONG}", numbers)
        heirs = db.all(
            """SELECT DISTINCT c.name FROM kept k JOIN answers a ON a.id = k.answer_id
            JOIN children c ON c.id = a.child_id
            WHERE k.child_id = ?1 AND c.id != ?1 AND +a.shown""",
            child.id,
        )
    spelt = {json.loads(answer["read_as"])[2] for answer in hers if not answer["reassigned"]}
    answers = [row.original for row in rows]
    return Traces(
        child,
        frozenset({child.name, *spelt, *(name for (name,) in former)} - {""}),
        frozenset(row.id for row in rows),
        sum(answer["shown"] for answer in hers),
        decisions,
        frozenset(r.file for r in answers if r.file),
        frozenset(r.audio_digest for r in answers if r.audio_digest),
        frozenset(Path(r.audio.path) for r in answers if isinstance(r.audio, Recording)),
        tuple(sorted(name for (name,) in heirs)),
    )


def erase(db: Database, traces: Traces) -> list[Path]:
    """Delete those `traces` from `db`. Returns her recordings in the folder, for deleting too."""
    child = traces.child.id
    with db.writing():
        db.run(f"DELETE FROM answers WHERE key {AMONG}", listed(traces.answers))
        Samples(db).forget(traces.answers)
        db.run("DELETE FROM kept WHERE child_id = ?", child)
        db.run("DELETE FROM children WHERE id = ?", child)
        db.run("DELETE FROM versions WHERE id NOT IN (SELECT version_id FROM kept)")
        db.run(
            """DELETE FROM sources WHERE id NOT IN (
                SELECT source_id FROM answers WHERE source_id
                UNION SELECT source_id FROM kept WHERE source_id
            )"""
        )
        others = {
            Path(db.codec.absolute(json.loads(audio)["path"]))
            for (audio,) in db.all(
                "SELECT DISTINCT json_extract(response, '$.audio') AS a FROM scores WHERE a NOTNULL"
            )
        }
        _drop_sources(db, _with_folders(traces.recordings) - _with_folders(others))
    own = db.codec.folder / RECORDINGS
    return [
        path
        for path in sorted(traces.recordings - others)
        if path.parent.parent == own and re.fullmatch(r"[0-9a-f]{64}", path.stem) and path.exists()
    ]


def scrub_backup(folder: Path, traces: Traces) -> list[Path]:
    """Take those `traces` out of the format-1 backup in `folder`. Returns the files changed."""
    run, log = folder / BACKUP / format_1.RUN, folder / BACKUP / format_1.DECISIONS
    changed = []
    if run.is_file():
        content = read_versioned(run, 1)
        try:
            stored = _by_key(content["responses"])
        except (KeyError, TypeError, AttributeError) as error:
            raise StorageError(f"{run} is damaged. Delete it, and run this again.") from error
        if not traces.answers.isdisjoint(stored):
            content["responses"] = [v for key, v in stored.items() if key not in traces.answers]
            rescored = content.get("rescored", {}).items()
            content["rescored"] = {key: v for key, v in rescored if key not in traces.answers}
            write_json(run, content)
            changed.append(run)
    if log.is_file():
        lines = log.read_bytes().splitlines()
        kept = [line for line in lines if not _is_hers(line, traces)]
        if len(kept) < len(lines):
            write_atomic(log, b"".join(line + b"\n" for line in kept))
            changed.append(log)
    return changed


def _by_key(responses: list[dict[str, object]]) -> dict[str, dict[str, object]]:
    names = ("student", "wave", "word", "task", "file", "audio_digest", "transcript")
    stored: dict[str, dict[str, object]] = {}
    for fields in responses:
        known = Response(**{name: fields[name] for name in names if name in fields})  # type: ignore[arg-type]
        stored[new_key(known, stored.__contains__)] = fields
    return stored


def _is_hers(line: bytes, traces: Traces) -> bool:
    try:
        return json.loads(line)["answer_id"] in traces.answers
    except (ValueError, KeyError, TypeError):  # torn by a crash
        return any(json.dumps(mark).encode() in line for mark in (*traces.names, *traces.answers))


def _with_folders(paths: Collection[Path]) -> set[Path]:
    return {place for path in paths for place in (path, *path.parents)}


def _drop_sources(db: Database, hers: set[Path]) -> None:
    """A run's inputs may be named after the child: `elva score 017/ 018/`."""
    for number, stored in db.all("SELECT id, paths FROM sources"):
        paths = db.codec.decode_paths(stored)
        if hers.isdisjoint(paths):
            continue
        rest = db.codec.encode_paths(path for path in paths if path not in hers)
        if twin := db.value("SELECT id FROM sources WHERE paths = ?", rest):
            for table in ("answers", "kept"):
                db.run(f"UPDATE {table} SET source_id = ? WHERE source_id = ?", twin, number)
            db.run("DELETE FROM sources WHERE id = ?", number)
        else:
            db.run("UPDATE sources SET paths = ? WHERE id = ?", rest, number)
