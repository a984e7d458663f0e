"""Give the test: who is next, how it is asked, and the teacher's own voice."""

from dataclasses import dataclass
from typing import Any

import flask
import msgspec
from werkzeug.wrappers import Response

from elva.errors import InputError
from elva.store.roster import Child
from elva.store.rounds import Round
from elva.web import forms
from elva.web.giving.prompts import (
    Options,
    options_of,
    prompts_of,
    save_voice,
    set_options,
    voice_file,
)
from elva.web.giving.sitting import Sitting, answered
from elva.web.giving.sound import MAX_BYTES, read_sound
from elva.web.screens.recording import ID, asked_prompt, send_voice
from elva.web.selection import selection
from elva.web.workspace import workspace

blueprint = flask.Blueprint("give", __name__, url_prefix="/give")


@dataclass(frozen=True)
class Turn:
    """How far a child has got."""

    child: Child
    done: int
    absent: bool


@blueprint.get("")
def page() -> str:
    book, given = workspace().book, selection().round
    if given is None:
        return flask.render_template("giving/list.html", round=None, prompts=[], turns=[])
    prompts = prompts_of(book, given.id)
    return flask.render_template(
        "giving/list.html",
        round=given,
        prompts=prompts,
        turns=_turns(given),
        options=options_of(book, given.id),
        voiced=sum(voice_file(book, prompt).is_file() for prompt in prompts),
    )


@blueprint.post(f"/<{ID}:round_id>/options")
def options(round_id: int) -> dict[str, str]:
    book = workspace().book
    try:
        chosen = msgspec.convert(dict(forms.body().items()), Options)
    except msgspec.ValidationError as error:
        raise InputError(f"That is not a way to give the test: {error}.") from error
    set_options(book, book.rounds.get(round_id).id, chosen)
    if flask.request.args.get("then") == "voice":
        return {"go": flask.url_for(".own_voice", round=round_id)}
    return {"said": "Saved."}


@blueprint.post(f"/<{ID}:round_id>/<{ID}:child_id>/absent")
def absent(round_id: int, child_id: int) -> dict[str, str]:
    book, away = workspace().book, forms.flag("absent")
    child = Sitting.of(book, round_id, child_id).child
    book.rounds.set_absent(round_id, child_id, away)
    workspace().publisher.soon()
    return {"said": f"{child.name} is {'marked' if away else 'no longer marked'} absent."}


@blueprint.get(f"/<{ID}:round_id>/<{ID}:child_id>/next")
def next_child(round_id: int, child_id: int) -> Response:
    """The next child on the list who is here and has questions left, or else the list."""
    book = workspace().book
    turns, total = _turns(book.rounds.get(round_id)), len(prompts_of(book, round_id))
    left = [t.child.id for t in turns if t.done < total and not t.absent and t.child.id != child_id]
    if not left:
        return flask.redirect(flask.url_for(".page", round=round_id))
    following = min(left, key=lambda number: (number < child_id, number))
    return flask.redirect(flask.url_for("recording.sitting", round_id=round_id, child_id=following))


@blueprint.get("/voice")
def own_voice() -> str | Response:
    book, given = workspace().book, selection().round
    if given is None:
        return flask.redirect(flask.url_for(".page"))
    prompts = [(p, voice_file(book, p).is_file()) for p in prompts_of(book, given.id)]
    return flask.render_template("giving/voice.html", round=given, prompts=prompts)


@blueprint.get(f"/<{ID}:round_id>/voice")
def voice(round_id: int) -> Response:
    return send_voice(round_id)


@blueprint.post(f"/<{ID}:round_id>/voice")
def record_voice(round_id: int) -> dict[str, Any]:
    book = workspace().book
    flask.request.max_content_length = MAX_BYTES
    prompt, sound = asked_prompt(round_id), read_sound(flask.request.get_data())
    if flask.request.args.get("language") != prompt.language:
        raise InputError("This round's language has changed. Reload the page.")
    if sound.silent:
        raise InputError("The microphone heard nothing, so that was not saved.")
    save_voice(book, prompt, sound)
    set_options(book, round_id, msgspec.structs.replace(options_of(book, round_id), voice="own"))
    return {}


def _turns(given: Round) -> list[Turn]:
    book = workspace().book
    asked = {(prompt.word, prompt.task) for prompt in prompts_of(book, given.id)}
    done, away = answered(book, given.id), book.rounds.absent(given.id)
    return [
        Turn(child, len(asked & done.get(child.id, set())), child.id in away)
        for child in book.roster.children(given.classroom)
    ]
