"""The engine for a GPU and for large models: CTranslate2, on all 30 seconds."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from elva.asr.audio import RATE
from elva.asr.whisper.engine import FULL_WINDOW, Hypothesis, Vocabulary
from elva.records import Floats

_SILENT_STATES = 400  # eight seconds, which no clip reaches


class FullWindow:
    """The converted model in `folder`, on `device`, for that many `workers` at once."""

    whole_window = True

    def __init__(self, folder: Path, device: str, workers: int) -> None:
        from faster_whisper import WhisperModel

        whisper = WhisperModel(
            str(folder),
            device=device,
            compute_type="int8",
            cpu_threads=1,
            num_workers=workers,
            local_files_only=True,
        )
        self._model, self._extract = whisper.model, whisper.feature_extractor
        self.vocabulary = Vocabulary(folder, self._model.is_multilingual)
        # A GPU that lacks a library loads the model, and fails only when it computes.
        silence = self._extract(np.zeros(RATE, np.float32), padding=0)
        self._model.encode(_stored([silence]), to_cpu=True)

    def encode(self, clip: Floats, margin: float) -> Floats:
        """`clip`, with silence after it to the end of the window."""
        spectrum = self._extract(np.pad(clip, (0, FULL_WINDOW * RATE - len(clip))), padding=0)
        return np.asarray(np.array(self._model.encode(_stored([spectrum]), to_cpu=True))[0])

    def part(self, states: Floats, start: int, end: int) -> Floats:
        """A stretch of a clip, and silence from the window's end."""
        return np.vstack([states[start:end], states[-_SILENT_STATES:]])

    def detect(self, clips: Sequence[Floats]) -> list[dict[str, float]]:
        """How likely each of `clips` is to be in each language."""
        found = (self._model.detect_language(_stored([clip]))[0] for clip in clips)
        return [{token.strip("<|>"): chance for token, chance in row} for row in found]

    def likelihoods(
        self, clips: Sequence[Floats], texts: Sequence[list[int]], language: str
    ) -> Floats:
        """The log probability that each of `clips` begins with its one of `texts`, in tokens."""
        start, totals = self.vocabulary.start(language)[:-1], []  # `align` adds the last itself
        for clip, text in zip(clips, texts, strict=True):  # parts of a clip differ in length
            (aligned,) = self._model.align(_stored([clip]), start, [text], 2 * len(clip))
            totals.append(np.log(np.add(aligned.text_token_probs, 1e-30)).sum())
        return np.array(totals)

    def generate(
        self,
        clips: Sequence[Floats],
        starts: Sequence[list[int]],
        budgets: Sequence[int],
        beam: int = 1,
        logits: bool = False,
    ) -> list[list[Hypothesis]]:
        """For each of `clips`, up to `beam` readings, the best first."""
        alike = defaultdict(list)  # a batch needs prompts of one length
        for row, start in enumerate(starts):
            alike[start.index(self.vocabulary.tokens.no_timestamps)].append(row)
        found = {}
        for before, rows in alike.items():
            most = max(budgets[row] for row in rows)
            outputs = self._model.generate(
                _stored([clips[row] for row in rows]),
                [starts[row] for row in rows],
                beam_size=beam,
                num_hypotheses=beam,
                max_length=min(2 * most + before, 448),  # it generates at most half of this
                return_scores=True,
                return_logits_vocab=logits,
                suppress_tokens=self.vocabulary.suppressed,
            )
            for row, output in zip(rows, outputs, strict=True):
                steps = [_array(step) for step in output.logits[0]] if logits else []
                ranked = zip(output.sequences_ids, output.scores, strict=True)
                found[row] = [Hypothesis(ids[: budgets[row]], mean, steps) for ids, mean in ranked]
        return [found[row] for row in range(len(clips))]


def _stored(arrays: Sequence[Floats]) -> Any:
    import ctranslate2

    return ctranslate2.StorageView.from_array(np.ascontiguousarray(np.stack(arrays)))


def _array(stored: Any) -> Floats:
    import ctranslate2

    here = stored.to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu)
    return np.array(here).ravel()
