"""Turn encoded clips into text: greedily, by beam search, or after a prompt."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from elva.asr.audio import RATE
from elva.asr.recognizer import Transcript
from elva.asr.whisper.engine import Engine, Hypothesis, States, log_softmax
from elva.asr.whisper.legibility import illegible, loops
from elva.asr.whisper.prompts import prompt_tokens
from elva.asr.whisper.rivals import closest_fork, differ, runner_up
from elva.records import Floats

_UNTHINKABLE = -10.0  # a log probability. Words that a hint recovers have mostly had over -6
_EXPECTATION = 0.4  # the share of it that is taken out. More flags too many right words


@dataclass(eq=False)
class Encoded:
    """The encoder's `states` for `seconds` of speech. `blank` has its language.

    It `may_switch` if there is a trace of the other language in it.
    After a greedy reading, `nearest` has each token's highest log probability at any step.
    """

    states: States
    seconds: float
    blank: Transcript
    may_switch: bool = False
    nearest: Floats | None = None

    @property
    def budget(self) -> int:
        """The most tokens that it may take."""
        return 24 + round(6 * self.seconds)


class Generator:
    """Readings by `engine`."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._vocabulary = engine, engine.vocabulary
        self._tokens = engine.vocabulary.tokens

    def greedy(self, clips: Sequence[Encoded]) -> list[Transcript]:
        """The likeliest token at each step. A rival follows the closest choice the other way."""
        outputs = [best for (best,) in self._generate(clips, self._starts(clips), logits=True)]
        results = [self._read(clip, output) for clip, output in zip(clips, outputs, strict=True)]
        end, decode = self._tokens.eot, self._tokens.decode
        for clip, output in zip(clips, outputs, strict=True):
            clip.nearest = log_softmax(np.array(output.logits)).max(0)
        forks = {
            row: fork
            for row, output in enumerate(outputs)
            if not results[row].unsure
            and (fork := closest_fork(output.tokens, [r[:end] for r in output.logits], decode))
        }
        forked = [clips[row] for row in forks]
        starts = [a + b for a, b in zip(self._starts(forked), forks.values(), strict=True)]
        for row, (output,) in zip(forks, self._generate(forked, starts), strict=True):
            rival = self._read(clips[row], output)
            if not rival.garbled and differ(rival.text, results[row].text):
                results[row] = replace(results[row], rivals=(rival.text,))
        return results

    def search(self, clips: Sequence[Encoded], beam: int) -> list[Transcript]:
        """The best of `beam` readings, with the next as a rival if it is close."""
        results = []
        for clip, found in zip(
            clips, self._generate(clips, self._starts(clips), beam), strict=True
        ):
            readings = [self._read(clip, output) for output in found]
            totals = [
                (reading.text, reading.log_probability * len(output.tokens))
                for reading, output in zip(readings, found, strict=True)
                if reading is readings[0] or not reading.garbled
            ]
            results.append(replace(readings[0], rivals=runner_up(totals)))
        return results

    def prompted(self, clips: Sequence[Encoded], prompts: Sequence[str]) -> list[Transcript]:
        """Greedy readings, as if each one of `prompts` had been said just before its clip."""
        tokens = self._tokens
        starts = [
            [tokens.sot_prev, *prompt_tokens(prompt, clip.blank.language, tokens.encode), *start]
            for clip, prompt, start in zip(clips, prompts, self._starts(clips), strict=True)
        ]
        outputs = self._generate(clips, starts)
        return [self._read(clip, best) for clip, (best,) in zip(clips, outputs, strict=True)]

    def considered(self, clip: Encoded, phrases: Sequence[str]) -> bool:
        """Whether one of `phrases` nearly began anywhere. If not, no prompt will bring it out."""
        assert clip.nearest is not None
        spellings = (f" {s}" for phrase in phrases for s in (phrase, phrase.capitalize()))
        return any(clip.nearest[self._tokens.encode(s)[0]] > _UNTHINKABLE for s in spellings)

    def odds(self, clip: Encoded, text: str, others: Sequence[str]) -> Floats:
        """The log odds of each of `others` against `text`, with less credit for making sense.

        Whisper prefers the word that fits the sentence, and does so with only hiss to hear.
        """
        tokens = [self._tokens.encode(f" {each}") for each in (text, *others)]
        heard = self._engine.likelihoods([clip.states] * len(tokens), tokens, clip.blank.language)
        odds = heard[1:] - heard[0]
        if (close := np.flatnonzero(odds > _UNTHINKABLE)).size:
            asked = [tokens[row] for row in (0, *close + 1)]
            usual = self._engine.likelihoods([self._hiss] * len(asked), asked, clip.blank.language)
            odds[close] -= _EXPECTATION * (usual[1:] - usual[0])
        return np.asarray(odds)

    @functools.cached_property
    def _hiss(self) -> States:
        faint = 1e-4 * np.random.default_rng(0).standard_normal(RATE, np.float32)
        return self._engine.encode(faint, 1.0)

    def _starts(self, clips: Sequence[Encoded]) -> list[list[int]]:
        return [self._vocabulary.start(clip.blank.language) for clip in clips]

    def _generate(
        self, clips: Sequence[Encoded], starts: list[list[int]], beam: int = 1, logits: bool = False
    ) -> list[list[Hypothesis]]:
        states, budgets = [clip.states for clip in clips], [clip.budget for clip in clips]
        return self._engine.generate(states, starts, budgets, beam, logits)

    def _read(self, clip: Encoded, output: Hypothesis) -> Transcript:
        text = self._tokens.decode(output.tokens).strip()
        garbled = len(output.tokens) >= clip.budget or loops(text) or illegible(text) or not text
        mean = output.log_probability
        return replace(clip.blank, text=text, log_probability=mean, garbled=garbled)
