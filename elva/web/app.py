"""The local web app: its screens behind the guards, and the server that runs it."""

import logging
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import flask
import jinja2
import waitress
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from elva.errors import ElvaError, InputError
from elva.web import guards, selection, wording
from elva.web.navigation import SCREENS, Screen
from elva.web.workspace import Workspace

log = logging.getLogger(__name__)

MAX_REQUEST_BYTES = 1_000_000  # a route that takes files sets `request.max_content_length`


def bare_app(space: Workspace) -> flask.Flask:
    """An app on `space` with the templates, static files, headers and error pages, and no guard."""
    app = flask.Flask(__name__)
    app.extensions["elva"] = space
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.jinja_options = {
        "undefined": jinja2.StrictUndefined,
        "trim_blocks": True,
        "lstrip_blocks": True,
    }
    app.jinja_env.filters.update(wording.FILTERS)
    app.after_request(guards.protect)
    app.register_error_handler(Exception, _explain)
    return app


def create_app(
    space: Workspace, key: str, front: str = "home.page", screens: Sequence[Screen] = SCREENS
) -> flask.Flask:
    """The teacher's `screens` on `space`, behind `key`. `/` shows the view called `front`."""
    app = bare_app(space)
    guards.require_key(app, key)
    app.after_request(selection.remember)
    for screen in screens:
        app.register_blueprint(screen.blueprint)
    app.add_url_rule("/", "front", app.view_functions[front])

    @app.context_processor
    def frame() -> dict[str, Any]:
        endpoint = front if flask.request.endpoint == "front" else flask.request.endpoint or ""
        here = next((s for s in screens if s.name == endpoint.partition(".")[0]), None)
        return {
            "menu": [screen for screen in screens if screen.label],
            "section": here and (here.under or here.name),
            "selection": selection.selection,
        }

    return app


@dataclass(frozen=True)
class Server:
    """Bound to loopback, and not answering until `run`."""

    listener: Any
    key: str

    @property
    def port(self) -> int:
        """The port that it was given."""
        return int(self.listener.effective_port)

    @property
    def link(self) -> str:
        """What opens it."""
        return f"http://127.0.0.1:{self.port}/?token={self.key}"

    def run(self) -> None:
        """Answer requests until Ctrl-C."""
        self.listener.run()


def new_key() -> str:
    """A key that lasts as long as its server."""
    return secrets.token_urlsafe(24)


def open_server(app: flask.Flask, key: str, port: int = 0) -> Server:
    """Bind `app`, which was made with `key`, to `port` or to any free one."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short wait is no news
    try:
        return Server(waitress.create_server(app, host="127.0.0.1", port=port, threads=8), key)
    except OSError as error:
        raise InputError(f"Cannot use port {port}: {error.strerror}. Leave --port out.") from error


def _explain(error: Exception) -> ResponseReturnValue:
    if isinstance(error, ElvaError):
        status, message = 400, str(error)
    elif isinstance(error, RequestEntityTooLarge):
        limit = (flask.request.max_content_length or 0) / 1e6
        status, message = 413, f"That is too large. The limit here is {limit:,.0f} MB."
    elif isinstance(error, HTTPException):
        status, message = error.code or 500, error.description or error.name
    else:
        log.error("%s failed: %r", flask.request.path, error)
        log.debug("Where", exc_info=error)
        status, message = 500, f"Something went wrong in elva ({type(error).__name__}: {error})."
    if flask.request.method == "GET" and "text/html" in flask.request.headers.get("Accept", ""):
        return flask.render_template("error.html", message=message, status=status), status
    return {"error": message}, status
