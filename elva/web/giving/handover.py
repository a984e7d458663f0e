"""A browser that is handed to a child shows her screen alone, whatever is pressed or typed."""

import re

import flask
from werkzeug.wrappers import Response

from elva.web.guards import cookie_name

_ALWAYS = ("static", "recording.take", "recording.leave", "room.join_page", "room.join")
_HERS = ("recording.sitting", "recording.sheet", "recording.picture", "recording.voice")


def holder() -> tuple[int, int] | None:
    """The round and the child that this browser has been handed over to."""
    found = re.fullmatch(r"(\d{1,15})-(\d{1,15})", flask.request.cookies.get(_cookie(), ""))
    return (int(found[1]), int(found[2])) if found else None


def hand_over(response: Response, round_id: int, child_id: int) -> Response:
    """`response`, which hands its browser to `child_id` for `round_id`."""
    response.set_cookie(_cookie(), f"{round_id}-{child_id}", httponly=True, samesite="Lax")
    return response


def take_back(response: Response) -> Response:
    """`response`, which gives its browser back to the adult."""
    response.delete_cookie(_cookie())
    return response


def keep_to_her_screen() -> Response | None:
    """Turn back any request of a browser that is handed over, unless her screen needs it."""
    request, held = flask.request, holder()
    if held is None or request.endpoint in _ALWAYS:
        return None
    asked = request.view_args or {}
    if request.endpoint in _HERS and (asked["round_id"], asked["child_id"]) == held:
        return None
    if request.method == "GET" and "text/html" in request.headers.get("Accept", ""):
        return flask.redirect(
            flask.url_for("recording.sitting", round_id=held[0], child_id=held[1])
        )
    flask.abort(423, "A child is working in this browser. Leave the child's screen first.")


def _cookie() -> str:
    return cookie_name("child")
