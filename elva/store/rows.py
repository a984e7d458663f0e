"""A row of results: the machine's view of an answer, with people's decisions laid over it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from elva.records import Recording, Response
from elva.tables import key_of

COLUMNS = (
    *("file", "student", "wave", "word", "task", "status", "language", "transcript", "score"),
    *("machine_score", "confidence", "needs_review", "reason", "human_score", "reviewer"),
    *("reviewed_at", "rubric_reason", "matched_definition", "start", "end"),
    *("class", "scored_by", "evidence", "corrected_by", "accepted_by"),
)
VERDICTS = ("0", "1", "2", "DK", "NR")
_TAKEN = frozenset(map(key_of, COLUMNS))


@dataclass(frozen=True)
class Decision:
    """A verdict, a corrected transcript, or the undoing of either."""

    reviewer: str
    time: str
    kind: str = "verdict"  # or `edit`, or `undo`
    verdict: str = ""
    transcript: str | None = None
    rubric_reason: str = ""
    matched_definition: str | None = None  # None leaves the machine's, and empty clears it
    blind: bool = False
    second: bool = False  # a blind rating beside a verdict that it does not replace
    batch: int = 0  # shared by the machine's scores that were accepted together
    id: int = 0  # later decisions have higher ones
    settles: bool = False  # a third person's verdict on an answer whose raters disagree

    @property
    def accepted(self) -> bool:
        """Whether it only lets the machine's score stand, and so is nobody's rating."""
        return bool(self.batch)


@dataclass(frozen=True)
class Row:
    """One answer. Its responses carry the child's, class's and round's present names."""

    id: str
    original: Response  # the machine's latest view of what was heard or typed
    machine: Response  # as `original`, but for the corrected transcript if there is one
    decisions: tuple[Decision, ...] = ()  # those that stand, oldest first
    child_id: int | None = None  # None when nobody knows whose it is
    round_id: int = 0
    round_date: str = ""  # YYYY-MM-DD, or empty
    round_position: int = 0  # the order in which the class's rounds were given to elva
    earlier: Response | None = None  # see `first`

    @property
    def classroom(self) -> str:
        """The class's name, which may be empty."""
        return self.machine.classroom

    @property
    def round_name(self) -> str:
        """The `wave` column."""
        return self.machine.wave

    @property
    def first(self) -> Response:
        """The machine's view before it learnt from anyone, for judging blind checks."""
        return self.earlier or self.original

    @property
    def decision(self) -> Decision | None:
        """The verdict that counts."""
        return counting(self.decisions)

    @property
    def rating(self) -> Decision | None:
        """The verdict that counts, unless it was accepted in bulk."""
        decision = self.decision
        return None if decision is None or decision.accepted else decision

    @property
    def verdicts(self) -> list[Decision]:
        """Each rater's latest verdict, and apart from it her latest blind one."""
        return list({(d.reviewer, d.blind): d for d in self.decisions if d.verdict}.values())

    @property
    def correction(self) -> Decision | None:
        """The corrected transcript that counts."""
        return next((d for d in reversed(self.decisions) if d.kind == "edit"), None)

    @property
    def edited(self) -> bool:
        """Whether a person corrected the transcript."""
        return self.correction is not None

    @property
    def status(self) -> str:
        """After any verdict. It is empty while the answer waits to be scored."""
        if (decision := self.decision) is None:
            return self.machine.status
        return "scored" if decision.verdict.isdigit() else decision.verdict

    @property
    def score(self) -> int | None:
        """After any verdict. A failure has none."""
        if (decision := self.decision) is None:
            return self.machine.score
        return int(decision.verdict) if decision.verdict.isdigit() else 0

    @property
    def needs_review(self) -> bool:
        """Whether it has doubts and no verdict."""
        return self.decision is None and self.machine.needs_review

    def cells(self) -> dict[str, Any]:
        """The row as `scores.csv` has it, followed by its input's other columns."""
        answer, decision, correction = self.machine, self.rating, self.correction
        acceptance = None if decision else self.decision
        meaning = decision.matched_definition if decision else None
        span = answer.audio if isinstance(answer.audio, Recording) else None
        own = {
            **{name: getattr(answer, name) for name in COLUMNS[:5]},
            "status": self.status,
            "language": answer.language,
            "transcript": answer.transcript or "",
            "score": self.score,
            "machine_score": answer.machine_score,
            "confidence": answer.confidence,
            "needs_review": self.needs_review,
            "reason": " ".join(answer.reasons),
            "human_score": self.score if decision else None,
            "reviewer": decision.reviewer if decision else "",
            "reviewed_at": decision.time if decision else "",
            "rubric_reason": (decision or answer).rubric_reason,
            "matched_definition": answer.matched_definition if meaning is None else meaning,
            "start": span.start if span else None,
            "end": span.end if span else None,
            "class": answer.classroom,
            "scored_by": answer.scored_by,
            "evidence": answer.evidence,
            "corrected_by": correction.reviewer if correction else "",
            "accepted_by": acceptance.reviewer if acceptance else "",
        }
        return own | {input_column(name): value for name, value in answer.extra.items()}


def input_column(heading: str) -> str:
    """What the input's own column `heading` is called in the results."""
    return f"input_{heading}" if key_of(heading) in _TAKEN else heading


def counting(decisions: Iterable[Decision]) -> Decision | None:
    """Of an answer's standing `decisions`, the latest verdict. Second ratings come last."""
    verdicts = [decision for decision in decisions if decision.verdict]
    return max(verdicts, key=lambda d: (not d.second, d.id)) if verdicts else None


def rows_of(responses: Iterable[Response]) -> list[Row]:
    """Rows for `responses` that are in no gradebook. Rounds are in the order that they appear."""
    children: dict[tuple[str, str], int] = {}
    rounds: dict[tuple[str, str], tuple[int, str]] = {}
    rows = []
    for number, r in enumerate(responses):
        child = children.setdefault((r.classroom, r.student), len(children) + 1)
        place, date = rounds.setdefault((r.classroom, r.wave), (len(rounds) + 1, r.date))
        rows.append(Row(str(number), r, r, (), child if r.student else None, place, date, place))
    return rows
