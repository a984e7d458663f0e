"""What tells one answer, or one child's name, from another."""

import hashlib
import re
import unicodedata
from collections.abc import Callable

from elva.errors import InputError
from elva.records import Response
from elva.store.codec import storable
from elva.text import fold

MAX_NAME_CHARACTERS = 200


def content_of(response: Response) -> str:
    """A hash of the recording or the typed text of `response`, whatever it is labelled."""
    return _short(
        (response.audio_digest or response.file) if response.file else response.transcript
    )


def slot_of(response: Response) -> str:
    """A hash of the labels of `response`, as format 1 made it."""
    return _short((response.student, response.wave, response.word, response.task))


def new_key(response: Response, taken: Callable[[str], bool]) -> str:
    """An id for `response` that is not `taken`. It never changes, though its labels may."""
    stem, count = f"{slot_of(response)}-{content_of(response)}", 0
    while taken(f"{stem}-{count}"):
        count += 1
    return f"{stem}-{count}"


def tidy(name: str) -> str:
    """`name` as it is stored."""
    return unicodedata.normalize("NFC", storable(name)).strip()


def checked(name: str, what: str) -> str:
    """A `name` that a person has typed for a `what`, tidied."""
    if not 0 < len(name := tidy(name)) <= MAX_NAME_CHARACTERS:
        raise InputError(f"A {what}'s name needs 1 to {MAX_NAME_CHARACTERS} characters.")
    return name


def same_name(name: str) -> str:
    """What `name` shares with its spellings in another case or without leading zeros."""
    return re.sub(r"(?<![\d.])0+(?=\d)", "", " ".join(tidy(name).casefold().split()))


def similar_name(name: str) -> str:
    """As `same_name`, and without the accents and punctuation of `name`. Only enough to ask."""
    return "".join(re.findall(r"[^\W_]+", same_name(re.sub(r"(?<=\d)\.0$", "", fold(name)))))


def _short(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]
