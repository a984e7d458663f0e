"""Tell a transcript from what Whisper writes when it cannot hear."""

import re
import unicodedata
import zlib

from elva.text import words

_REPEATED = re.compile(r"(.{10,}?)\1{3}")  # a short word takes more than four turns to match


def loops(text: str) -> bool:
    """Whether `text` repeats itself enough to be worth decoding again. A child may do so too."""
    return _compression(text) > 2


def illegible(text: str) -> bool:
    """Whether `text` is in a script other than Latin, or is plainly a stuck decoder's."""
    foreign = any(
        unicodedata.category(letter) in ("Lu", "Ll", "Lo")
        and not unicodedata.name(letter, "").startswith("LATIN")
        for letter in unicodedata.normalize("NFKD", text)
    )
    broken = "\N{REPLACEMENT CHARACTER}" in text  # part of another script's letter
    stuck = _compression(text) > 2.4 or _REPEATED.search(" ".join(words(text)) + " ")
    return foreign or broken or bool(stuck)


def _compression(text: str) -> float:
    data = text.encode()
    return len(data) / len(zlib.compress(data))
