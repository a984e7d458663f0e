"""Tablets and Chromebooks: the teacher shows a code, and sees how many have joined."""

from typing import TYPE_CHECKING, Any

import flask

from elva.errors import InputError
from elva.web import forms
from elva.web.classroom.passes import CODE_MINUTES, PASS_HOURS
from elva.web.selection import selection
from elva.web.workspace import workspace

if TYPE_CHECKING:
    from elva.web.classroom.room import Room

blueprint = flask.Blueprint("tablets", __name__, url_prefix="/give/tablets")


@blueprint.get("")
def page() -> str:
    room: Room | None = flask.current_app.extensions.get("room")
    given = selection().round
    code = room.passes.code() if room else None
    secret = code.secret if code and given and code.round_id == given.id else ""
    return flask.render_template(
        "giving/tablets.html",
        room=room,
        round=given,
        code=secret,
        picture=_qr_code(f"{room.link}/join?code={secret}") if room and secret else "",
        minutes=CODE_MINUTES,
        hours=PASS_HOURS,
    )


@blueprint.get("/state")
def state() -> dict[str, Any]:
    passes = _room().passes
    code = passes.code()
    return {
        "devices": len(passes.devices()),
        "code": code.secret if code else "",
        "seconds": code.expires - passes.clock() if code else 0,
    }


@blueprint.post("/code")
def new_code() -> dict[str, str]:
    given = workspace().book.rounds.get(forms.number("round_id"))
    _room().passes.new_code(given.id)
    return {"go": flask.url_for(".page", round=given.id)}


@blueprint.post("/end")
def end() -> dict[str, str]:
    _room().passes.end_all()
    return {"said": "Every device is disconnected."}


def _room() -> "Room":
    room: Room | None = flask.current_app.extensions.get("room")
    if room is None:
        raise InputError("Start elva with --classroom to use tablets.")
    return room


def _qr_code(link: str) -> str:
    import segno

    return segno.make_qr(link, error="m").svg_data_uri(light="white", omitsize=True)
