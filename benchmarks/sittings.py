"""Synthetic long recordings of one child's test, with the truth about who spoke when."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

import click
import msgspec
import numpy as np

from benchmarks.synthetic import LEAD_IN, in_a_room, silence, speak, trimmed
from elva.asr.audio import RATE
from elva.asr.vad import Span
from elva.records import TASKS, Floats

Question = tuple[str, str]  # a word and a task
Voice = tuple[str, float]  # a name and a pitch


class Phrasings(msgspec.Struct, forbid_unknown_fields=True):
    """What people say. `phrasings.toml` describes each kind."""

    definition: list[str]
    sentence: list[str]
    language: str = "en"
    opening: list[str] = []
    follow_up: list[str] = []
    nudge: list[str] = []
    praise: list[str] = []
    closing: list[str] = []
    alone_definition: list[str] = []
    alone_sentence: list[str] = []

    @classmethod
    def read(cls, path: Path) -> "Phrasings":
        try:
            read = msgspec.convert(tomllib.loads(path.read_text("utf-8")), cls)
        except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
            raise click.ClickException(f"{path}: {error}") from error
        needs = {"{word}": read.definition + read.sentence + read.alone_definition}
        needs["{answer}"] = read.alone_definition + read.alone_sentence
        for mark, lines in needs.items():
            if lacking := [line for line in lines if mark not in line]:
                raise click.ClickException(f"{path}: {lacking[0]!r} lacks {mark}.")
        return read


@dataclass(frozen=True)
class Setting:
    """Who sits, and how. `examiner` is None for a child alone."""

    name: str
    examiner: Voice | None
    child: Voice
    gap: Span = (0.45, 1.5)  # seconds between speakers
    paired: bool = True  # or all the definitions come first, and then all the sentences


@dataclass
class Sitting:
    """A recording as it is made. `answers` holds the span of each, or None for no response."""

    setting: Setting
    phrasings: Phrasings
    generator: np.random.Generator
    parts: list[Floats] = field(default_factory=list)
    examiner: list[Span] = field(default_factory=list)
    answers: dict[Question, Span | None] = field(default_factory=dict)
    script: list[tuple[float, str]] = field(default_factory=list)

    def record(self, answers: dict[Question, list[str]], count: int) -> Floats:
        """Both tasks of `count` words, each with one of its `answers` or with none."""
        choices = sorted({word for word, _ in answers if all((word, t) in answers for t in TASKS)})
        words = self.generator.permutation(choices)[:count].tolist()
        order = [(word, task) for word in words for task in TASKS]
        if not self.setting.paired:
            order.sort(key=lambda question: question[1])
        self._examine(self.phrasings.opening, "", (0.6, 1.2))
        for question in order:
            answer = str(self.generator.choice(answers[question]))
            (self._asked if self.setting.examiner else self._alone)(*question, answer)
        self._examine(self.phrasings.closing, "", (0.5, 1.0))
        # Piper's speech varies in length, and so would what the noise takes from the generator.
        return in_a_room(self.parts, self.generator.spawn(1)[0], noise=0.004)

    def _asked(self, word: str, task: str, answer: str) -> None:
        lines, gap, chance = self.phrasings, self.setting.gap, self.generator.random
        follows = task == "sentence" and self.setting.paired and lines.follow_up and chance() < 0.6
        questions = lines.follow_up if follows else getattr(lines, task)
        self._examine(questions, word, gap)
        if chance() < 0.2:
            self._wait((2, 4))
            self._examine(lines.nudge if lines.nudge and chance() < 0.7 else questions, word, gap)
        kind = self.generator.choice(["answer", "echo", "DK", "NR"], p=[0.65, 0.1, 0.15, 0.1])
        if kind == "echo":
            self._reply(f"{word}?", (0.5, 1.5))
        if kind == "NR":
            self._wait((2.5, 5))
            self.answers[word, task] = None
        else:
            spoken = "I don't know" if kind == "DK" else self._hesitant(answer)
            self.answers[word, task] = self._reply(f"{spoken}.", gap)
            if chance() < 0.45:
                self._examine(lines.praise, word, (0.3, 1.2))

    def _alone(self, word: str, task: str, answer: str) -> None:
        line = str(self.generator.choice(getattr(self.phrasings, f"alone_{task}")))
        parts = line.replace("{word}", word).split("|")
        for number, part in enumerate(parts, 1):
            text = part.replace("{answer}", answer)
            start, end = self._reply(text, (0.5, 1.3) if number < len(parts) else (1.0, 3.0))
            if "{answer}" in part:  # at an even pace, without the words around it
                pace, first = (end - start) / len(text), part.index("{answer}")
                self.answers[word, task] = (
                    start + first * pace,
                    start + (first + len(answer)) * pace,
                )

    def _hesitant(self, answer: str) -> str:
        tokens = answer.split()
        if len(tokens) > 5 and self.generator.random() < 0.3:
            tokens.insert(len(tokens) // 2, "|")
        return " ".join(tokens)

    def _examine(self, lines: list[str], word: str, pause: Span) -> None:
        if lines and self.setting.examiner:
            line = str(self.generator.choice(lines)).replace("{word}", word)
            voice = ("spanish", 1.0) if self.phrasings.language == "es" else self.setting.examiner
            self.examiner += self._say(line, voice, 1.0, pause)
            self.script.append((self.examiner[-1][1], line))

    def _reply(self, line: str, pause: Span) -> Span:
        spans = self._say(line, self.setting.child, 0.5, pause)
        self.script.append((spans[-1][1], f"    {line}"))
        return spans[0][0], spans[-1][1]

    def _say(self, line: str, voice: Voice, loudness: float, pause: Span) -> list[Span]:
        spans: list[Span] = []
        for part in (part.strip() for part in line.split("|") if any(map(str.isalnum, part))):
            if spans:
                self._wait((0.5, 1.3))
            sound = loudness * trimmed(speak(part, *voice))
            start = LEAD_IN + sum(map(len, self.parts)) / RATE
            self.parts.append(sound)
            spans.append((start, start + len(sound) / RATE))
        self._wait(pause)
        return spans

    def _wait(self, seconds: Span) -> None:
        self.parts.append(silence(self.generator.uniform(*seconds)))
