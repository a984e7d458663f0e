"""Batched Whisper decoding on CTranslate2, with an encoder window fitted to each clip."""

import math
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from elva.asr.audio import RATE
from elva.asr.hints import Hint
from elva.asr.recognizer import Transcript
from elva.asr.whisper import languages
from elva.asr.whisper.generation import FULL_WINDOW, Encoded, Generator, storage
from elva.asr.whisper.legibility import illegible
from elva.asr.whisper.prompts import obeys, prompts_for
from elva.errors import ModelError
from elva.records import Floats

_BATCH_SECONDS = 56  # of window in one batch, which bounds memory
_LARGE_WIDTH = 1280  # of the encoder in large, in turbo, and in whatever is tuned from them


@dataclass(frozen=True)
class Decoding:
    """Everything that can change a transcript, and so part of the cache key."""

    language: str = ""
    margin: float = 2.5  # seconds of silence after the clip
    shortest_window: int = 5
    beam_below: float = -0.9  # mean log probabilities under which more effort is spent
    full_window_below: float = -1.3
    beam: int = 5

    def window(self, clip: Floats) -> int:
        """There is no length mask, so only the clip's own length may choose its window."""
        wanted = max(self.shortest_window, math.ceil(len(clip) / RATE + self.margin))
        return min(wanted, FULL_WINDOW)

    def needs_full_window(self, heard: Transcript, window: int) -> bool:
        """Whether what was `heard` in `window` is so unclear that it is heard again."""
        unclear = heard.garbled or heard.log_probability < self.full_window_below
        return unclear and window < FULL_WINDOW


class Decoder:
    """The converted model in `folder`, loaded on `device` to use that many `threads`."""

    def __init__(self, folder: str, device: str, threads: int) -> None:
        from faster_whisper import WhisperModel

        # Workers of one thread each are faster than one worker of many, and they round the same
        # way on any number of cores.
        self._workers = threads if device == "cpu" else 1
        self._whisper = WhisperModel(
            folder,
            device=device,
            compute_type="int8",
            cpu_threads=1,
            num_workers=self._workers,
            local_files_only=True,
        )
        self._model = self._whisper.model
        self._generator = Generator(self._whisper)
        # A GPU that lacks a library loads the model, and fails only when it computes.
        silence = self._whisper.feature_extractor(np.zeros(RATE, np.float32), padding=0)
        probe = self._model.encode(storage(silence[None]), to_cpu=True)
        self._loops_in_short_windows = probe.shape[-1] >= _LARGE_WIDTH

    def transcribe(
        self, clips: Sequence[Floats], hints: Sequence[Hint | None], options: Decoding
    ) -> list[Transcript]:
        """One transcript for each of `clips` and its one of `hints`, decoded with `options`."""
        if options.language == "es" and not self._model.is_multilingual:
            raise ModelError(
                "This Whisper model knows only English, so it cannot hear Spanish. Leave out "
                "--language es, or choose a multilingual model such as --asr small."
            )
        if self._loops_in_short_windows:
            options = replace(options, shortest_window=FULL_WINDOW)
        by_window = defaultdict(list)
        for index, clip in enumerate(clips):
            by_window[options.window(clip)].append(index)
        share = math.ceil(len(clips) / self._workers)
        batches = [
            (window, part.tolist())
            for window, members in by_window.items()
            for size in [min(_BATCH_SECONDS // window, share)]
            for part in np.array_split(members, math.ceil(len(members) / size))
        ]
        batches.sort(key=lambda batch: -batch[0] * len(batch[1]))  # so workers finish together

        def run(batch: tuple[int, list[int]]) -> list[tuple[int, Transcript]]:
            window, members = batch
            picked = [clips[index] for index in members], [hints[index] for index in members]
            results = self._batch(*picked, window, options)
            for row, index in enumerate(members):
                if options.needs_full_window(results[row], window):
                    (again,) = self._batch([clips[index]], [hints[index]], FULL_WINDOW, options)
                    results[row] = _second_hearing(results[row], again)
            # With no text, the clip goes to a person and gets no score.
            results = [replace(r, text="") if illegible(r.text) else r for r in results]
            return list(zip(members, results, strict=True))

        with ThreadPoolExecutor(self._workers) as pool:
            decoded = dict(pair for pairs in pool.map(run, batches) for pair in pairs)
        return [decoded[index] for index in range(len(clips))]

    def _batch(
        self, clips: list[Floats], hints: list[Hint | None], window: int, options: Decoding
    ) -> list[Transcript]:
        extract = self._whisper.feature_extractor
        spectra = [extract(np.pad(c, (0, window * RATE - len(c))), padding=0) for c in clips]
        # A CPU encodes fastest one clip at a time, in cache. It is the decoder that needs a batch.
        parts = [[s] for s in spectra] if self._model.device == "cpu" else [spectra]
        states = np.vstack([self._model.encode(storage(np.stack(p)), to_cpu=True) for p in parts])
        seconds = [len(clip) / RATE for clip in clips]
        if self._model.is_multilingual:
            blanks = languages.choose(self._detect, states, seconds, options.language)
        else:
            blanks = [Transcript("")] * len(clips)
        encoded = [Encoded(*each, window) for each in zip(states, seconds, blanks, strict=True)]
        results = self._plain(encoded, options)
        hints = [
            None if options.needs_full_window(result, window) else hint
            for result, hint in zip(results, hints, strict=True)
        ]
        return self._with_hints(encoded, results, hints)

    def _detect(self, states: Floats) -> list[dict[str, float]]:
        found = self._model.detect_language(storage(states))
        return [{token.strip("<|>"): chance for token, chance in row} for row in found]

    def _plain(self, encoded: list[Encoded], options: Decoding) -> list[Transcript]:
        if encoded[0].window == FULL_WINDOW:  # where greedy decoding invents
            return self._generator.search(encoded, options.beam)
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
        return results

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
