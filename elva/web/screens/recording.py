"""The screen that a child is recorded on. The teacher's app and the room's devices both have it."""

import io
from pathlib import Path
from typing import Any

import flask
import msgspec
from werkzeug.wrappers import Response

from elva.errors import AudioError, InputError
from elva.records import Status
from elva.store.rows import Row
from elva.store.takes import is_whole
from elva.web.giving import handover
from elva.web.giving.first_names import first_names
from elva.web.giving.prompts import Prompt, options_of, prompts_of, voice_file
from elva.web.giving.sitting import Sitting, Take, mark
from elva.web.giving.sound import MAX_BYTES, MAX_SECONDS
from elva.web.workspace import workspace
from elva.words.items import Item

ID = f"int(max={2**53})"
_PICTURES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}
_SITTING = f"/<{ID}:round_id>/<{ID}:child_id>"

blueprint = flask.Blueprint("recording", __name__, url_prefix="/give")
blueprint.before_app_request(handover.keep_to_her_screen)


@blueprint.get(_SITTING)
def sitting(round_id: int, child_id: int) -> str:
    # It reads nothing, so that the adult's way out is there even if the child has gone.
    return flask.render_template(
        "giving/sitting.html",
        alone=handover.holder() is not None,
        list_url=f"/give?round={round_id}",
    )


@blueprint.post(f"{_SITTING}/hand-over")
def hand_over(round_id: int, child_id: int) -> Response:
    Sitting.of(workspace().book, round_id, child_id)
    page = flask.url_for(".sitting", round_id=round_id, child_id=child_id)
    return handover.hand_over(flask.jsonify(go=page), round_id, child_id)


@blueprint.post("/leave")
def leave() -> Response:
    return handover.take_back(flask.jsonify({}))


@blueprint.get(f"{_SITTING}/sheet")
def sheet(round_id: int, child_id: int) -> dict[str, Any]:
    book = workspace().book
    turn, options = Sitting.of(book, round_id, child_id), options_of(book, round_id)
    items, answers = book.rounds.items(round_id), turn.answers()
    sees_answers = _by_teacher() and handover.holder() is None

    def described(prompt: Prompt) -> dict[str, Any]:
        asked = {"round_id": round_id, "child_id": child_id, "word": prompt.word}
        own = options.voice == "own" and voice_file(book, prompt).is_file()
        # A picture beside "What does it mean?" would give the answer away.
        shown = prompt.task == "sentence" and _picture(items[prompt.word])
        return {
            "word": prompt.word,
            "task": prompt.task,
            "wording": prompt.wording,
            "picture": flask.url_for(".picture", **asked) if shown else "",  # type: ignore[arg-type]
            "voice": flask.url_for(".voice", task=prompt.task, **asked) if own else "",  # type: ignore[arg-type]
            **_standing(answers.get((prompt.word, prompt.task), [])),
        }

    classmates = book.roster.children(turn.child.classroom)
    return {
        "book": mark(book),
        "name": first_names(list({*classmates, turn.child}))[child_id],
        "language": options.language,
        "seconds": MAX_SECONDS,
        "prompts": [
            described(prompt)
            for prompt in prompts_of(book, round_id)
            if sees_answers or (prompt.word, prompt.task) not in answers
        ],
    }


@blueprint.post(f"{_SITTING}/takes")
def take(round_id: int, child_id: int) -> tuple[dict[str, Any], int]:
    """422 tells the page that sending it again will not help, as it might after a full disk."""
    space, request = workspace(), flask.request
    request.max_content_length = MAX_BYTES
    content = request.get_data()
    try:
        said = msgspec.convert(request.args.to_dict(), Take)
        row = Sitting.of(space.book, round_id, child_id).file(
            said, content, by_teacher=_by_teacher()
        )
    except (InputError, AudioError, msgspec.ValidationError) as error:
        return {"error": str(error), "unreadable": isinstance(error, AudioError)}, 422
    space.scoring.wake()
    space.publisher.soon()
    state = ("recorded" if said.kind == "sound" else said.kind) if is_whole(row) else ""
    return {"state": state, "receipt": mark(space.book, row.id)}, 200


@blueprint.get(f"{_SITTING}/picture")
def picture(round_id: int, child_id: int) -> Response:
    item = workspace().book.rounds.items(round_id).get(flask.request.args.get("word", ""))
    if not (path := item and _picture(item)):
        flask.abort(404)
    return _sent(path, f"image/{_PICTURES[path.suffix.lower()]}")


@blueprint.get(f"{_SITTING}/voice")
def voice(round_id: int, child_id: int) -> Response:
    return send_voice(round_id)


def asked_prompt(round_id: int) -> Prompt:
    """The prompt of `round_id` that the request's address names."""
    asked = flask.request.args.get("word"), flask.request.args.get("task")
    for prompt in prompts_of(workspace().book, round_id):
        if (prompt.word, prompt.task) == asked:
            return prompt
    raise InputError("That question is no longer in this round.")


def send_voice(round_id: int) -> Response:
    """The teacher's recording of the prompt of `round_id` that is asked for."""
    path = voice_file(workspace().book, asked_prompt(round_id))
    if not path.is_file():
        flask.abort(404)
    return _sent(path, "audio/wav")


def _sent(path: Path, kind: str) -> Response:
    return flask.send_file(io.BytesIO(path.read_bytes()), kind)  # without the file's name


def _by_teacher() -> bool:
    return not flask.current_app.config.get("ROOM")


def _picture(item: Item) -> Path | None:
    path = Path(item.picture)
    return path if path.suffix.lower() in _PICTURES and path.is_file() else None


def _standing(rows: list[Row]) -> dict[str, str]:
    """How a prompt was answered, which says nothing of its score."""
    state = ""
    if rows:
        last = rows[-1].original
        marked = last.audio is None and last.status in (Status.DK, Status.NR)
        state = last.status if marked else "recorded"
    return {"state": state, "receipt": " ".join(mark(workspace().book, row.id) for row in rows)}
