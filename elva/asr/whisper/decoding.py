"""Batched Whisper decoding on CTranslate2, with an encoder window fitted to each clip."""

import math
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from elva.asr.audio import RATE
from elva.asr.recognizer import Transcript
from elva.asr.whisper.legibility import illegible, loops
from elva.errors import ModelError
from elva.records import Floats

FULL_WINDOW = 30
_BATCH_SECONDS = 56  # of window in one batch, which bounds memory
_TIMESTAMP_SECONDS = 0.02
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


class Decoder:
    """The converted model in `folder`, loaded on `device` to use that many `threads`."""

    def __init__(self, folder: str, device: str, threads: int) -> None:
        from faster_whisper import WhisperModel
        from faster_whisper.tokenizer import Tokenizer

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
        multilingual = self._model.is_multilingual
        self._tokenizers = {
            language: Tokenizer(self._whisper.hf_tokenizer, multilingual, "transcribe", language)
            for language in (("en", "es") if multilingual else ("en",))
        }
        self._tokens = tokens = self._tokenizers["en"]
        control = (tokens.transcribe, tokens.translate, tokens.sot, tokens.sot_prev, tokens.sot_lm)
        self._suppressed = [*tokens.non_speech_tokens, *control, tokens.no_speech]
        # A GPU that lacks a library loads the model, and fails only when it computes.
        silence = self._whisper.feature_extractor(np.zeros(RATE, np.float32), padding=0)
        probe = self._model.encode(_storage(silence[None]), to_cpu=True)
        self._loops_in_short_windows = probe.shape[-1] >= _LARGE_WIDTH

    def transcribe(self, clips: Sequence[Floats], options: Decoding) -> list[Transcript]:
        """One transcript for each of `clips`, decoded with `options`."""
        if options.language == "es" and "es" not in self._tokenizers:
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
            results = self._batch([clips[index] for index in members], window, options)
            for row, result in enumerate(results):
                unclear = result.garbled or result.log_probability < options.full_window_below
                if unclear and window < FULL_WINDOW:
                    (again,) = self._batch([clips[members[row]]], FULL_WINDOW, options)
                    results[row] = _second_hearing(result, again)
            # With no text, the clip goes to a person and gets no score.
            results = [replace(r, text="") if illegible(r.text) else r for r in results]
            return list(zip(members, results, strict=True))

        with ThreadPoolExecutor(self._workers) as pool:
            decoded = dict(pair for pairs in pool.map(run, batches) for pair in pairs)
        return [decoded[index] for index in range(len(clips))]

    def _batch(self, clips: list[Floats], window: int, options: Decoding) -> list[Transcript]:
        extract = self._whisper.feature_extractor
        spectra = [extract(np.pad(c, (0, window * RATE - len(c))), padding=0) for c in clips]
        # A CPU encodes fastest one clip at a time, in cache. It is the decoder that needs a batch.
        parts = [[s] for s in spectra] if self._model.device == "cpu" else [spectra]
        states = np.vstack([self._model.encode(_storage(np.stack(p)), to_cpu=True) for p in parts])
        blanks = self._languages(_storage(states), len(clips), options.language)
        seconds = [len(clip) / RATE for clip in clips]
        if window == FULL_WINDOW:  # where greedy decoding invents
            return self._generate(_storage(states), blanks, seconds, window, options.beam)
        results = self._generate(_storage(states), blanks, seconds, window, 1)
        unsure = [
            row
            for row, result in enumerate(results)
            if result.garbled or result.log_probability < options.beam_below
        ]
        if unsure:
            picked = [blanks[row] for row in unsure], [seconds[row] for row in unsure]
            searched = self._generate(_storage(states[unsure]), *picked, window, options.beam)
            for row, result in zip(unsure, searched, strict=True):
                if results[row].garbled or not result.garbled:  # a beam favours loops
                    results[row] = _second_hearing(results[row], result)
        return results

    def _languages(self, encoded: Any, count: int, fixed: str) -> list[Transcript]:
        """Transcripts that so far hold only the choice between English and Spanish."""
        if fixed or len(self._tokenizers) == 1:
            return [Transcript("", fixed or "en")] * count
        blanks = []
        for odds in map(dict, self._model.detect_language(encoded)):
            if not odds:
                raise ModelError(
                    "This converted Whisper model lists no languages to choose from. Give "
                    "--language, or delete the converted copy so that elva makes it again."
                )
            spanish = odds["<|es|>"] / max(odds["<|es|>"] + odds["<|en|>"], 1e-12)
            blanks.append(
                Transcript("", "es" if spanish > 0.5 else "en", max(spanish, 1 - spanish))
            )
        return blanks

    def _generate(
        self, encoded: Any, blanks: list[Transcript], seconds: list[float], window: int, beam: int
    ) -> list[Transcript]:
        # Timestamps keep a short window from looping. The full window does not need them.
        ending = [self._tokens.no_timestamps] if window == FULL_WINDOW else []
        prompts = [[*self._tokenizers[blank.language].sot_sequence, *ending] for blank in blanks]
        budget = min(8 + 6 * window, 220)
        outputs = self._model.generate(
            encoded,
            prompts,
            beam_size=beam,
            max_length=2 * budget,  # CTranslate2 generates at most half of this
            return_scores=True,
            suppress_tokens=self._suppressed,
        )
        results = []
        for blank, output, length in zip(blanks, outputs, seconds, strict=True):
            tokens = output.sequences_ids[0]
            kept, reached = spoken_tokens(tokens, self._tokens.timestamp_begin, length)
            text = self._tokens.decode(kept).strip()
            ran_out = len(tokens) >= budget and not reached
            unread = loops(text) or illegible(text) or not text
            garbled = ran_out or unread or not (reached or ending)
            results.append(
                replace(blank, text=text, log_probability=output.scores[0], garbled=garbled)
            )
        return results


def spoken_tokens(
    tokens: Sequence[int], first_timestamp: int, seconds: float
) -> tuple[list[int], bool]:
    """The text up to the clip's end, and whether decoding got there. What follows is invented.

    Args:
        tokens: What Whisper wrote.
        first_timestamp: The id of the token for 0 seconds.
        seconds: The clip's length.
    """
    kept: list[int] = []
    reached = False
    for token in tokens:
        if token < first_timestamp:
            kept.append(token)
        elif kept and (left := seconds - (token - first_timestamp) * _TIMESTAMP_SECONDS) < 1.5:
            reached = True
            if left < 0.75:
                break
    return kept, reached


def _second_hearing(first: Transcript, second: Transcript) -> Transcript:
    """`second`, unless only `first` can be read. That one is then in doubt."""
    if illegible(second.text) and not illegible(first.text):
        return replace(first, garbled=True)
    return second


def _storage(array: Floats) -> Any:
    import ctranslate2

    return ctranslate2.StorageView.from_array(np.ascontiguousarray(array))
