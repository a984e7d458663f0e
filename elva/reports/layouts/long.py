"""One row an answer: the columns of `scores.csv`, the input's own, and each rater's."""

from collections.abc import Sequence

from elva.intake.answer_tables import numbered
from elva.reports.layouts.sheet import Column, Kind, Sheet, own_columns, own_headings
from elva.store.raters import ratings
from elva.store.rows import COLUMNS, Row

MEANINGS: dict[str, tuple[Kind, str]] = {
    "file": ("text", "The recording. Empty for a typed answer."),
    "student": ("text", "The child's id or name. It is unique only within a class."),
    "wave": ("text", "The round of testing."),
    "word": ("text", "The word that was asked, in lower case."),
    "task": ("text", "definition or sentence."),
    "status": (
        "text",
        "After any decision: scored, DK (does not know), NR (no response), unmatched (the child "
        "or the item is unknown) or error. Empty while it waits to be scored.",
    ),
    "language": ("text", "en (English) or es (Spanish)."),
    "transcript": ("text", "What was said, after any correction."),
    "score": (
        "integer",
        "The score that counts, after any decision: 0 wrong or vague, 1 partly right, 2 right. "
        "DK and NR are 0. Empty for unmatched and error.",
    ),
    "machine_score": ("integer", "The model's 0, 1 or 2. Empty for DK, NR and failures."),
    "confidence": ("number", "The model's probability, 0 to 1, that a rater gives its score."),
    "needs_review": ("logical", "Whether it is in doubt, and nobody has decided yet."),
    "reason": ("text", "Why it was flagged, or failed."),
    "human_score": ("integer", "The decision that counts, 0 to 2. DK and NR are 0."),
    "reviewer": ("text", "Who made that decision."),
    "reviewed_at": ("text", "When, as ISO 8601 in UTC."),
    "rubric_reason": ("text", "Why it got its score: the reviewer's choice, or else the model's."),
    "matched_definition": ("text", "The meaning that the answer is nearest to."),
    "start": ("number", "The second of the recording at which the answer starts."),
    "end": ("number", "The second at which it ends."),
    "class": ("text", "The child's class."),
    "scored_by": ("text", "The model, and how many decisions it had learnt from."),
    "evidence": (
        "text",
        "The best that the word's scores rest on: rated (people's ratings, in training), reviewed "
        "(your decisions or sample answers), written (model-written answers) or definition.",
    ),
    "corrected_by": ("text", "Who corrected the transcript."),
    "accepted_by": ("text", "Who accepted the machine's score in bulk. That is not a rating."),
}
# A reason can quote what was heard.
_SPOKEN = ("transcript", "reason")

Rater = tuple[str, bool]  # a name, and whether only her blind ratings are meant


def described(name: str) -> Column:
    """The column `name` of `scores.csv`."""
    return Column(name, *MEANINGS[name])


def long_sheet(rows: Sequence[Row], transcripts: bool) -> Sheet:
    """Without `transcripts` the input's own columns go too, since they can hold anything."""
    ours = [described(name) for name in COLUMNS if transcripts or name not in _SPOKEN]
    own = own_columns(own_headings(rows) if transcripts else [], ours)
    raters = rater_columns(rows, [*ours, *own.values()])
    lines = [
        {column.name: cells[column.name] for column in ours}
        | own_cells(row, own)
        | rater_cells(row, raters)
        for row, cells in zip(rows, map(Row.cells, rows), strict=True)
    ]
    return Sheet([*ours, *own.values(), *raters.values()], lines)


def own_cells(row: Row, columns: dict[str, Column]) -> dict[str, str]:
    """What the input's table had in `row`, for `columns` from `own_columns`."""
    return {columns[name].name: cell for name, cell in row.machine.extra.items() if name in columns}


def rater_columns(rows: Sequence[Row], beside: Sequence[Column] = ()) -> dict[Rater, Column]:
    """A column for each rater of `rows`, and one for her blind ratings, named unlike `beside`."""
    raters = sorted({rater for row in rows for rater in rater_scores(row)})
    wanted = [f"{'blind' if blind else 'rater'}_{name}" for name, blind in raters]
    names = numbered([*(column.name for column in beside), *wanted])[len(beside) :]
    return {
        (rater, blind): Column(
            name,
            "integer",
            f"The latest {'blind ' * blind}rating by {rater}, 0 to 2. DK and NR are 0.",
        )
        for (rater, blind), name in zip(raters, names, strict=True)
    }


def rater_scores(row: Row) -> dict[Rater, int]:
    """Each person's rating of `row`."""
    return {
        (name, blind): int(decision.verdict) if decision.verdict.isdigit() else 0
        for blind in (False, True)
        for name, decision in ratings(row, blind=blind).items()
    }


def rater_cells(row: Row, columns: dict[Rater, Column]) -> dict[str, int | None]:
    """The ratings of `row`, for `columns` from `rater_columns`."""
    scores = rater_scores(row)
    return {column.name: scores.get(rater) for rater, column in columns.items()}
