"""Review: its pages, and the routes that they and `elva review`'s callers use."""

import io
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import flask
from flask.blueprints import BlueprintSetupState
from flask.sansio.app import App

from elva.asr import audio
from elva.errors import InputError
from elva.records import Recording
from elva.store.decisions import Conflict
from elva.store.rounds import Round
from elva.web import forms
from elva.web.review import Review, is_reviewable
from elva.web.selection import selection

blueprint = flask.Blueprint("review", __name__)

_PICTURES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}


def serve(app: App, review: Review) -> None:
    """Make `review` the one that `app` shows."""
    app.extensions["elva.review"] = review


@blueprint.record_once
def _serve_everything(state: BlueprintSetupState) -> None:
    space = state.app.extensions["elva"]
    serve(state.app, Review(space, space.reviewer))


def _review() -> Review:
    """The app's review, under the name that this tab has chosen."""
    review: Review = flask.current_app.extensions["elva.review"]
    if name := flask.request.args.get("reviewer"):
        review = replace(review, reviewer=review.space.book.decisions.known_as(name))
    asked = flask.request.args
    return replace(
        review, settling="settle" in asked and not review.blind, sealed="sealed" in asked
    )


@blueprint.get("/review")
def page() -> str:
    return _round_page("review/words.html")


@blueprint.get("/review/one")
def one_at_a_time() -> str:
    return _round_page("review/one.html")


@blueprint.get("/review/all")
def every_round() -> str:
    return _render("review/one.html", _review())


@blueprint.get("/review/settle")
def disagreements() -> str:
    review = _review()
    return _render("review/one.html", replace(review, settling=not review.blind))


def _render(template: str, review: Review, given: Round | None = None, elsewhere: int = 0) -> str:
    disputed = not review.blind and review.space.book.decisions.disagreements(review.classroom)
    return flask.render_template(
        template, review=review, round=given, elsewhere=elsewhere, disputed=bool(disputed)
    )


def _round_page(template: str) -> str:
    review, chosen = _review(), selection()
    if review.blind:
        return every_round()
    if chosen.round is None:
        return flask.render_template("review/nothing.html")
    rows = review.space.book.rows(chosen.classroom)
    flagged = Counter(row.round_id for row in rows if row.needs_review and is_reviewable(row))
    elsewhere = flagged.total() - flagged[chosen.round.id]
    return _render(template, review, chosen.round, elsewhere)


@blueprint.errorhandler(Conflict)
def ask(error: Conflict) -> tuple[dict[str, Any], int]:
    return _review().conflict(error), 409


@blueprint.get("/api/state")
def state() -> dict[str, Any]:
    asked, review = flask.request.args, _review()
    rounds = {str(each.id): each.id for each in review.space.book.rounds.all()}
    if "round" in asked and asked["round"] not in rounds:
        raise InputError("That round is no longer in the gradebook.")
    return review.state(rounds.get(asked.get("round", "")), asked.get("word"))


@blueprint.post("/api/decide")
def decide() -> dict[str, Any]:
    definition = forms.text("definition") if "definition" in forms.body() else None
    fields = forms.text("id"), forms.text("verdict"), forms.text("reason")
    return _review().decide(*fields, definition, _seen())


@blueprint.post("/api/edit")
def edit() -> dict[str, Any]:
    return _review().edit(forms.text("id"), forms.text("transcript"), _seen())


@blueprint.post("/api/accept")
def accept() -> dict[str, Any]:
    return _review().accept(forms.body())


@blueprint.post("/api/undo")
def undo() -> dict[str, Any]:
    return _review().undo()


def _seen() -> int | None:
    return forms.number("seen") if "seen" in forms.body() else None


@blueprint.get("/audio/<answer_id>")
def sound(answer_id: str) -> flask.Response:
    answer = _review().row(answer_id).original
    if not isinstance(answer.audio, Recording):
        flask.abort(404)
    if answer.audio_digest and audio.digest(answer.audio) != answer.audio_digest:
        raise InputError("The recording has changed since it was scored. Run `elva score` again.")
    return flask.send_file(io.BytesIO(audio.as_wav(answer.audio)), "audio/wav")


@blueprint.get("/picture/<answer_id>")
def picture(answer_id: str) -> flask.Response:
    review = _review()
    item = review.item(review.row(answer_id))
    path = Path(item.picture if item else "")
    if path.suffix.lower() not in _PICTURES or not path.is_file():
        flask.abort(404)
    return flask.send_file(path, f"image/{_PICTURES[path.suffix.lower()]}")
