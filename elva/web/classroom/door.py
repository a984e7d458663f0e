"""What a device in the room may ask for, and how often."""

import flask
from limits import RateLimitItemPerDay, RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from werkzeug.wrappers import Response

from elva.errors import InputError
from elva.store.gradebook import Gradebook
from elva.web.classroom.passes import PASS_HOURS, Passes
from elva.web.giving.sound import MAX_BYTES
from elva.web.guards import cookie_name

REQUESTS = RateLimitItemPerMinute(600, namespace="requests")  # for each network address
WRONG_CODES = RateLimitItemPerMinute(10, namespace="codes")  # likewise
TAKES = RateLimitItemPerMinute(40, namespace="takes")  # for each device
BYTES = RateLimitItemPerDay(500_000_000, namespace="bytes")  # likewise

_WITHOUT_PASS = ("room.join_page", "room.join", "recording.leave")
_SHARED_FILES = ("base.css", "components.css", "elva.js", "icons.svg", "logo.svg")


class Door:
    """Guards the room's server at `address`, for the devices that have `passes` to `book`."""

    def __init__(self, book: Gradebook, passes: Passes, address: str) -> None:
        self._book, self._passes, self._address = book, passes, address
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    def admit(self) -> Response | None:
        """Refuse this request, or send it to join, or else set `flask.g.round_id` to its round."""
        request = flask.request
        asked = request.view_args or {}
        host = f"{self._address}:{request.environ['SERVER_PORT']}".removesuffix(":443")
        origin = request.headers.get("Origin", f"https://{host}")
        if (request.headers.get("Host"), origin) != (host, f"https://{host}"):
            flask.abort(403, "Open the address that the teacher's screen shows.")
        if not self._limiter.hit(REQUESTS, request.remote_addr or ""):
            flask.abort(429, "This device is asking too often. Wait a minute.")
        if request.endpoint == "static":
            folder, _, name = asked["filename"].rpartition("/")
            if not (folder == "giving" or (not folder and name in _SHARED_FILES)):
                flask.abort(404)
            return None
        if request.endpoint is None or request.endpoint in _WITHOUT_PASS:
            return None
        admission = self._passes.find(request.cookies.get(cookie_name("pass"), ""))
        if admission is None or asked.get("round_id", admission.round_id) != admission.round_id:
            if request.method == "GET" and "text/html" in request.headers.get("Accept", ""):
                return flask.redirect(flask.url_for("room.join_page"))
            flask.abort(403, "This device has not joined that round. Scan the teacher's code.")
        flask.g.round_id = admission.round_id
        if request.endpoint == "recording.take":
            self._count_take(admission.secret)
        # The bare screen holds nothing of a child, and has the adult's way out.
        if "child_id" in asked and request.endpoint != "recording.sitting":
            self._check_child(admission.round_id, asked["child_id"])
        return None

    def join(self, response: Response, code: str) -> Response:
        """`response`, with a pass if `code` is right."""
        request, name = flask.request, cookie_name("pass")
        if not self._limiter.test(WRONG_CODES, request.remote_addr or ""):
            flask.abort(429, "That is too many wrong codes. Wait a minute.")
        try:
            token = self._passes.join(code, request.cookies.get(name, ""))
        except InputError:
            self._limiter.hit(WRONG_CODES, request.remote_addr or "")
            raise
        response.set_cookie(
            name, token, PASS_HOURS * 3600, secure=True, httponly=True, samesite="Lax"
        )
        return response

    def _count_take(self, device: str) -> None:
        if not self._limiter.hit(TAKES, device):
            flask.abort(429, f"A device may send {TAKES.amount} answers a minute.")
        flask.request.max_content_length = MAX_BYTES
        if not self._limiter.hit(BYTES, device, cost=len(flask.request.get_data())):
            flask.abort(429, f"A device may send {BYTES.amount // 10**6} MB a day. Join again.")

    def _check_child(self, round_id: int, child_id: int) -> None:
        listed = self._book.roster.children(self._book.rounds.get(round_id).classroom)
        if child_id not in {child.id for child in listed}:
            flask.abort(422, "That child is not on this round's class list.")
