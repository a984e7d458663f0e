"""Passages: their grades and why, the class's words in them, and a round made from one."""

import datetime
import textwrap
from typing import Any

import flask

from elva.errors import InputError
from elva.files import MAX_FILE_BYTES
from elva.intake.passages import SUFFIXES, read_passages
from elva.records import Passage
from elva.reports.class_passages import NEAR_GRADES, ClassWord, Fit, class_words, fit, suitability
from elva.reports.grades import grades_page
from elva.tables import TABLE_SUFFIXES
from elva.web import forms, uploads
from elva.web.listing import drafts, rounds
from elva.web.selection import selection
from elva.web.shelf import MAX_PASSAGES
from elva.web.wording import class_name, count
from elva.web.workspace import workspace
from elva.words import bank
from elva.words.items import Item

blueprint = flask.Blueprint("passages", __name__, url_prefix="/passages")

GRADES = range(1, 13)
_TITLE_CHARACTERS = 50
_PRINT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"


@blueprint.get("")
def page() -> str:
    return flask.render_template(
        "passages/index.html",
        chosen=selection(),
        fits=_ranked(),
        grade=_class_grade(),
        grades=GRADES,
        near=NEAR_GRADES,
        accepted=",".join((*SUFFIXES, *TABLE_SUFFIXES)),
        limits={"passages": MAX_PASSAGES, "bytes": MAX_FILE_BYTES},
    )


@blueprint.get("/print")
def printable() -> flask.Response:
    classroom, fits = selection().classroom, _ranked().values()
    note = "" if classroom is None else f"For {class_name(classroom)}, the most suitable first."
    shown = grades_page([(found.why, found) for found in fits], [], note if len(fits) > 1 else "")
    return flask.Response(shown, headers={"Content-Security-Policy": _PRINT_POLICY})


@blueprint.post("/add")
def add() -> dict[str, Any]:
    """Grade pasted text, or the passages in a file. `notes` say why any has no grade."""
    if flask.request.is_json:
        text = forms.text("text")
        opening = text.strip().partition("\n")[0]
        title = textwrap.shorten(opening, _TITLE_CHARACTERS, placeholder="…")
        if failed := workspace().shelf.add([Passage(id=title, text=text)]):
            raise InputError(_reason(failed[0]))
        return {"graded": 1, "notes": []}
    with uploads.document() as path:
        passages = read_passages([path])
        failed = workspace().shelf.add(passages)
    named = (_reason(p) if p.id in _reason(p) else f"{p.id}: {_reason(p)}" for p in failed)
    notes = [uploads.without(path.parent, note) for note in named]
    return {"graded": len(passages) - len(failed), "notes": notes}


@blueprint.post("/remove")
def remove() -> dict[str, str]:
    workspace().shelf.remove(forms.number("passage"))
    return {"said": "Removed the passage."}


@blueprint.post("/clear")
def clear() -> dict[str, str]:
    workspace().shelf.clear()
    return {"said": "Removed all the passages."}


@blueprint.post("/grade")
def set_grade() -> dict[str, str]:
    book, grade = workspace().book, forms.number("grade")
    classroom = book.roster.find_class(forms.text("class"))
    if grade not in GRADES:
        raise InputError(f"Choose a grade from {GRADES[0]} to {GRADES[-1]}.")
    with book.transaction():
        book.update_settings(class_grades=_class_grades() | {classroom: grade})
    return {"said": f"{class_name(classroom)} reads at grade {grade}."}


@blueprint.post("/round")
def start_round() -> dict[str, str]:
    """A round of the ticked words. One that the class has had keeps her own definitions."""
    book, ticked = workspace().book, flask.request.form.getlist("word")
    classroom = book.roster.find_class(forms.text("class"))
    if not 0 < len(ticked) <= drafts.MAX_WORDS:
        raise InputError(f"Tick 1 to {drafts.MAX_WORDS} words.")
    with book.transaction():
        earlier = book.rounds.all(classroom)
        had = {w: item for given in earlier for w, item in book.rounds.items(given.id).items()}
        items = {word: had.get(word) or _from_bank(word) for word in ticked}
        today = datetime.date.today().isoformat()
        given = book.rounds.create(classroom, rounds.next_name(earlier), items, today)
    said = f"{given.name} is ready, with {count(len(items), 'word')}. Check their meanings."
    return {"said": said, "go": flask.url_for("words.editor", round=given.id)}


def _from_bank(word: str) -> Item:
    if not (senses := bank.senses_of(word)):
        raise InputError(f"Neither the class nor the word bank has “{word}”.")
    return bank.as_item(senses)


def _reason(passage: Passage) -> str:
    return passage.reasons[-1].replace("give --language", "use `elva grade --language`")


def _class_grades() -> dict[str, int]:
    return dict(workspace().book.settings().get("class_grades", {}))


def _class_grade() -> int | None:
    classroom = selection().classroom
    return None if classroom is None else _class_grades().get(classroom)


def _taught() -> dict[str, ClassWord]:
    """The chosen class's words, up to the chosen round."""
    chosen = selection()
    so_far = chosen.rounds[: chosen.rounds.index(chosen.round) + 1] if chosen.round else []
    return class_words(workspace().book, so_far)


def _ranked() -> dict[int, Fit]:
    held, grade = workspace().shelf.all(), _class_grade()
    taught = _taught() if held else {}
    fits = {number: fit(lesson, taught, grade) for number, lesson in held.items()}
    return dict(sorted(fits.items(), key=lambda pair: suitability(pair[1], grade)))
