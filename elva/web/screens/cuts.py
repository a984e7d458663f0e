"""A long recording's cuts: moving, splitting, adding and reassigning them."""

from dataclasses import replace
from typing import Any

import flask

from elva.asr import audio
from elva.errors import InputError
from elva.records import Floats, Recording, Response
from elva.store import removing
from elva.store.rows import Row
from elva.web import forms
from elva.web.bringing import waveform
from elva.web.bringing.assigning import Place, assign, cut_from, discard
from elva.web.scoring_queue import SESSION
from elva.web.screens.bring import children_of, recording_of, saved, sent_place
from elva.web.workspace import workspace

blueprint = flask.Blueprint("cuts", __name__, url_prefix="/bring/cuts")

_AROUND = 5.0  # seconds shown on each side of a cut


@blueprint.get("/<answer_id>")
def page(answer_id: str) -> str:
    """All the cuts of the recording of `answer_id`, with that one open."""
    book = workspace().book
    row = book.row(answer_id)
    samples, length = _sound(row)
    start, end = _span(row, length)
    window = max(start - _AROUND, 0), min(end + _AROUND, length)
    return flask.render_template(
        "bring/cuts.html",
        row=row,
        given=book.rounds.get(row.round_id),
        children=children_of(row.classroom),
        cuts=sorted(((*_span(r, length), r) for r in _fellows(row)), key=lambda cut: cut[:2]),
        length=length,
        span=(start, end),
        window=window,
        whole=waveform.outline(samples, 0, length),
        near=waveform.outline(samples, *window),
        pause=waveform.quietest(samples, start, end),
    )


@blueprint.post("/save")
def save() -> dict[str, str]:
    """New labels keep the transcript and any correction. New times are heard afresh."""
    row = _sent_row()
    place, length, span = sent_place(row), _sound(row)[1], _sent_span()
    if span == _span(row, length):
        assign(workspace(), row, place, [])
        return _show(row.id, "Saved.")
    cut = _placed(cut_from(row, *span, length), place)
    return _show(_recut(row, place.child.id, [cut])[0], "Saved. elva will listen to it again.")


@blueprint.post("/split")
def split() -> dict[str, str]:
    row = _sent_row()
    length, at = _sound(row)[1], forms.seconds("at")
    start, end = _span(row, length)
    if not start < at < end:
        raise InputError(f"Split it somewhere between {start:.1f} and {end:.1f} seconds.")
    second = replace(cut_from(row, at, end, length), word="", task="")
    ids = _recut(row, row.child_id, [cut_from(row, start, at, length), second])
    return _show(ids[1], "Split in two. Now choose the word of the second part.")


@blueprint.post("/add")
def add() -> dict[str, str]:
    row = _sent_row()
    place = sent_place(row)
    cut = _placed(cut_from(row, *_sent_span(), _sound(row)[1]), place)
    (added,) = removing.add_cuts(workspace().book.db, row.round_id, place.child.id, [cut])
    return _show(added, "Added. elva will listen to it.")


@blueprint.post("/remove")
def remove() -> dict[str, str]:
    row = _sent_row()
    others = [other.id for other in _fellows(row) if other.id != row.id]
    discard(workspace().book, row)
    return _show(others[0], "Removed.") if others else saved("Removed.") | {"go": "/bring"}


@blueprint.post("/child")
def give_all() -> dict[str, str]:
    """Give every cut of the recording to one child."""
    space, row = workspace(), _sent_row()
    child = space.book.roster.child(forms.number("child_id"))
    if child.classroom != row.classroom:
        raise InputError(f"{child.name} is not in this class.")
    for cut in _fellows(row):
        assign(space, cut, Place(child, cut.machine.word, cut.machine.task), [])
    return _show(row.id, f"Every answer in this recording now belongs to {child.name}.")


@blueprint.post("/find")
def find() -> dict[str, str]:
    """Take a recording that was brought as one answer for a whole session."""
    row = _sent_row()
    if len(_fellows(row)) > 1:
        raise InputError("That recording has been cut already.")
    whole = cut_from(row, 0, (length := _sound(row)[1]), length)
    whole = replace(whole, audio=Recording(recording_of(row).path), word="", task=SESSION)
    _recut(row, row.child_id, [whole])
    return saved("elva will listen for the questions in it.") | {"go": "/bring"}


def _sent_row() -> Row:
    return workspace().book.row(forms.text("id"))


def _sent_span() -> tuple[float, float]:
    return forms.seconds("start"), forms.seconds("end")


def _sound(row: Row) -> tuple[Floats, float]:
    samples = audio.load(Recording(recording_of(row).path)).samples
    return samples, round(len(samples) / audio.RATE, 2)


def _span(row: Row, length: float) -> tuple[float, float]:
    recording = recording_of(row)
    return round(recording.start or 0, 2), round(min(recording.end or length, length), 2)


def _fellows(row: Row) -> list[Row]:
    """The answers of the round of `row` that come from its recording."""
    rows, path = workspace().book.rows(round_id=row.round_id), recording_of(row).path
    return [
        r for r in rows if isinstance(r.original.audio, Recording) and r.original.audio.path == path
    ]


def _placed(cut: Response, place: Place) -> Response:
    return replace(cut, student=place.child.name, word=place.word, task=place.task)


def _recut(row: Row, child_id: int | None, cuts: list[Response]) -> list[str]:
    book = workspace().book
    with book.transaction():
        removing.set_aside(book.db, row.id)
        return removing.add_cuts(book.db, row.round_id, child_id, cuts)


def _show(answer_id: str, said: str) -> dict[str, Any]:
    return saved(said) | {"go": flask.url_for(".page", answer_id=answer_id)}
