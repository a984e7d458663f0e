"""Find the reading that Whisper nearly wrote instead."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from elva.records import Floats
from elva.text import words

CLOSE = math.log(0.4)  # a rival is at least this likely, against the reading that won
_LOOKED_AT = 6  # tokens at each step. The next best is often the same word in another case
_ARTICLES = frozenset("a an the el la los las un una".split())


def differ(one: str, other: str) -> bool:
    """Whether two texts differ in more than case, marks and articles."""
    return _content(one) != _content(other)


def closest_fork(
    tokens: Sequence[int], logits: Sequence[Floats], decode: Callable[[list[int]], str]
) -> list[int] | None:
    """Greedy `tokens` up to their least certain word, ending with that word's runner-up.

    Args:
        tokens: What was written.
        logits: The decoder's output at each of them, for each token of text.
        decode: Turns tokens into text.
    """
    fork, best = None, CLOSE
    for step, (token, row) in enumerate(zip(tokens, logits, strict=False)):
        if token >= len(row):
            continue
        odds = row - row[token]
        close = np.flatnonzero(odds > best)
        for other in close[np.argsort(-odds[close])][:_LOOKED_AT].tolist():
            if words(decode([other])) and differ(decode([token]), decode([other])):
                fork, best = [*tokens[:step], other], odds[other]
                break
    return fork


def runner_up(readings: Sequence[tuple[str, float]]) -> tuple[str, ...]:
    """Of a beam's texts and log probabilities, best first, the first close one with other words."""
    (text, best), *others = readings
    close = (other for other, total in others if total - best > CLOSE and differ(text, other))
    return tuple(close)[:1]


def _content(text: str) -> list[str]:
    return [word for word in words(text) if word not in _ARTICLES]
