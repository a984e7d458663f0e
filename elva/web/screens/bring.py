"""Bring recordings: files, folders, zips and tables, and the answers that need a name."""

import io
import re
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import flask

from elva import archives
from elva.asr import audio
from elva.errors import InputError
from elva.records import Recording, Status
from elva.reports.class_summary import natural
from elva.store import removing
from elva.store.roster import Child
from elva.store.rows import Row
from elva.web import forms, uploads
from elva.web.bringing.assigning import Place, answered_twice, assign, discard, is_unmatched, rivals
from elva.web.bringing.filing import Filer
from elva.web.bringing.reading import read_upload
from elva.web.scoring_queue import SESSION
from elva.web.selection import selection
from elva.web.wording import count
from elva.web.workspace import INCOMING, workspace

blueprint = flask.Blueprint("bring", __name__, url_prefix="/bring")

MAX_FILES = 5_000
MAX_BYTES = archives.MAX_MEMBER_BYTES
_LISTED = 40


@blueprint.get("")
def page() -> str:
    chosen = selection()
    rows = workspace().book.rows(round_id=chosen.round.id) if chosen.round else []
    unmatched = [row for row in rows if is_unmatched(row)]
    cuts = [row for row in rows if _is_cut(row)]
    firsts = {row.original.audio_digest: row for row in reversed(cuts)}
    sizes = Counter(row.original.audio_digest for row in cuts)
    return flask.render_template(
        "bring/index.html",
        chosen=chosen,
        children=children_of(chosen.classroom),
        unmatched=unmatched[:_LISTED],
        unmatched_count=len(unmatched),
        twice=answered_twice(rows),
        long=[(firsts[sound], size) for sound, size in sizes.items()],
        uncut=[row for row in rows if row.machine.task == SESSION],
        failed=[row for row in rows if _failed_unheard(row) and not is_unmatched(row)],
        limits={"files": MAX_FILES, "bytes": MAX_BYTES},
    )


@blueprint.post("/upload/<batch>")
def upload(batch: str) -> dict[str, str]:
    """One file of a batch, as the whole body. `name` is its path in what she chose."""
    flask.request.max_content_length = MAX_BYTES
    stream, path = flask.request.stream, uploads.inside(_staged(batch), flask.request.args["name"])
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as copy:
            shutil.copyfileobj(stream, copy)
    except FileExistsError as error:
        raise InputError(f"Two files are called {path.name}. Bring their folders.") from error
    except OSError as error:
        raise InputError(f"Cannot save {path.name}: {error.strerror}.") from error
    return {}


@blueprint.post("/upload/<batch>/file")
def file(batch: str) -> dict[str, Any]:
    """File the batch. If it names strangers, it first asks who they are: send `who` to say."""
    space, folder, who = workspace(), _staged(batch), forms.body().get("who")
    if not folder.is_dir():
        raise InputError("Those files are no longer here. Choose them again.")
    given = space.book.rounds.get(forms.number("round_id"))
    brought = read_upload(folder, space.book.rounds.items(given.id, spare=True))
    filer = Filer(space.book, given, brought, forms.flag("sessions"))
    if not isinstance(who, dict) and (strangers := filer.strangers()):
        return {"strangers": sorted(strangers.items(), key=lambda pair: natural(pair[0]))}
    added = filer.file({name: str(x) for name, x in who.items()} if isinstance(who, dict) else {})
    cancel(batch)
    unit = "recording" if filer.sessions else "answer"
    return saved(f"Added {count(added, unit)}.") | {"notes": brought.notes}


@blueprint.post("/upload/<batch>/cancel")
def cancel(batch: str) -> dict[str, str]:
    archives.close_all()
    shutil.rmtree(_staged(batch).parent, ignore_errors=True)
    return {}


@blueprint.post("/assign")
def match() -> dict[str, str] | tuple[dict[str, str], int]:
    space = workspace()
    row = space.book.row(forms.text("id"))
    place = sent_place(row)
    if (there := rivals(space.book, row, place)) and not forms.flag("replace"):
        said = f": “{there[0].machine.text}”" if there[0].machine.text else "."
        return {"error": f"There is already an answer for {place}{said}"}, 409
    assign(space, row, place, there)
    return saved(f"Filed as {place}.")


@blueprint.post("/keep")
def keep() -> dict[str, str]:
    """Of a child's several answers to one item, make this the one that counts."""
    book = workspace().book
    with book.transaction():
        row = book.row(forms.text("id"))
        place = Place(book.roster.child(row.child_id or 0), row.machine.word, row.machine.task)
        for other in rivals(book, row, place):
            removing.set_aside(book.db, other.id)
    return saved(f"Kept for {place}.")


@blueprint.post("/delete")
def delete() -> dict[str, str]:
    book = workspace().book
    row = book.row(forms.text("id"))
    if not is_unmatched(row):
        raise InputError("That answer has been matched meanwhile. Reload the page.")
    discard(book, row)
    return saved("Deleted.")


@blueprint.post("/retry")
def retry() -> dict[str, str]:
    book = workspace().book
    rows = [row for row in book.rows(round_id=forms.number("round_id")) if _failed_unheard(row)]
    again = book.answers.add_scores({row.id: row.machine.unjudged() for row in rows})
    return saved(f"Listening again to {count(again, 'recording')}.")


@blueprint.get("/sound/<answer_id>")
def sound(answer_id: str) -> flask.Response:
    """The answer's recording, or with `start` and `end` that part of its file."""
    recording, asked = recording_of(workspace().book.row(answer_id)), flask.request.args
    if asked.keys() & {"start", "end"}:
        start, end = (forms.seconds(name, asked) for name in ("start", "end"))
        recording = replace(recording, start=start, end=end)
    return flask.send_file(io.BytesIO(audio.as_wav(recording)), "audio/wav")


def recording_of(row: Row) -> Recording:
    """The recording of `row`, which must have one."""
    if not isinstance(row.original.audio, Recording):
        raise InputError("That answer was typed, and has no recording.")
    return row.original.audio


def children_of(classroom: str | None) -> list[Child]:
    """Everyone in `classroom` whose answer a recording may be."""
    children = workspace().book.roster.children(classroom, archived=True)
    return sorted(children, key=lambda child: (child.archived, natural(child.name)))


def sent_place(row: Row) -> Place:
    """Where the request puts `row`."""
    labels = forms.number("child_id"), forms.text("word"), forms.text("task")
    return Place.checked(workspace().book, row, *labels)


def saved(said: str) -> dict[str, str]:
    """Score what now waits, and give the reply that has `said`."""
    workspace().scoring.wake()
    return {"said": f"{said} {workspace().publisher.soon()}".strip()}


def _staged(batch: str) -> Path:
    if not re.fullmatch(r"[0-9a-f-]{36}", batch):
        flask.abort(404)
    # A folder's name may be read as a child's or a round's, and this one is read as neither.
    return workspace().folder.path.resolve() / INCOMING / batch / "recordings"


def _is_cut(row: Row) -> bool:
    return isinstance(row.original.audio, Recording) and row.original.audio.start is not None


def _failed_unheard(row: Row) -> bool:
    unheard = row.machine.audio is not None and row.machine.transcript is None
    return unheard and row.status == Status.ERROR
