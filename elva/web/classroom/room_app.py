"""All that the room's devices are served: joining, first names, and the recording screen."""

import logging

import flask
from werkzeug.wrappers import Response

from elva.errors import StorageError
from elva.web import forms
from elva.web.app import bare_app
from elva.web.classroom.door import Door
from elva.web.classroom.passes import Passes
from elva.web.giving import handover
from elva.web.giving.first_names import first_names
from elva.web.screens import recording
from elva.web.workspace import Workspace

log = logging.getLogger(__name__)

_FAILED = "The teacher's computer could not do that. Its terminal says why."


def create_room_app(space: Workspace, passes: Passes, address: str) -> flask.Flask:
    """The app for devices that reach `space` at `address`, and that have one of `passes`."""
    app, door = bare_app(space), Door(space.book, passes, address)
    app.config["ROOM"] = True
    app.before_request(door.admit)
    room = flask.Blueprint("room", __name__)

    @room.get("/join")
    def join_page() -> str:
        return flask.render_template("giving/join.html", code=flask.request.args.get("code", ""))

    @room.post("/join")
    def join() -> Response:
        return handover.take_back(door.join(flask.jsonify(go="/"), forms.text("code")))

    @room.get("/")
    @room.get("/give")
    def names() -> str:
        given = space.book.rounds.get(flask.g.round_id)
        called = first_names(space.book.roster.children(given.classroom))
        return flask.render_template("giving/names.html", round_id=given.id, names=called)

    # The teacher's own error messages may hold a path or a name.
    @app.errorhandler(StorageError)
    def unwritten(error: StorageError) -> tuple[dict[str, str], int]:
        log.error("%s", error)
        return {}, 500

    @app.after_request
    def reticent(response: flask.Response) -> flask.Response:
        if response.status_code == 500:
            return flask.make_response({"error": _FAILED}, 500)
        return response

    app.register_blueprint(room)
    app.register_blueprint(recording.blueprint)
    return app
