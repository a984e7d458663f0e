"""Group a dialogue into exchanges: one thing that the examiner says, and the reply to it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from elva.dialogue import cues
from elva.dialogue.lines import Line, Worth, worth
from elva.dialogue.mentions import WordList
from elva.dialogue.utterances import WAIT, Utterance


@dataclass
class Exchange:
    """The examiner's sentences, what they name, and what the child `said` next.

    Attributes:
        wait: The seconds of silence after the last sentence.
        word, heard, plain, task, firm: As in a `Line`, but of all the sentences together.
    """

    spoken: list[tuple[Utterance, Line]] = field(default_factory=list)
    said: list[Utterance] = field(default_factory=list)
    wait: float = math.inf
    word: str = ""
    heard: str = ""
    plain: bool = False
    task: str = ""
    firm: bool = False
    doubts: list[str] = field(default_factory=list)

    @property
    def phrase(self) -> str:
        """The folded words of the sentences that ask something."""
        return " ".join(line.phrase for _, line in self.spoken if line.asks)

    @property
    def asks(self) -> bool:
        """Whether the examiner wants something."""
        return any(line.asks for _, line in self.spoken)

    @property
    def reply(self) -> str:
        """The child's words."""
        return " ".join(utterance.text for utterance in self.said)

    @property
    def worth(self) -> Worth:
        """What the reply amounts to."""
        return worth(self.said, self.word)

    @property
    def left_room(self) -> bool:
        """Whether the child spoke, or had the time to."""
        ends_the_recording = self.wait == math.inf and not (self.heard or self.task)
        return bool(self.said) or (self.wait >= WAIT and not ends_the_recording)

    @property
    def is_unfinished(self) -> bool:
        """Whether it stops short of its word."""
        return not self.heard and cues.is_unfinished(self.spoken[-1][1].phrase)

    def takes(self, line: Line) -> bool:
        """Whether `line`, the examiner's next, is part of the same question."""
        if self.said or (self.wait >= WAIT and not self.is_unfinished):
            return False
        if self.firm and line.firm and line.asks and line.task != self.task:
            return False
        if self.word and line.word and line.word != self.word:
            return self.plain and not (line.plain or line.task)
        if (
            self.word
            and line.heard
            and not line.word
            and (line.firm or line.task and line.questions)
        ):
            return False
        # "Now use it in a sentence" is about the last word, even if the next one follows at once.
        return not (line.heard and not self.heard and self.task and cues.points_back(self.phrase))

    def add(self, sentence: Utterance, line: Line) -> None:
        """Take in the examiner's next `sentence`, which reads as `line`."""
        completes = bool(self.spoken) and self.is_unfinished
        self.spoken.append((sentence, line))
        named = line.plain or line.asks or completes or (line.only_patter and _announces(line))
        if line.heard and named and not self.plain and (line.word or not self.word):
            self.word, self.heard, self.plain = line.word, line.heard, line.plain
            # A task from before the word may have been the end of some instructions.
            self.firm = self.firm and (completes or not cues.requests(line.phrase))
        if line.task and line.asks and not self.firm and (line.firm or self.task != "sentence"):
            self.task, self.firm = line.task, line.firm


Topic = list[Exchange]  # a run of exchanges about one word


def exchanges(speech: Sequence[tuple[Utterance, bool]], known: WordList) -> list[Exchange]:
    """The exchanges in `speech`, whose utterances each come with whether it is the examiner's."""
    found: list[Exchange] = []
    asked: dict[str, float] = {}
    reply = last = ""
    for utterance, by_examiner in speech:
        if found and not found[-1].said:
            found[-1].wait = utterance.start - found[-1].spoken[-1][0].end
        if not by_examiner:
            reply = utterance.text
            if found:
                found[-1].said.append(utterance)
            continue
        for place, sentence in enumerate(utterance.sentences()):
            line = Line.of(sentence.text, known, asked)
            if line.word and not line.asks and _remarks(line, reply, last, known):
                line = Line(line.phrase, "", "", False, "", False, False)
            if place:
                found[-1].wait = 0
            if not found or not found[-1].takes(line):
                found.append(Exchange())
            found[-1].add(sentence, line)
            found[-1].wait = math.inf
            if line.plain:
                asked[line.word], last = -10, line.word
        reply = ""
    return found


def _announces(line: Line) -> bool:
    return bool(line.word) or line.phrase.endswith("is @")


def _remarks(line: Line, reply: str, last: str, known: WordList) -> bool:
    """Whether the examiner only comments on the `last` word, or on one in the child's `reply`."""
    if line.word == last:
        return bool(reply) and line.phrase != "@"
    return known.is_used(line.word, reply) and "word" not in line.phrase.split()
