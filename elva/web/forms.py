"""A request's fields, from JSON or from a form. A wrong one is an `InputError`."""

from collections.abc import Mapping
from typing import Any

import flask

from elva.asr.audio import MAX_HOURS
from elva.errors import InputError
from elva.tables import parse_number

_LARGEST_ID = 2**53


def body() -> Mapping[str, Any]:
    """All of the request's fields."""
    if not flask.request.is_json:
        return flask.request.form
    found = flask.request.get_json(silent=True)
    if not isinstance(found, dict):
        raise InputError("Expected a JSON object.")
    return found


def text(name: str, default: str = "") -> str:
    """The text field `name`, or `default` if it was not sent."""
    value = body().get(name, default)
    if not isinstance(value, str):
        raise InputError(f"Expected text for {name}.")
    return value.encode(errors="replace").decode()  # JSON can hold half of a character


def number(name: str) -> int:
    """The field `name`, which is a whole number such as an id."""
    value = str(body().get(name, ""))
    if not (value.isascii() and value.isdigit() and len(value) < 17 and int(value) < _LARGEST_ID):
        raise InputError(f"Choose the {name.removesuffix('_id').replace('_', ' ')}.")
    return int(value)


def seconds(name: str, fields: Mapping[str, Any] | None = None) -> float:
    """The field `name` of the body, or of `fields`, which is a time in a recording."""
    value = parse_number(str((body() if fields is None else fields).get(name, "")))
    if value is None or not 0 <= value <= MAX_HOURS * 3600:
        raise InputError("Give each time as a number of seconds.")
    return round(value, 2)


def flag(name: str) -> bool:
    """Whether the box `name` is ticked."""
    return body().get(name) in (True, "on", "true", "1")
