"""Exports, which the browser downloads."""

import io
import tempfile
from pathlib import Path

import flask

from elva.errors import InputError
from elva.reports.exports import check_format, default_path, write_export
from elva.web.workspace import workspace

blueprint = flask.Blueprint("exports", __name__, url_prefix="/plan")


@blueprint.get("/exports")
def page() -> str:
    return flask.render_template("plan/exports.html", has_answers=workspace().book.count(1) > 0)


@blueprint.get("/export")
def download() -> flask.Response:
    """`of` is `round:ID`, `class:NAME`, or empty for everything."""
    asked, book = flask.request.args, workspace().book
    layout, transcripts = asked.get("format", "xlsx"), "transcripts" in asked
    check_format(layout)
    scopes = {
        "": (None, None),
        **{f"class:{name}": (name, None) for name in book.roster.classes()},
        **{f"round:{each.id}": (None, each.id) for each in book.rounds.all()},
    }
    if asked.get("of", "") not in scopes:
        raise InputError("That class or round is no longer in the gradebook.")
    classroom, round_id = scopes[asked.get("of", "")]
    if not (rows := book.rows(classroom, round_id=round_id)):
        raise InputError("There are no answers to export there yet.")
    with tempfile.TemporaryDirectory() as scratch:
        path = default_path(Path(scratch), layout, transcripts)
        write_export(path, layout, rows, transcripts)
        content = io.BytesIO(path.read_bytes())
    return flask.send_file(content, as_attachment=True, download_name=path.name)
