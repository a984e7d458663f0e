"""A rater who reviews as a teacher does, through the code that the review page runs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from elva import Response, Stage
from elva.pipelines.learning import Lesson, rescore, teaching_order
from elva.store.rows import Decision, rows_of
from elva.training.vocabulary.ratings import Rating

CLASS_SIZE = 25
MOST_REVIEWED = 0.3


@dataclass(frozen=True)
class Scored:
    """A rating, and what a pipeline that had not seen its word made of the answer."""

    rating: Rating
    response: Response
    pipeline: Stage[Response]

    @property
    def lesson(self) -> Lesson:
        decision = Decision("rater", "", verdict=str(self.rating.score))
        return Lesson(self.response, decision, self.rating.answer.item)


def taught(asked: Sequence[Scored], decided: Sequence[Scored]) -> list[Scored]:
    """`asked` after the decisions. All are answers to one word and task."""
    if not asked:
        return []
    pipeline, item = asked[0].pipeline, asked[0].rating.answer.item
    again = rescore(pipeline, [x.response for x in asked], item, [x.lesson for x in decided])
    return [Scored(x.rating, response, pipeline) for x, response in zip(asked, again, strict=True)]


def after_decisions(scored: Sequence[Scored], count: int, draws: int) -> Iterator[Scored]:
    """Each word's other answers, after decisions on `count` that are drawn at random."""
    generator, groups = np.random.default_rng(0), defaultdict(list)
    for answer in scored:
        groups[answer.response.word].append(answer)
    for group in groups.values():
        for _ in range(draws):
            shuffled = [group[row] for row in generator.permutation(len(group))]
            yield from taught(shuffled[count:], shuffled[:count])


def classes(
    scored: Sequence[Scored], children: Sequence[str], draws: int
) -> Iterator[list[Scored]]:
    """The answers of random classes. Within a draw, no child is in two."""
    generator = np.random.default_rng(0)
    for _ in range(draws):
        order = generator.permutation(children)
        for end in range(CLASS_SIZE, len(order) + 1, CLASS_SIZE):
            members = set(order[end - CLASS_SIZE : end])
            yield [answer for answer in scored if answer.rating.child in members]


def review(answers: Sequence[Scored]) -> tuple[list[Scored], list[Scored]]:
    """Follow the queue until it is empty or the rater's time is up: the decided, and the rest."""
    decided: list[Scored] = []
    waiting = list(answers)
    while len(decided) + 1 <= MOST_REVIEWED * len(answers):
        first = teaching_order(rows_of(answer.response for answer in waiting))[0]
        if not first.needs_review:
            break
        decided.append(waiting.pop(int(first.id)))
        word = decided[-1].response.word
        same = [answer for answer in waiting if answer.response.word == word]
        waiting = [answer for answer in waiting if answer.response.word != word]
        waiting += taught(same, [answer for answer in decided if answer.response.word == word])
    return decided, waiting
