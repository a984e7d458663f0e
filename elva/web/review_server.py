"""The review page's server: loopback only, behind a token, and with no route that takes a path."""

import io
import secrets
from pathlib import Path
from typing import Any

import flask
import waitress

from elva.asr import audio
from elva.errors import ElvaError, InputError
from elva.records import Recording
from elva.reports.pages import render
from elva.store.decisions import Conflict
from elva.web.review import Review

_PICTURES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "media-src 'self'; connect-src 'self'; frame-ancestors 'none'; form-action 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def create_app(review: Review, token: str) -> flask.Flask:
    app = flask.Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = 100_000

    @app.before_request
    def admit() -> None:
        request = flask.request
        port = request.environ["SERVER_PORT"]
        host = request.headers.get("Host")
        given = request.args.get("token", "").encode()
        if host not in (f"127.0.0.1:{port}", f"localhost:{port}"):
            flask.abort(403)
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            flask.abort(403)
        if not secrets.compare_digest(given, token.encode()):
            flask.abort(403, "Open the whole link that `elva review` printed.")

    @app.after_request
    def protect(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(ElvaError)
    def explain(error: ElvaError) -> tuple[dict[str, str], int]:
        return {"error": str(error)}, 400

    @app.errorhandler(Conflict)
    def ask(error: Conflict) -> tuple[dict[str, Any], int]:
        return review.conflict(error), 409

    @app.get("/")
    def page() -> str:
        return render("review.html", token=token)

    @app.get("/api/state")
    def state() -> dict[str, Any]:
        return review.state()

    @app.post("/api/decide")
    def decide() -> dict[str, Any]:
        return review.decide(*_fields("id", "verdict", "reason", "definition"))

    @app.post("/api/edit")
    def edit() -> dict[str, Any]:
        return review.edit(*_fields("id", "transcript"))

    @app.post("/api/undo")
    def undo() -> dict[str, Any]:
        return review.undo()

    @app.get("/audio/<answer_id>")
    def sound(answer_id: str) -> flask.Response:
        answer = review.row(answer_id).original
        if not isinstance(answer.audio, Recording):
            flask.abort(404)
        if answer.audio_digest and audio.digest(answer.audio) != answer.audio_digest:
            raise InputError(
                "The recording has changed since it was scored. Run `elva score` again."
            )
        return flask.send_file(io.BytesIO(audio.as_wav(answer.audio)), "audio/wav")

    @app.get("/picture/<answer_id>")
    def picture(answer_id: str) -> flask.Response:
        item = review.item(review.row(answer_id))
        path = Path(item.picture if item else "")
        if path.suffix.lower() not in _PICTURES or not path.is_file():
            flask.abort(404)
        return flask.send_file(path, f"image/{_PICTURES[path.suffix.lower()]}")

    return app


def _fields(*names: str) -> list[str]:
    body = flask.request.get_json()
    values = [body.get(name, "") if isinstance(body, dict) else None for name in names]
    if not all(isinstance(value, str) for value in values):
        raise InputError(f"Expected text for {', '.join(names)}.")
    return [str(value) for value in values]


def open_server(review: Review, port: int = 0) -> tuple[Any, str]:
    """A server that is bound but not yet running, and the link that opens it."""
    token = secrets.token_urlsafe(24)
    try:
        server: Any = waitress.create_server(create_app(review, token), host="127.0.0.1", port=port)
    except OSError as error:
        raise InputError(f"Cannot use port {port}: {error.strerror}. Leave --port out.") from error
    return server, f"http://127.0.0.1:{server.effective_port}/?token={token}"
