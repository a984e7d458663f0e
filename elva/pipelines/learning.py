"""Let a person's verdicts on a word improve the machine's other scores for it, with no training.

Blind verdicts and scores accepted in bulk never teach, and a run's first scores are always the
fixed model's.
"""

import copy
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from rapidfuzz import fuzz, process

from elva.doubts import About, Doubt
from elva.pipelines.core import Pipeline, Stage
from elva.pipelines.presets import scoring_pipeline
from elva.pipelines.score import Score
from elva.records import Evidence, Response, Status
from elva.store.gradebook import Gradebook
from elva.store.rows import Decision, Row
from elva.text import canonical
from elva.words.items import Item, Sample

MAX_LESSONS = 200  # the latest, for each word and task
_COMPARED = 200  # answers to an item that the others are likened to, so that ordering stays quick
DISTRICT = 20_000  # answers in one gradebook
TWIN_CONFIDENCE = 0.9  # raters give one answer another score about one time in ten
_JUDGED = (Status.SCORED, Status.DK, Status.NR)


@dataclass(frozen=True)
class Lesson:
    """An answer with the verdict that counts, and the item as its round had it."""

    answer: Response
    decision: Decision
    item: Item


@dataclass(frozen=True)
class Learner:
    """Rescores the undecided answers of `book` in the light of its decided ones.

    Args:
        book: The gradebook. Nothing changes while its `learning` setting is off.
        pipeline: What scores its answers. By default, the model that scored each one.
        pipeline_for: Gives the pipeline for an answer, where rounds have different ones.
    """

    book: Gradebook
    pipeline: Stage[Response] | None = None
    pipeline_for: Callable[[Row], Stage[Response]] | None = None

    def learn(self, word: str, task: str, classes: Collection[str] = ()) -> list[str]:
        """Rescore the answers to `word` and `task`, and return the ids of those that changed.

        In a district's gradebook that would take hours, so there it keeps to any `classes` given.
        """
        if not self.book.settings().get("learning", True):
            return []
        lessons = self._lessons(word, task)
        groups: dict[tuple[Item, str | None], list[Row]] = defaultdict(list)
        with self.book.db.reading():
            near = classes if self.book.count(at_most=DISTRICT + 1) > DISTRICT else ()
            for row, item in self.book.answers.undecided(word, task, near):
                if row.machine.status in _JUDGED and row.machine.text:
                    groups[item, self.book.runs.model_of(row.id)].append(row)
        changed = {}
        for (item, model), rows in groups.items():
            fitting = [lesson for lesson in lessons if _same_sense(lesson.item, item)]
            # With nothing to learn from, only what an undone verdict had changed is scored again.
            rows = [row for row in rows if fitting or row.original != row.first or row.edited]
            if not rows:
                continue
            pipeline = self.pipeline_for(rows[0]) if self.pipeline_for else self.pipeline
            pipeline = pipeline or scoring_pipeline({word: item}, model=model)
            again = rescore(pipeline, [row.machine for row in rows], item, fitting)
            for row, response in zip(rows, again, strict=True):
                if response != row.machine and response.status in _JUDGED:
                    changed[row.id] = response
        self.book.answers.add_scores(changed)
        return list(changed)

    def learn_for(self, responses: Iterable[Response]) -> list[str]:
        """`learn` for each word and task among `responses` that has a verdict."""
        judged = [r for r in responses if r.status in _JUDGED]
        asked, rooms = (
            dict.fromkeys((r.word, r.task) for r in judged),
            {r.classroom for r in judged},
        )
        return [key for pair in asked if self._lessons(*pair) for key in self.learn(*pair, rooms)]

    def _lessons(self, word: str, task: str) -> list[Lesson]:
        decided = {verdict.answer_id for verdict in self.book.decisions.verdicts(word, task)}
        rows = self.book.rows_with(decided)
        items = self.book.rounds.item_in_each({row.round_id for row in rows}, word)
        lessons = [
            Lesson(row.machine, row.decision, items[row.round_id])
            for row in rows
            if row.decision and row.round_id in items and _teaches(row.machine, row.decision)
        ]
        return sorted(lessons, key=lambda lesson: lesson.decision.id)


def rescore(
    pipeline: Stage[Response], responses: Sequence[Response], item: Item, lessons: Sequence[Lesson]
) -> list[Response]:
    """What `pipeline` makes of `responses` to `item` once it is shown `lessons`, oldest first."""
    latest = {canonical(lesson.answer.text): lesson for lesson in lessons}
    samples = tuple(
        Sample(lesson.answer.task, lesson.answer.text, int(lesson.decision.verdict))
        for lesson in latest.values()
        if lesson.decision.verdict.isdigit() and lesson.answer.status == Status.SCORED
    )[-MAX_LESSONS:]
    records = [before_scoring(response) for response in responses]
    for stage in Pipeline(pipeline).stages:
        if isinstance(stage, Score):
            stage = copy.copy(stage)
            stage.items = {item.word: replace(item, samples=item.samples + samples)}
        if stage.phase == Stage.phase:
            # A user's stage may supply transcripts, but these are settled.
            pairs = zip(stage(records), responses, strict=True)
            records = [replace(record, transcript=old.transcript) for record, old in pairs]
    records = [replace(r, reasons=tuple(sorted(r.reasons, key=_is_users))) for r in records]
    learnt = f" + {len(samples)} decision{'s' * (len(samples) > 1)}" if samples else ""
    return [
        _as_twin(record, latest[text].decision)
        if (text := canonical(record.text)) in latest and record.status in _JUDGED
        else replace(record, scored_by=record.scored_by and record.scored_by + learnt)
        for record in records
    ]


def teaching_order(rows: Sequence[Row]) -> list[Row]:
    """`rows` with the flagged first, and among them those that would settle the most doubt."""
    worth = worth_by_id(rows)
    return sorted(rows, key=lambda row: (not row.needs_review, -worth.get(row.id, 0)))


def worth_by_id(rows: Sequence[Row]) -> dict[str, float]:
    """The `teaching_worth` of each undecided one of `rows` that has a score or a flag."""
    groups: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in rows:
        if row.decision is None and row.machine.confidence is not None:
            groups[row.machine.word, row.machine.task].append(row)
    worth: dict[str, float] = {}
    for group in groups.values():
        found = teaching_worth([row.machine for row in group])
        worth.update(zip((row.id for row in group), found, strict=True))
    # What has no score cannot be settled by learning, so it comes first.
    return worth | {row.id: np.inf for row in rows if row.needs_review and row.id not in worth}


def teaching_worth(answers: Sequence[Response]) -> list[float]:
    """For each of one item's `answers`, the doubt in it and in the answers that resemble it."""
    texts = [canonical(answer.text) for answer in answers]
    likeness = process.cdist(texts, texts[:_COMPARED], scorer=fuzz.token_sort_ratio) / 100
    doubt = np.array([1 - (answer.confidence or 0) for answer in answers])
    worth = likeness**6 @ doubt[:_COMPARED]
    worth[_COMPARED:] += doubt[_COMPARED:]
    return list(worth)


def _teaches(answer: Response, decision: Decision) -> bool:
    """A verdict on a doubtful transcript or label may have been given for what was really said."""
    unreliable = any(isinstance(r, Doubt) and r.about != About.SCORE for r in answer.reasons)
    rated = not (decision.blind or decision.accepted)
    return rated and not unreliable and answer.status in _JUDGED and bool(answer.text)


def _is_users(reason: str) -> bool:
    """A user's own flags stay last, so that an undo gives back the very same record."""
    return not isinstance(reason, Doubt)


def _same_sense(taught: Item, asked: Item) -> bool:
    if taught.written and taught.written == asked.written:
        return True
    return any(fuzz.ratio(a, b) >= 80 for a in taught.definitions for b in asked.definitions)


def _not_about_score(response: Response) -> tuple[str, ...]:
    return tuple(
        r for r in response.reasons if not (isinstance(r, Doubt) and r.about == About.SCORE)
    )


def before_scoring(response: Response) -> Response:
    """`response` as it was heard, ready to be judged again."""
    kept = replace(response.unjudged(), answer=response.answer, language=response.language)
    return kept.flagged(*_not_about_score(response))


def _as_twin(record: Response, decision: Decision) -> Response:
    """A person has judged these very words, so nobody is asked again."""
    scored = decision.verdict.isdigit()
    return replace(
        record,
        status=Status.SCORED if scored else Status(decision.verdict),
        machine_score=int(decision.verdict) if scored else None,
        confidence=TWIN_CONFIDENCE if scored else None,
        rubric_reason=decision.rubric_reason,
        reasons=_not_about_score(record),
        scored_by=f"the same answer, scored by {decision.reviewer}",
        evidence=Evidence.RATED if record.evidence == Evidence.RATED else Evidence.REVIEWED,
    )
