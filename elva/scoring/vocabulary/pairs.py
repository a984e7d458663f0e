"""What the cross-encoder reads: an answer as the premise, and a definition as the hypothesis."""

from collections.abc import Sequence

from elva.scoring.vocabulary.answers import Answer
from elva.text import canonical

Pair = tuple[str, str]
MAX_TOKENS = 64


def pair_of(answer: Answer, definitions: Sequence[str]) -> Pair:
    """A definition is held against the first two of `definitions`, and a sentence against one."""
    word = canonical(answer.item.word)
    if answer.task == "definition":
        accepted = "; ".join(map(canonical, definitions[:2]))
        return f"{word} means {answer.english}", f"{word} means {accepted}"
    return answer.english, f"so {word} means {canonical(definitions[0])}"
