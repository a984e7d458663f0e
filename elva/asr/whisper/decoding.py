"""Decode clips in batches, spending more only on those that are unclear or lack their word."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from elva.asr.audio import RATE
from elva.asr.hints import Hint
from elva.asr.recognizer import Transcript
from elva.asr.whisper import languages
from elva.asr.whisper.engine import FULL_WINDOW, Engine
from elva.asr.whisper.generation import Encoded, Generator
from elva.asr.whisper.legibility import illegible
from elva.asr.whisper.prompts import obeys, prompts_for
from elva.errors import ModelError
from elva.records import Floats

_SECONDS_HELD = 160  # of encoded sound, by all workers together, which bounds memory
_FEWEST_SECONDS = 40  # for each, since small batches are slow
_SILENCE_SECONDS = 2.5  # about as much memory as a clip's margin and silence take


@dataclass(frozen=True)
class Decoding:
    """Everything that can change a transcript, and so part of the cache key."""

    language: str = ""
    margin: float = 0.8  # seconds of silence after the clip. With less, endings are lost
    second_margin: float = 3.0
    beam_below: float = -0.9  # mean log probabilities under which more effort is spent
    again_below: float = -1.3
    beam: int = 5

    def unclear(self, heard: Transcript) -> bool:
        """Whether what was `heard` is worth hearing again."""
        return heard.garbled or heard.log_probability < self.again_below


class Decoder:
    """Transcribes with `engine`, on that many `workers`.

    Workers of one thread each are faster than one worker of many, and they round the same way on
    any number of cores.
    """

    def __init__(self, engine: Engine, workers: int) -> None:
        self._engine, self._workers, self._generator = engine, workers, Generator(engine)

    def transcribe(
        self, clips: Sequence[Floats], hints: Sequence[Hint | None], options: Decoding
    ) -> list[Transcript]:
        """One transcript for each of `clips` and its one of `hints`, decoded with `options`."""
        if options.language == "es" and not self._engine.vocabulary.multilingual:
            raise ModelError(
                "This Whisper model knows only English, so it cannot hear Spanish. Leave out "
                "--language es, or choose a multilingual model such as --asr small."
            )

        def run(rows: list[int]) -> list[tuple[int, Transcript]]:
            picked = [clips[row] for row in rows], [hints[row] for row in rows]
            return list(zip(rows, self._batch(*picked, options), strict=True))

        with ThreadPoolExecutor(self._workers) as pool:
            decoded = dict(pair for pairs in pool.map(run, self._batches(clips)) for pair in pairs)
        return [decoded[index] for index in range(len(clips))]

    def _batches(self, clips: Sequence[Floats]) -> list[list[int]]:
        """As many for each worker, and dealt like cards so that they finish together."""
        seconds = [len(clip) / RATE + _SILENCE_SECONDS for clip in clips]
        held = FULL_WINDOW * len(clips) if self._engine.whole_window else sum(seconds)
        rounds = math.ceil(held / max(_SECONDS_HELD, _FEWEST_SECONDS * self._workers))
        count = min(rounds * self._workers, len(clips))
        by_length = sorted(range(len(clips)), key=seconds.__getitem__)
        return [by_length[first::count] for first in range(count)]

    def _batch(
        self, clips: list[Floats], hints: list[Hint | None], options: Decoding
    ) -> list[Transcript]:
        encoded, results = self._hear(clips, options.margin, options)
        rows = [row for row, result in enumerate(results) if options.unclear(result)]
        if rows and not self._engine.whole_window:
            again = self._hear([clips[row] for row in rows], options.second_margin, options)
            for row, clip, second in zip(rows, *again, strict=True):
                encoded[row], results[row] = clip, _second_hearing(results[row], second)
        results = self._with_hints(encoded, results, hints)
        # With no text, the clip goes to a person and gets no score.
        return [replace(r, text="") if illegible(r.text) else r for r in results]

    def _hear(
        self, clips: list[Floats], margin: float, options: Decoding
    ) -> tuple[list[Encoded], list[Transcript]]:
        states, seconds = self._engine.encode(clips, margin), [len(clip) / RATE for clip in clips]
        blanks = languages.choose(self._engine, states, seconds, options.language)
        encoded = list(map(Encoded, states, seconds, blanks))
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
        return encoded, results

    def _with_hints(
        self, encoded: list[Encoded], plain: list[Transcript], hints: list[Hint | None]
    ) -> list[Transcript]:
        """A hint is given only where its word was not heard, and counts only if it then is."""
        results = list(plain)
        waiting = {
            row: (hint, prompts_for(hint, plain[row].language))
            for row, hint in enumerate(hints)
            if hint and plain[row].text and not hint.is_in(plain[row].text)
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


def _second_hearing(first: Transcript, second: Transcript) -> Transcript:
    """`second`, unless only `first` can be read. That one is then in doubt."""
    if illegible(second.text) and not illegible(first.text):
        return replace(first, garbled=True)
    return replace(second, switched=first.switched or second.switched)
