"""Decode clips in batches, spending more only on those that are unclear or lack their word."""

import itertools
import math
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from elva.asr.audio import RATE
from elva.asr.hints import Hint
from elva.asr.recognizer import Transcript
from elva.asr.whisper import languages
from elva.asr.whisper.engine import FULL_WINDOW, Engine, States
from elva.asr.whisper.generation import Encoded, Generator
from elva.asr.whisper.legibility import illegible
from elva.asr.whisper.prompts import obeys, prompts_for
from elva.errors import ModelError
from elva.records import Floats

_SECONDS_HELD = 128  # of encoded sound, at 3.7 MB a second for whisper-small
_SECONDS_A_WORKER = 30  # if that makes more, since a small batch decodes slowly


@dataclass(frozen=True)
class Decoding:
    """Everything that can change a transcript, and so part of the cache key."""

    language: str = ""
    margin: float = 0.8  # seconds of silence after the clip. With less, endings are lost
    second_margin: float = 3.0
    beam_below: float = -0.9  # mean log probabilities under which more effort is spent
    again_below: float = -1.3
    beam: int = 5
    confusable: float = -3.5  # the log odds from which a sound-alike is a second reading

    def unclear(self, heard: Transcript) -> bool:
        """Whether what was `heard` is worth hearing again."""
        return heard.garbled or heard.log_probability < self.again_below


class Decoder:
    """Transcribes with `engine`, on that many `workers`.

    Workers of one thread each are faster than one worker of many, and they round the same way on
    any number of cores. A second call may come while one is running, and keeps them all busy.
    """

    def __init__(self, engine: Engine, workers: int) -> None:
        self._engine, self._workers, self._generator = engine, workers, Generator(engine)
        self._pool, self._turn = ThreadPoolExecutor(workers), threading.Lock()

    def transcribe(
        self, clips: Sequence[Floats], hints: Sequence[Hint | None], options: Decoding
    ) -> list[Transcript]:
        """One transcript for each of `clips` and its one of `hints`, decoded with `options`."""
        if options.language == "es" and not self._engine.vocabulary.multilingual:
            raise ModelError(
                "This Whisper model knows only English, so it cannot hear Spanish. Leave out "
                "--language es, or choose a multilingual model such as --asr small."
            )

        results: list[Transcript] = []
        for rows in self._rounds(clips, options.margin):
            results += self._round(clips[rows], hints[rows], options.margin, options)
        unclear = [row for row, result in enumerate(results) if options.unclear(result)]
        again = [] if self._engine.whole_window else unclear
        for part in self._rounds([clips[row] for row in again], options.second_margin):
            picked = [clips[row] for row in again[part]], [hints[row] for row in again[part]]
            heard = self._round(*picked, options.second_margin, options)
            for row, second in zip(again[part], heard, strict=True):
                results[row] = _second_hearing(results[row], second)
        # With no text, the clip goes to a person and gets no score.
        return [replace(r, text="") if illegible(r.text) else r for r in results]

    def _rounds(self, clips: Sequence[Floats], margin: float) -> list[slice]:
        """Even shares of `clips`, each about as much as may be held at once."""
        whole = self._engine.whole_window
        seconds = np.cumsum([FULL_WINDOW if whole else len(c) / RATE + margin for c in clips])
        if not len(seconds):
            return []
        count = math.ceil(seconds[-1] / max(_SECONDS_HELD, _SECONDS_A_WORKER * self._workers))
        ends = np.searchsorted(seconds, np.linspace(0, seconds[-1], count + 1), "right").tolist()
        return [slice(start, end) for start, end in itertools.pairwise(ends) if start < end]

    def _round(
        self,
        clips: Sequence[Floats],
        hints: Sequence[Hint | None],
        margin: float,
        options: Decoding,
    ) -> list[Transcript]:
        """A CPU encodes fastest one clip at a time. It is the decoder that needs a batch."""
        order = sorted(range(len(clips)), key=lambda row: -len(clips[row]))  # to finish together
        states: dict[int, States] = {}

        def decode(rows: list[int]) -> list[tuple[int, Transcript]]:
            own, seconds = [states.pop(r) for r in rows], [len(clips[r]) / RATE for r in rows]
            batch = languages.choose(self._engine, own, seconds, options.language)
            asked = [hints[row] for row in rows]
            heard = self._with_hints(batch, self._plain(batch, options), asked)
            weighed = map(self._with_confusion, batch, heard, asked, itertools.repeat(options))
            return list(zip(rows, weighed, strict=True))

        batches = (order[first :: self._workers] for first in range(min(self._workers, len(order))))
        with self._turn:  # another round is encoded only behind this one's decoding, for memory
            encoded = self._pool.map(lambda row: self._engine.encode(clips[row], margin), order)
            states.update(zip(order, encoded, strict=True))
            decoding = self._pool.map(decode, batches)
        decoded = dict(itertools.chain.from_iterable(decoding))
        return [decoded[row] for row in range(len(clips))]

    def _plain(self, encoded: list[Encoded], options: Decoding) -> list[Transcript]:
        results = self._generator.greedy(encoded)
        unsure = [
            row
            for row, result in enumerate(results)
            if result.garbled or result.log_probability < options.beam_below
        ]
        searched = self._generator.search([encoded[row] for row in unsure], options.beam)
        for row, result in zip(unsure, searched, strict=True):
            if results[row].garbled or not result.garbled:  # a beam favours loops
                results[row] = _second_hearing(results[row], result)
        heard = zip(encoded, results, strict=True)
        return [languages.with_dropped_half(self._engine, *each) for each in heard]

    def _with_hints(
        self, encoded: list[Encoded], plain: list[Transcript], hints: list[Hint | None]
    ) -> list[Transcript]:
        """A hint is given only where its word was not heard, and counts only if it then is."""
        results = list(plain)
        waiting = {
            row: (hint, prompts_for(hint, plain[row].language))
            for row, hint in enumerate(hints)
            if hint and plain[row].text and not hint.is_in(plain[row].text)
            if self._generator.considered(encoded[row], (hint.word, *hint.spanish))
        }
        while waiting:
            prompts = [untried.pop(0) for _, untried in waiting.values()]
            hinted = self._generator.prompted([encoded[row] for row in waiting], prompts)
            for row, prompt, heard in zip(list(waiting), prompts, hinted, strict=True):
                hint, untried = waiting[row]
                sound = not heard.garbled and not obeys(prompt, heard.text, plain[row].text)
                if found := sound and hint.is_in(heard.text):
                    results[row] = hint.weigh(plain[row], heard.text)
                if found or not untried:
                    del waiting[row]
        return results

    def _with_confusion(
        self, clip: Encoded, heard: Transcript, hint: Hint | None, options: Decoding
    ) -> Transcript:
        """Whisper mends "the volcano will interrupt" unasked. So that sentence is weighed too."""
        if not (hint and hint.expected and hint.is_in(heard.text)):
            return heard
        alike = [word for word in hint.sound_alikes() if self._generator.considered(clip, [word])]
        if not (others := hint.swapped(heard.text, alike)):
            return heard
        odds = self._generator.odds(clip, heard.text, others)
        close = [others[odds.argmax()]] if odds.max() > options.confusable else []
        return replace(heard, rivals=tuple(dict.fromkeys((*close, *heard.rivals))))


def _second_hearing(first: Transcript, second: Transcript) -> Transcript:
    """`second`, unless only `first` can be read. That one is then in doubt."""
    if illegible(second.text) and not illegible(first.text):
        return replace(first, garbled=True)
    return replace(second, switched=first.switched or second.switched)
