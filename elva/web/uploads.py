"""Files from the browser, which elva's readers take from disk."""

import contextlib
import logging
import os
import re
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import flask

from elva.errors import InputError
from elva.files import MAX_FILE_BYTES

_LONGEST_NAME = 255  # bytes, on most file systems


def inside(folder: Path, name: str) -> Path:
    """Where the file that the browser calls `name` goes in `folder`."""
    parts = [part for part in PurePosixPath(name).parts if part.strip("/")]
    parts = [re.sub(r"[\\:\x00-\x1f]", "_", part) for part in parts]
    if not parts or ".." in parts or any(len(p.encode()) > _LONGEST_NAME for p in parts):
        raise InputError(f"{name!r} cannot be used as a file's name. Rename it.")
    return folder.joinpath(*parts)


def without(folder: Path, message: str) -> str:
    """`message` naming the files in `folder` as their owner knows them."""
    for place in (str(folder.resolve()), str(folder)):
        message = message.replace(place + os.sep, "").replace(place, "What you chose")
    return message


@contextlib.contextmanager
def document() -> Iterator[Path]:
    """The request's `file`, on disk for as long as it is being read."""
    flask.request.max_content_length = MAX_FILE_BYTES
    sent = flask.request.files.get("file")
    if not sent or not sent.filename:
        raise InputError("Choose a file.")
    with tempfile.TemporaryDirectory(prefix="elva-") as place:
        path = inside(Path(place), PurePosixPath(sent.filename).name)
        sent.save(path)
        try:
            yield path
        except InputError as error:
            raise InputError(without(Path(place), str(error))) from error


@contextlib.contextmanager
def remarks() -> Iterator[list[str]]:
    """Collects what elva's readers log in this thread, since nobody is watching the terminal."""
    said: list[str] = []
    reader = threading.get_ident()

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.thread == reader:
                said.append(record.getMessage())

    logger, collector = logging.getLogger("elva.intake"), Collector()
    logger.setLevel(logging.INFO)
    logger.addHandler(collector)
    try:
        yield said
    finally:
        logger.removeHandler(collector)
