"""The frozen records that flow through pipelines. They point at audio and never hold a file's."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from elva.doubts import Doubt, typed

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]

TASKS = ("definition", "sentence")
SCORES = (0, 1, 2)


class Status(StrEnum):
    """How a record was settled. Each value is also its plain string."""

    SCORED = "scored"
    DK = "DK"  # "I don't know"
    NR = "NR"  # no response
    UNMATCHED = "unmatched"
    ERROR = "error"
    GRADED = "graded"

    __repr__ = str.__repr__


_STATUSES: dict[str, str] = {status.value: status for status in Status}


class Evidence(StrEnum):
    """The best that a word's scores rest on."""

    RATED = "rated"  # the model was trained on people's ratings of this word
    REVIEWED = "reviewed"  # the user's own decisions or sample answers
    WRITTEN = "written"  # the bank's model-written answers
    DEFINITION = "definition"


@dataclass(frozen=True)
class Recording:
    """An audio file, or a part of it.

    Args:
        path: The file.
        start: The second at which the part begins. By default, the file's beginning.
        end: The second at which it ends. By default, the file's end.
    """

    path: str
    start: float | None = None
    end: float | None = None


@dataclass(frozen=True, eq=False)
class Waveform:
    """Audio in memory.

    Args:
        samples: An array or tensor, mono or with channels on either axis.
        rate: Samples a second.
    """

    samples: Any
    rate: int


@dataclass(frozen=True, kw_only=True)
class Record:
    """What every record has.

    Args:
        status: A `Status`, or empty until a stage settles it.
        reasons: Why it goes to a person: `Doubt`s, or any sentences. Strings that read as one of
            elva's statuses or doubts become that value, so stored records come back typed.
    """

    status: str = ""
    reasons: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "status", _STATUSES.get(self.status, self.status))
        if self.reasons:
            object.__setattr__(self, "reasons", tuple(map(typed, self.reasons)))

    @property
    def needs_review(self) -> bool:
        """Whether there is any reason for a person to look at it."""
        return bool(self.reasons)

    def flagged(self, *reasons: str) -> Self:
        """A copy that also has `reasons`, each once."""
        return replace(self, reasons=tuple(dict.fromkeys((*self.reasons, *reasons))))

    def failed(self, cause: str) -> Self:
        """A copy with the status `error`, and `cause` as its last reason.

        It keeps the doubts that would still stand if a person wrote down the answer.
        """
        standing = (
            r for r in self.reasons if isinstance(r, Doubt) and not r.answered_by_correction
        )
        return replace(self, status=Status.ERROR, reasons=(*standing, cause))


@dataclass(frozen=True, kw_only=True)
class Response(Record):
    """One child's answer to one item. Give it a `word`, a `task`, and a `transcript` or `audio`.

    Args:
        status: `scored`, `DK`, `NR`, `unmatched` or `error`, and empty until a stage settles it.
        reasons: Why it goes to a person.
        student: The child's id or name.
        classroom: The `class` column: two classes may each have a child 01.
        wave: The round of testing, such as `pre`.
        date: The day it was given, as YYYY-MM-DD, where the input says so.
        word: The word that was asked, in any case.
        task: `definition` or `sentence`.
        file: The recording's name, as results show it.
        audio: What to listen to, if there is no transcript.
        audio_digest: Identifies the audio by its content.
        transcript: All that was said, typed or recognised.
        answer: The transcript without the examiner's words, if it had any.
        rivals: Other readings that the recogniser found nearly as likely, until they are weighed.
        corrected: Whether a person wrote the transcript in the place of an earlier one.
        language: `en` or `es`. It is detected when empty.
        machine_score: The scorer's 0, 1 or 2. Read `score`, which also covers DK and NR.
        confidence: How likely a rater is to give that score.
        matched_definition: The item's definition that the answer is nearest to.
        rubric_reason: The reason that a rater would probably give.
        scored_by: The model, and how many of people's decisions it had learnt from.
        evidence: What the score rests on: `rated`, `reviewed`, `written` or `definition`.
        extra: A table's other columns.
    """

    student: str = ""
    classroom: str = ""
    wave: str = ""
    date: str = ""
    word: str = ""
    task: str = ""
    file: str = ""
    audio: Recording | Waveform | None = None
    audio_digest: str = ""
    transcript: str | None = None
    answer: str | None = None
    rivals: tuple[str, ...] = ()
    corrected: bool = False
    language: str = ""
    machine_score: int | None = None
    confidence: float | None = None
    matched_definition: str = ""
    rubric_reason: str = ""
    scored_by: str = ""
    evidence: str = ""
    extra: dict[str, str] = field(default_factory=dict, hash=False)

    @property
    def text(self) -> str:
        """What is judged."""
        return (self.transcript or "") if self.answer is None else self.answer

    @property
    def score(self) -> int | None:
        """0 for DK and NR, and never a number for a failure."""
        if self.status in (Status.DK, Status.NR):
            return 0
        return self.machine_score if self.status == Status.SCORED else None

    @property
    def machine_heard(self) -> bool:
        """Whether its words come from a recording, and no person has corrected them."""
        return self.audio is not None and not self.corrected

    def unjudged(self) -> Self:
        """A copy without its status, its reasons or anything else concluded from its words."""
        return replace(
            self,
            status="",
            reasons=(),
            answer=None,
            language="",
            machine_score=None,
            confidence=None,
            matched_definition="",
            rubric_reason="",
            scored_by="",
            evidence="",
        )


@dataclass(frozen=True, kw_only=True)
class Passage(Record):
    """A text to be graded. Give it an `id` and a `text`.

    Args:
        status: `graded` or `error`, and empty until a stage settles it.
        reasons: Why its grade is doubtful, or why it has none.
        id: Its name in the results.
        text: The whole passage.
        language: `en` or `tr`. It is detected when empty.
        grade: The school grade that it suits.
        difficulty: The grader's score, from which the grade is cut.
        model: The grader's name.
        category: The kind of text, if the grader tells kinds apart.
        hardest_part: Where the hardest window is, for a text of several.
        hardest_text: That window's text.
        formulas: Each classic readability formula's value.
        item_words: The item bank's words that it uses.
        given_text: The text as it came, once `text` has been tidied. KOZTAM's weights read this.
    """

    id: str
    text: str = ""
    language: str = ""
    grade: int | None = None
    difficulty: float | None = None
    model: str = ""
    category: str = ""
    hardest_part: str = ""
    hardest_text: str = ""
    formulas: dict[str, float] = field(default_factory=dict, hash=False)
    item_words: tuple[str, ...] = ()
    given_text: str = field(default="", repr=False)
