"""The answers behind an evaluation's figures, from which each figure can be computed again."""

from collections.abc import Sequence

from elva.reports.layouts.long import described
from elva.reports.layouts.sheet import Column, Sheet, own_columns
from elva.training.vocabulary.ratings import Rating
from elva.training.vocabulary.validated import Evaluated

_COLUMNS = [
    *map(described, ("student", "class", "wave", "word", "task")),
    Column("language", "text", "The table's en, es or mixed, or else the one that was detected."),
    Column("transcript", "text", "The words that were judged."),
    Column("human_score", "integer", "The rating, with 3 merged into 2."),
    *map(described, ("machine_score", "confidence")),
    Column("fold", "integer", "The fold, from 1, that held it out. Empty for a model as it is."),
    Column("source", "text", "Its table and row."),
]


def predictions_sheet(rated: Sequence[Rating], result: Evaluated) -> Sheet:
    """A line for each of `rated`, which `result` was made from, with its table's own columns."""
    headings = list(dict.fromkeys(name for rating in rated for name in rating.source.extra))
    own = own_columns(headings, _COLUMNS)
    lines = [
        {
            "student": rating.source.student,
            "class": rating.source.classroom,
            "wave": rating.source.wave,
            "word": rating.answer.item.word,
            "task": rating.answer.task,
            "language": rating.language,
            "transcript": rating.answer.text,
            "human_score": rating.score,
            "machine_score": judgement.score,
            "confidence": float(judgement.confidence),
            "fold": result.folds[number] + 1 if result.folds else None,
            "source": rating.place,
        }
        | {own[name].name: cell for name, cell in rating.source.extra.items()}
        for number, (rating, judgement) in enumerate(zip(rated, result.judgements, strict=True))
    ]
    return Sheet([*_COLUMNS, *own.values()], lines)
