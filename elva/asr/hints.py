"""What a recogniser may be told about a clip: the word that was asked, and never its meaning."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rapidfuzz import fuzz

from elva.asr.recognizer import Transcript
from elva.text import fold, is_form_of, words
from elva.words import bank
from elva.words.items import Item

_ALIKE = 50  # of 100, in spelling
_LONGEST = 4  # words, in one of its forms


@dataclass(frozen=True)
class Hint:
    """The target word, in the forms that a child may say it in.

    Args:
        word: As the teacher wrote it.
        spanish: Its Spanish forms.
        confused: Other words that children take it for, in either language.
        expected: Whether a good answer has the word, as a sentence does.
        base: The bank's spelling, if that is another.
    """

    word: str
    spanish: tuple[str, ...] = ()
    confused: tuple[str, ...] = ()
    expected: bool = True
    base: str = ""

    @classmethod
    def of(cls, item: Item, task: str) -> "Hint":
        """The hint for an answer to `item` and `task`."""
        senses = bank.senses_of(item.base or item.word)
        # An item's forms have lost their accents, which Whisper would copy.
        spelt = {fold(form): form for sense in senses for form in sense.spanish}
        confused = (word for sense in senses for word in (*sense.confused, *sense.confused_spanish))
        spanish = tuple(spelt.get(form, form) for form in item.spanish)
        return cls(item.word, spanish, tuple(confused), task != "definition", item.base)

    def is_in(self, text: str) -> bool:
        """Whether `text` has the word, inflected or in Spanish."""
        if Item(self.word, (), base=self.base).is_used_in(words(text)):
            return True
        return any(_has(text, form, inflected=True) for form in self.spanish)

    def weigh(self, plain: Transcript, hinted: str) -> Transcript:
        """One transcript from a `plain` hearing without the word, and a `hinted` text with it.

        The other reading stays as a rival. A hint makes Whisper sure of itself, so the evidence
        stays that of the plain hearing. So does the text, if it has a word that children do
        confuse with this one: that confusion is what the test looks for.
        """
        hinted = hinted[:1].upper() + hinted[1:]
        if any(_has(plain.text, w) and not _has(hinted, w) for w in self.confused):
            return replace(plain, rivals=(hinted,))
        return replace(plain, text=hinted, rivals=(plain.text,))

    def sound_alikes(self) -> list[str]:
        """Those of the confused words that Whisper might take for this one."""
        return [word for word in self.confused if fuzz.ratio(word, self.word) >= _ALIKE]

    def swapped(self, text: str, others: Sequence[str]) -> list[str]:
        """`text` with each of `others` wherever it has the word, bare and with the same ending."""
        spans = [found.span() for found in re.finditer(r"\w+", text)]
        runs = sorted(
            ((a, b) for n, (a, _) in enumerate(spans) for _, b in spans[n : n + _LONGEST]),
            key=lambda run: run[1] - run[0],
        )
        said: list[tuple[int, int]] = []
        for start, end in runs:
            if all(end <= a or b <= start for a, b in said) and self.is_in(text[start:end]):
                said.append((start, end))
        texts = []
        for other, inflected in itertools.product(others, (False, True)):
            changed = text
            for start, end in sorted(said, reverse=True):
                word = self._ending_like(text[start:end], other) if inflected else other
                word = word.capitalize() if text[start].isupper() else word
                changed = changed[:start] + word + changed[end:]
            texts.append(changed)
        return [each for each in dict.fromkeys(texts) if each != text]

    def _ending_like(self, said: str, other: str) -> str:
        for ending in ("ing", "ed", "s"):
            if said.lower().endswith(ending) and not self.word.endswith(ending):
                return (other if ending == "s" else other.removesuffix("e")) + ending
        return other


def _has(text: str, phrase: str, inflected: bool = False) -> bool:
    tokens, parts = words(text), words(phrase)
    return bool(parts) and any(
        all(
            token == part or (inflected and is_form_of(token, part))
            for token, part in zip(tokens[start:], parts, strict=False)
        )
        for start in range(len(tokens) - len(parts) + 1)
    )
