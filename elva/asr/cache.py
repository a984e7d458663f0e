"""The transcript cache: one small file an entry, so that it is safe on shared storage."""

import hashlib
import json
import logging
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from elva.errors import StorageError
from elva.storage import private_folder, write_atomic

log = logging.getLogger(__name__)

# Raise this when decoding, voice activity or session cutting changes what an entry would hold.
VERSION = 4


class TranscriptCache:
    """Entries are named by the audio's content, and list the children whom they belong to."""

    def __init__(self) -> None:
        self._warned = False

    def get(self, audio_digest: str, settings: str, student: str) -> Any:
        """The stored value, or None if there is none or it is damaged.

        Args:
            audio_digest: The audio's content.
            settings: All else that the value depends on.
            student: Who it is for. The entry is then theirs too, and is forgotten with them.
        """
        try:
            students, value = _read(_path(audio_digest, settings))
        except (OSError, ValueError):
            return None
        if student not in students:
            self.put(audio_digest, settings, value, *students, student)
        return value

    def put(self, audio_digest: str, settings: str, value: Any, *students: str) -> None:
        """Store `value` under `audio_digest` and `settings`, for `students`. A failure warns."""
        body = json.dumps([students, value]).encode()
        try:
            write_atomic(_path(audio_digest, settings), b"%08x" % zlib.crc32(body) + body)
        except (OSError, StorageError) as error:
            if not self._warned:
                log.warning("Transcripts are not being cached, so a rerun will be slow. %s", error)
            self._warned = True


def forget_transcripts(student: str, audio_digests: Collection[str]) -> int:
    """Delete the entries of `student` or `audio_digests`, and any too damaged to name a child."""
    removed = 0
    for path in private_folder("transcripts").glob("*/*"):
        try:
            theirs = path.name.partition("-")[0] in audio_digests or student in _read(path)[0]
        except ValueError:
            path.unlink()
            continue
        if theirs:
            path.unlink()
            removed += 1
    return removed


def _path(audio_digest: str, settings: str) -> Path:
    suffix = hashlib.sha256(f"{VERSION} {settings}".encode()).hexdigest()[:24]
    return private_folder("transcripts") / audio_digest[:2] / f"{audio_digest}-{suffix}"


def _read(path: Path) -> Any:
    content = path.read_bytes()
    if int(content[:8], 16) != zlib.crc32(content[8:]):
        raise ValueError("damaged entry")
    return json.loads(content[8:])
