"""Answers with a person's score, read from the same tables that `elva score` reads."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from elva.errors import InputError
from elva.intake.responses import Intake
from elva.pipelines.stages import DetectDontKnow, MatchItems, SetAsideExaminer
from elva.records import SCORES, TASKS, Ints, Response
from elva.scoring.vocabulary.answers import Answer
from elva.tables import Table, key_of, parse_number
from elva.words.items import ItemBank
from elva.words.lookup import AnyWord

log = logging.getLogger(__name__)

MIN_RATINGS = 30
_SCORE = ("humanscore", "score", "rating", "label", "points")
_RATER = re.compile(r"(rater|scorer|coder|judge)\w+|(score|rating|human|sc|r)\d+")
_ABOUT_RATERS = ("id", "name", "initials", "comment", "comments", "note", "notes", "reason")
_LANGUAGES = {"1": "en", "english": "en", "2": "mixed", "3": "es", "spanish": "es", "espanol": "es"}


@dataclass(frozen=True)
class Rating:
    answer: Answer
    score: int
    child: str
    place: str = ""
    language: str = "en"
    reason: str = ""
    raters: dict[str, int] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)  # by `key_of` their heading
    source: Response = Response()  # its row, as it was read


@dataclass(frozen=True)
class Ratings:
    rated: list[Rating]
    left_out: dict[str, int]


def read_ratings(paths: Sequence[Path | Table], items: ItemBank) -> Ratings:
    """Rated attempts. DK, NR and unrated rows are left out, and counted."""
    rated, left_out = [], Counter[str]()
    items = AnyWord(items)
    for path in paths:
        if isinstance(path, Path) and path.is_dir():
            path = path / "scores.csv"  # only its reviewed rows have a `human_score`
        places, read = zip(*Intake(items).read(path), strict=True)
        triaged = (SetAsideExaminer(items) | MatchItems(items) | DetectDontKnow(items))(read)
        for place, response in zip(places, triaged, strict=True):
            outcome = _rating(place, response, items)
            if isinstance(outcome, Rating):
                rated.append(outcome)
            else:
                left_out[outcome] += 1
    if not rated:
        raise InputError(
            "No rated answers were found. The table needs a `score` column (a results folder "
            "needs answers decided in `elva review`)."
        )
    return Ratings(_on_three_points(rated), dict(left_out))


def _rating(place: str, response: Response, items: ItemBank) -> Rating | str:
    """A rating, or why the row is left out."""
    columns = {key_of(k): v for k, v in response.extra.items()} | {"wave": response.wave}
    if response.status in ("DK", "NR"):
        return response.status
    main, others = rating_columns(response.extra)
    given = ((heading, parse_rating(response.extra[heading], place)) for heading in others)
    raters = {heading: score for heading, score in given if score is not None}
    score = parse_rating(response.extra[main], place) if main else next(iter(raters.values()), None)
    if score is None or columns.get("status") in ("DK", "NR"):
        return "unrated"
    if response.status == "error" or not response.text:
        return "no transcript"
    if response.status == "unmatched":
        raise InputError(f"{place}: {response.reasons[-1]}")
    answer = Answer(response.text, items[response.word], response.task)
    stated = key_of(columns.get("language", ""))
    language = _LANGUAGES.get(stated, stated)
    # In elva's own scores.csv, `reason` says why a row was flagged, not why it got its score.
    reason = columns.get("rubricreason", "" if "needsreview" in columns else columns.get("reason"))
    return Rating(
        answer=answer,
        score=score,
        child=response.student or place,
        place=place,
        language=language if language in ("en", "es", "mixed") else answer.language,
        reason=reason or "",
        raters=raters,
        columns=columns,
        source=response,
    )


def rating_columns(headings: Iterable[str]) -> tuple[str, list[str]]:
    """Among `headings`, that of the reference score (or empty), and those of single raters."""
    named = {key_of(heading): heading for heading in headings}
    return next((named[key] for key in _SCORE if key in named), ""), [
        heading
        for key, heading in named.items()
        if _RATER.fullmatch(key) and not key.endswith(_ABOUT_RATERS)
    ]


def parse_rating(cell: str, place: str) -> int | None:
    """The score 0-3 in `cell`, or None if it gives none. `place` names it in an error."""
    if key_of(cell) in ("", "na", "nan", "dk", "nr"):
        return None
    value = parse_number(cell)
    if value not in (*SCORES, 3):
        raise InputError(f"{place}: the score {cell!r} is not 0, 1, 2 or 3.")
    return int(value)


def _on_three_points(rated: list[Rating]) -> list[Rating]:
    top = SCORES[-1]
    if higher := [r for r in rated if max([r.score, *r.raters.values()]) > top]:
        log.warning(
            "The ratings run 0-3, so 3 is merged into 2 (%d answers, the first at %s).",
            len(higher),
            higher[0].place,
        )
    return [
        replace(r, score=min(r.score, top), raters={k: min(v, top) for k, v in r.raters.items()})
        for r in rated
    ]


def by_task(ratings: Sequence[Rating]) -> dict[str, list[Rating]]:
    grouped = {task: [r for r in ratings if r.answer.task == task] for task in TASKS}
    return {task: rated for task, rated in grouped.items() if rated}


def check_trainable(ratings: Sequence[Rating]) -> None:
    for task, rated in by_task(ratings).items():
        rows = f"from {rated[0].place} to {rated[-1].place}"
        if len(rated) < MIN_RATINGS:
            raise InputError(
                f"Only {len(rated)} {task} answers are rated, without DK and NR ({rows}). Training "
                f"needs {MIN_RATINGS}. With fewer, give them as sample answers in --items."
            )
        if len({r.score for r in rated}) == 1:
            raise InputError(f"Every {task} answer has the score {rated[0].score} ({rows}).")
        if len({r.child for r in rated}) < 3:
            raise InputError(f"The {task} ratings cover fewer than 3 children ({rows}).")


def trained_languages(ratings: Sequence[Rating]) -> list[str]:
    counts = Counter(rating.answer.language for rating in ratings)
    return sorted(name for name, count in counts.items() if count >= min(20, len(ratings) / 2))


def reason_labels(ratings: Sequence[Rating]) -> tuple[list[tuple[int, str]], Ints]:
    """The rubric reasons used at least 3 times, and each rating's index among them or -1."""
    counts = Counter((r.score, r.reason) for r in ratings if r.reason)
    reasons = sorted(reason for reason, count in counts.most_common(30) if count >= 3)
    index = {reason: position for position, reason in enumerate(reasons)}
    return reasons, np.array([index.get((r.score, r.reason), -1) for r in ratings])
