"""The class and the round that a browser is looking at.

`?class=NAME` or `?round=ID` on any page chooses them, and a cookie remembers. Another tab may
choose again, so a request that changes something names its round or child itself.
"""

from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode

import flask

from elva.store.rounds import Round
from elva.web.guards import cookie_name
from elva.web.workspace import workspace

_A_YEAR = 365 * 24 * 3600


@dataclass(frozen=True)
class Selection:
    """`classroom` is None until there is a class. One that was never named is empty."""

    classes: list[str]
    classroom: str | None
    rounds: list[Round]  # the class's, earliest first
    round: Round | None


def selection() -> Selection:
    """What was chosen, or else the first class and its latest round."""
    if "selection" not in flask.g:
        flask.g.selection = _read()
    chosen: Selection = flask.g.selection
    return chosen


def remember(response: flask.Response) -> flask.Response:
    """`response`, with a cookie if its page's address made a choice."""
    if _asked() and "selection" in flask.g and response.mimetype == "text/html":
        chosen = selection()
        kept = {"class": chosen.classroom or ""}
        # The latest round is not pinned, so that a newer one takes its place.
        if chosen.round and chosen.round != chosen.rounds[-1]:
            kept["round"] = str(chosen.round.id)
        response.set_cookie(
            cookie_name("view"), urlencode(kept), _A_YEAR, httponly=True, samesite="Strict"
        )
    return response


def _asked() -> dict[str, str]:
    return {k: v for k, v in flask.request.args.items() if k in ("class", "round")}


def _read() -> Selection:
    book = workspace().book
    wanted = _asked() or dict(parse_qsl(flask.request.cookies.get(cookie_name("view"), ""), True))
    classes, every = book.roster.classes(), book.rounds.all()
    named = next((each for each in every if str(each.id) == wanted.get("round")), None)
    classroom = named.classroom if named else wanted.get("class")
    if classroom not in classes:
        classroom = classes[0] if classes else None
    rounds = [each for each in every if each.classroom == classroom]
    return Selection(classes, classroom, rounds, named or (rounds[-1] if rounds else None))
