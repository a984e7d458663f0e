"""elva app --classroom"""

import logging
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    import flask

log = logging.getLogger(__name__)

Command = TypeVar("Command", bound=Callable[..., Any])
_PORT = 8443
_OPTIONS = (
    click.option(
        "--classroom", is_flag=True, help="Also let tablets on this network record, over HTTPS."
    ),
    click.option(
        "--classroom-address",
        metavar="IP",
        help="Where they reach it.  [default: this computer's local address]",
    ),
    click.option("--classroom-port", type=click.IntRange(0, 65535), help=f"[default: {_PORT}]"),
)


def options(command: Command) -> Command:
    """`command` with the options that `open_room` takes."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def open_room(
    teacher: "flask.Flask",
    classroom: bool,
    classroom_address: str | None,
    classroom_port: int | None,
) -> None:
    """With `classroom`, serve the room for the `teacher`'s app until the command ends."""
    if not classroom:
        if (classroom_address, classroom_port) != (None, None):
            raise click.UsageError("Add --classroom to serve the room.")
        return
    from elva.web.classroom.address import room_address
    from elva.web.classroom.room import Room

    port = _PORT if classroom_port is None else classroom_port
    room = Room(teacher.extensions["elva"], room_address(classroom_address), port)
    click.get_current_context().call_on_close(room.close)
    teacher.extensions["room"] = room
    log.info("Tablets can reach %s. For their code, open Give the test, Use tablets.", room.link)
