"""Background scoring's progress, which every page shows."""

from dataclasses import asdict
from typing import Any

import flask

from elva.web.workspace import workspace

blueprint = flask.Blueprint("scoring", __name__, url_prefix="/scoring")


@blueprint.get("/progress")
def progress() -> dict[str, Any]:
    return asdict(workspace().scoring.progress())


@blueprint.post("/retry")
def retry() -> dict[str, Any]:
    workspace().scoring.wake()
    return progress()
