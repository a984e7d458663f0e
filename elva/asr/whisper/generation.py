"""Turn encoded clips into text: greedily, by beam search, or after a prompt."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from elva.asr.recognizer import Transcript
from elva.asr.whisper.legibility import illegible, loops
from elva.asr.whisper.prompts import prompt_tokens
from elva.asr.whisper.rivals import closest_fork, differ, runner_up
from elva.records import Floats

FULL_WINDOW = 30
_TIMESTAMP_SECONDS = 0.02


@dataclass(frozen=True, eq=False)
class Encoded:
    """The encoder's `states` for `seconds` of speech in `window`. `blank` has its language."""

    states: Floats
    seconds: float
    blank: Transcript
    window: int

    @property
    def budget(self) -> int:
        """The most tokens that it may take."""
        return min(8 + 6 * self.window, 220)


class Generator:
    """The decoder of a faster-whisper model. The clips of one call share a window."""

    def __init__(self, whisper: Any) -> None:
        from faster_whisper.tokenizer import Tokenizer

        self._model = whisper.model
        multilingual = self._model.is_multilingual
        self._tokenizers = {
            language: Tokenizer(whisper.hf_tokenizer, multilingual, "transcribe", language)
            for language in (("en", "es") if multilingual else ("en",))
        }
        self._tokens = tokens = self._tokenizers["en"]
        control = (tokens.transcribe, tokens.translate, tokens.sot, tokens.sot_prev, tokens.sot_lm)
        self._suppressed = [*tokens.non_speech_tokens, *control, tokens.no_speech]
        self._allowed = np.where(np.isin(np.arange(tokens.eot), self._suppressed), -np.inf, 0)

    def greedy(self, clips: Sequence[Encoded]) -> list[Transcript]:
        """The likeliest token at each step. A rival follows the closest choice the other way."""
        outputs = self._generate(clips, list(map(self._start, clips)), return_logits_vocab=True)
        results = [self._read(clip, output) for clip, output in zip(clips, outputs, strict=True)]
        forks = {
            row: fork
            for row, output in enumerate(outputs)
            if not results[row].unsure and (fork := self._fork(clips[row], output))
        }
        starts = [[*self._start(clips[row]), *fork] for row, fork in forks.items()]
        followed = self._generate([clips[row] for row in forks], starts)
        for row, output in zip(forks, followed, strict=True):
            rival = self._read(clips[row], output)
            if not rival.garbled and differ(rival.text, results[row].text):
                results[row] = replace(results[row], rivals=(rival.text,))
        return results

    def search(self, clips: Sequence[Encoded], beam: int) -> list[Transcript]:
        """The best of `beam` readings, with the next as a rival if it is close."""
        results = []
        outputs = self._generate(clips, list(map(self._start, clips)), beam, num_hypotheses=beam)
        for clip, output in zip(clips, outputs, strict=True):
            readings = [self._read(clip, output, rank) for rank in range(len(output.scores))]
            totals = [
                (reading.text, reading.log_probability * len(tokens))
                for reading, tokens in zip(readings, output.sequences_ids, strict=True)
                if reading is readings[0] or not reading.garbled
            ]
            results.append(replace(readings[0], rivals=runner_up(totals)))
        return results

    def prompted(self, clips: Sequence[Encoded], prompts: Sequence[str]) -> list[Transcript]:
        """Greedy readings, as if each one of `prompts` had been said just before its clip."""
        by_length: dict[int, dict[int, list[int]]] = defaultdict(dict)
        for row, (clip, prompt) in enumerate(zip(clips, prompts, strict=True)):
            previous = prompt_tokens(prompt, clip.blank.language, self._tokens.encode)
            by_length[len(previous)][row] = [self._tokens.sot_prev, *previous, *self._start(clip)]
        results = {}
        for starts in by_length.values():
            outputs = self._generate([clips[row] for row in starts], list(starts.values()))
            for row, output in zip(starts, outputs, strict=True):
                results[row] = self._read(clips[row], output)
        return [results[row] for row in range(len(clips))]

    def _start(self, clip: Encoded) -> list[int]:
        # Timestamps keep a short window from looping. The full window does not need them.
        ending = [self._tokens.no_timestamps] if clip.window == FULL_WINDOW else []
        return [*self._tokenizers[clip.blank.language].sot_sequence, *ending]

    def _generate(
        self, clips: Sequence[Encoded], starts: list[list[int]], beam: int = 1, **options: Any
    ) -> Any:
        if not clips:
            return []
        return self._model.generate(
            storage(np.stack([clip.states for clip in clips])),
            starts,
            beam_size=beam,
            max_length=2 * clips[0].budget,  # CTranslate2 generates at most half of this
            return_scores=True,
            suppress_tokens=self._suppressed,
            **options,
        )

    def _read(self, clip: Encoded, output: Any, rank: int = 0) -> Transcript:
        tokens = output.sequences_ids[rank]
        kept, reached = spoken_tokens(tokens, self._tokens.timestamp_begin, clip.seconds)
        text = self._tokens.decode(kept).strip()
        ran_out = len(tokens) >= clip.budget and not reached
        unread = loops(text) or illegible(text) or not text
        garbled = ran_out or unread or not (reached or clip.window == FULL_WINDOW)
        return replace(clip.blank, text=text, log_probability=output.scores[rank], garbled=garbled)

    def _fork(self, clip: Encoded, output: Any) -> list[int] | None:
        tokens, first_timestamp = output.sequences_ids[0], self._tokens.timestamp_begin
        kept, _ = spoken_tokens(tokens, first_timestamp, clip.seconds)
        last = [step for step, token in enumerate(tokens) if token < first_timestamp][len(kept) - 1]
        logits = [_array(row) for row in output.logits[0][: last + 1]]
        return closest_fork(tokens, logits, self._allowed, self._tokens.decode)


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


def storage(array: Floats) -> Any:
    """`array` as CTranslate2 takes it."""
    import ctranslate2

    return ctranslate2.StorageView.from_array(np.ascontiguousarray(array))


def _array(stored: Any) -> Floats:
    import ctranslate2

    here = stored.to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu)
    return np.array(here).ravel()
