"""Class: the roster."""

from collections import Counter
from typing import Any

import flask

from elva.errors import InputError
from elva.intake.rosters import parse_roster, read_roster
from elva.reports.class_summary import natural
from elva.reports.forget import Forgetting, Holder
from elva.store import removing
from elva.store.identity import checked, same_name
from elva.store.roster import Child
from elva.web import forms, uploads
from elva.web.selection import selection
from elva.web.wording import class_name, count
from elva.web.workspace import workspace

blueprint = flask.Blueprint("roster", __name__, url_prefix="/class")


@blueprint.get("")
def page() -> str:
    book, chosen = workspace().book, selection()
    everyone = book.roster.children(chosen.classroom, archived=True)
    everyone.sort(key=lambda child: natural(child.name))
    rows = book.rows(round_id=chosen.round.id) if chosen.round else []
    return flask.render_template(
        "roster.html",
        chosen=chosen,
        children=[child for child in everyone if not child.archived],
        archived=[child for child in everyone if child.archived],
        answers=Counter(row.child_id for row in rows),
        absent=book.rounds.absent(chosen.round.id) if chosen.round else set(),
    )


@blueprint.post("/read")
def read() -> dict[str, Any]:
    """The names in a file or in pasted text, for her to check. Nothing is saved."""
    if flask.request.is_json:
        return {"names": parse_roster(forms.text("names"))}
    with uploads.document() as path:
        return {"names": read_roster(path)}


@blueprint.post("/new")
def create() -> dict[str, str]:
    book, name = workspace().book, checked(forms.text("name"), "class")
    with book.transaction():
        if book.roster.spelt(name) in book.roster.classes():
            raise InputError(f"There is already a class called {name}.")
        book.roster.add_class(name)
        said = _enrol(name) if forms.text("names").strip() else ""
    return {"said": f"{name} is ready. {said}", "go": _address(name)}


@blueprint.post("/children")
def add() -> dict[str, str]:
    with workspace().book.transaction():
        return {"said": _enrol(_named_class())}


@blueprint.post("/rename")
def rename_class() -> dict[str, str]:
    roster, old, new = workspace().book.roster, _named_class(), checked(forms.text("name"), "class")
    if roster.spelt(new) in set(roster.classes()) - {old}:
        raise InputError(f"There is already a class called {new}.")
    roster.rename_class(old, new)
    return _saved(f"The class is now {new}.") | {"go": _address(new)}


@blueprint.post("/delete")
def delete_class() -> dict[str, str]:
    book, name = workspace().book, _named_class()
    with book.transaction():
        if book.roster.children(name, archived=True) or book.rounds.all(name):
            raise InputError("Only a class with no children and no rounds can be deleted.")
        removing.delete_class(book.db, name)
    return {"said": f"{class_name(name)} is deleted.", "go": flask.url_for(".page")}


@blueprint.post("/child/change")
def change() -> dict[str, str]:
    roster, child = workspace().book.roster, _child()
    name, classroom = checked(forms.text("name"), "child"), _named_class()
    if (twin := _namesake(classroom, name)) and twin != child:
        raise InputError(f"{class_name(classroom)} already has {twin.name}. Add an initial.")
    if classroom == child.classroom:
        roster.rename(child.id, name)
        return _saved(f"Saved as {name}.")
    roster.move(child.id, classroom, name)
    return _saved(f"{name} is now in {class_name(classroom)}, with every answer.")


@blueprint.post("/child/archive")
def archive() -> dict[str, str]:
    child, archived = _child(), forms.flag("archived")
    workspace().book.roster.archive(child.id, archived)
    return _saved(f"{child.name} is {'archived' if archived else 'back in the class'}.")


@blueprint.post("/child/merge")
def merge() -> dict[str, str]:
    child = _child()
    into = workspace().book.roster.merge(child.id, forms.number("other_child_id"))
    return _saved(f"The answers of {child.name} now belong to {into.name}.")


@blueprint.post("/child/forget")
def forget() -> dict[str, Any]:
    space, child = workspace(), _child()
    job = Forgetting(child.name)
    list(job.from_gradebooks([Holder(space.folder.path, child)]))
    notes = [f"Still has the child. Delete or edit it yourself: {path}" for path in job.remaining]
    notes += [f"Could not be searched. Check it yourself: {path}" for path in job.unchecked]
    return {"said": f"{child.name} is forgotten, with every answer and recording.", "notes": notes}


def _enrol(classroom: str) -> str:
    roster, added, known = workspace().book.roster, 0, []
    for name in parse_roster(forms.text("names")):
        if twin := _namesake(classroom, name):
            known.append(twin.name + " (archived)" * twin.archived)
        else:
            roster.add(classroom, name)
            added += 1
    there = f" Already in the class: {', '.join(known)}." if known else ""
    return f"Added {count(added, 'child', 'children')}.{there}"


def _namesake(classroom: str, name: str) -> Child | None:
    children = workspace().book.roster.children(classroom, archived=True)
    return next((child for child in children if same_name(child.name) == same_name(name)), None)


def _named_class() -> str:
    return workspace().book.roster.find_class(forms.text("class"))


def _child() -> Child:
    return workspace().book.roster.child(forms.number("child_id"))


def _address(classroom: str) -> str:
    chosen: dict[str, Any] = {"class": classroom}
    return flask.url_for(".page", **chosen)


def _saved(said: str) -> dict[str, str]:
    return {"said": f"{said} {workspace().publisher.soon()}".strip()}
