"""Words: a class's rounds, the saved lists, and the editor of both."""

import datetime
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import flask

from elva.errors import InputError
from elva.intake.word_lists import Word, browse, draft_words
from elva.store import removing
from elva.store.identity import checked
from elva.web import forms, uploads
from elva.web.listing import drafts, pictures, rounds
from elva.web.selection import selection
from elva.web.wording import count, round_name
from elva.web.workspace import workspace
from elva.words import bank
from elva.words.items import ItemBank

blueprint = flask.Blueprint("words", __name__, url_prefix="/words")

_PAGE_OF_BANK = 60


@blueprint.get("")
def page() -> str:
    book, chosen = workspace().book, selection()
    return flask.render_template(
        "words/index.html",
        chosen=chosen,
        answers=Counter(row.round_id for row in book.rows(chosen.classroom)),
        lists=book.rounds.word_lists(),
    )


@blueprint.get("/edit")
def editor() -> str:
    """A new round, or with `round` or `list` that one. `copy` and `use` start from their words."""
    book, chosen, asked = workspace().book, selection(), flask.request.args
    lists = book.rounds.word_lists()
    by_id = {str(given.id): given for given in book.rounds.all()}
    editing, copied = by_id.get(asked.get("round", "")), by_id.get(asked.get("copy", ""))
    source = editing or copied
    items = lists.get(asked.get("list", asked.get("use", "")), {})
    items = book.rounds.items(source.id) if source else items
    if asked.keys() & {"round", "copy", "list", "use"} and not (source or items):
        raise InputError("That round or list is no longer in the gradebook.")
    earlier = chosen.rounds[: chosen.rounds.index(editing)] if editing else chosen.rounds
    last, missed = rounds.missed(book, earlier)
    return flask.render_template(
        "words/editor.html",
        chosen=chosen,
        editing=editing,
        list_name=asked.get("list"),
        name=editing.name if editing else rounds.next_name(chosen.rounds),
        date=editing.date if editing else datetime.date.today().isoformat(),
        words=drafts.all_shown(_folder(), items.values()),
        last=last,
        missed=[(drafts.shown(_folder(), item), children) for item, children in missed],
        lists=list(lists),
        grades=bank.GRADES,
        subjects=bank.SUBJECTS,
    )


@blueprint.post("/read")
def read() -> dict[str, Any]:
    """Drafts of the words in pasted text or in a file. Nothing is saved."""
    with uploads.remarks() as notes:
        if flask.request.is_json:
            found = draft_words(forms.text("text"))
        else:
            with uploads.document() as path:
                found = [_without_picture(word) for word in draft_words(path)]
                notes[:] = [uploads.without(path.parent, note) for note in notes]
    if len(found) > drafts.MAX_WORDS:
        raise InputError(f"That is {len(found)} words. A list is limited to {drafts.MAX_WORDS}.")
    return {"words": [_shown(word) for word in found], "notes": notes}


@blueprint.get("/bank")
def in_bank() -> dict[str, Any]:
    asked = flask.request.args
    start, wanted = max(asked.get("from", 0, type=int), 0), asked.get("q", "").strip().lower()
    found = browse(asked.get("grades") or None, asked.get("subject") or None)
    found = [word for word in found if wanted in word.item.word]
    found.sort(key=lambda word: not word.item.word.startswith(wanted))
    return {"total": len(found), "words": [_shown(w) for w in found[start:][:_PAGE_OF_BANK]]}


@blueprint.get("/list")
def in_list() -> dict[str, Any]:
    items = workspace().book.rounds.word_lists().get(flask.request.args.get("name", ""))
    if items is None:
        raise InputError("That list is no longer in the gradebook.")
    return {"words": drafts.all_shown(_folder(), items.values())}


@blueprint.post("/list")
def save_list() -> dict[str, str] | tuple[dict[str, str], int]:
    """`replaces` names the list that is being edited. Another of the same name is asked about."""
    book, name, items = workspace().book, checked(forms.text("name"), "list"), _sent_items()
    with book.transaction():
        taken = name in book.rounds.word_lists() and name != forms.text("replaces")
        if taken and not forms.flag("overwrite"):
            return {"error": f"There is already a list called {name}."}, 409
        book.rounds.delete_word_list(forms.text("replaces"))
        book.rounds.save_word_list(name, items)
    return {"said": f"Saved the list {name}.", "go": flask.url_for(".page")}


@blueprint.post("/list/delete")
def delete_list() -> dict[str, str]:
    workspace().book.rounds.delete_word_list(forms.text("name"))
    return {"said": f"Deleted the list {forms.text('name')}."}


@blueprint.post("/round")
def start_round() -> dict[str, str]:
    book = workspace().book
    classroom = book.roster.find_class(forms.text("class"))
    given = book.rounds.create(classroom, forms.text("name"), _sent_items(), forms.text("date"))
    said = f"{given.name} is ready, with {count(len(given.words), 'word')}."
    return {"said": said, "go": flask.url_for("home.page", round=given.id)}


@blueprint.post("/round/change")
def change_round() -> dict[str, str]:
    space, name = workspace(), forms.text("name")
    again = rounds.change(space, forms.number("round_id"), name, forms.text("date"), _sent_items())
    scoring = f" elva will score {count(again, 'answer')} again." if again else ""
    said = f"Saved {round_name(name)}.{scoring} {space.publisher.soon()}"
    return {"said": said.strip(), "go": flask.url_for(".page")}


@blueprint.post("/round/delete")
def delete_round() -> dict[str, str]:
    book = workspace().book
    given = book.rounds.get(forms.number("round_id"))
    removing.delete_round(book.db, given.id)
    return {"said": f"Deleted {round_name(given.name)}."}


@blueprint.post("/pictures")
def add_picture() -> dict[str, str]:
    with uploads.document() as path:
        return {"picture": pictures.save(_folder(), path)}


@blueprint.get("/pictures/<name>")
def picture(name: str) -> flask.Response:
    return flask.send_file(*pictures.find(_folder(), name))


def _folder() -> Path:
    return workspace().folder.path


def _sent_items() -> ItemBank:
    return drafts.items_of(_folder(), forms.body().get("words"))


def _shown(word: Word) -> dict[str, Any]:
    problem = word.problem
    if not word.item.definitions:
        near = bank.near_spelling(word.item.word)
        advice = f"Did you mean “{near}”? If not, write" if near else "Write"
        problem = f"The word bank does not have this word. {advice} its definition below."
    return drafts.shown(_folder(), word.item, word.senses, problem)


def _without_picture(word: Word) -> Word:
    """A list from the browser must not point at this computer's files."""
    if not word.item.picture:
        return word
    problem = word.problem or "The file names a picture for it. Add that picture here."
    return replace(word, item=replace(word.item, picture=""), problem=problem)
