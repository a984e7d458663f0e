"""Home: where the class stands, and the next thing to do."""

import flask

from elva.web.selection import selection
from elva.web.workspace import workspace

blueprint = flask.Blueprint("home", __name__)


@blueprint.get("/home")
def page() -> str:
    chosen = selection()
    rows = workspace().book.rows(round_id=chosen.round.id) if chosen.round else []
    return flask.render_template("home.html", rows=rows)
