"""The attempts, with people's ratings beside the machine's, as RSMTool's `rsmeval` reads them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from elva.errors import InputError
from elva.records import SCORES, Status
from elva.reports.layouts.long import described, own_cells, rater_cells, rater_columns
from elva.reports.layouts.sheet import Column, Sheet, own_columns, own_headings
from elva.store.raters import blind_scores
from elva.store.rows import Row
from elva.tables import key_of
from elva.training.vocabulary.ratings import parse_rating, rating_columns

_LABELS = ("wave", "word", "task", "language")
_COLUMNS = [
    Column("spkitemid", "text", "The answer's id in the gradebook."),
    Column("candidate", "text", "The child, after the class and a / if there are several."),
    *map(described, _LABELS),
    Column(
        "sc1",
        "integer",
        "A person's score: the first of the blind ratings and then your table's, or with neither, "
        "the decision in review.",
    ),
    Column(
        "system",
        "integer",
        "The machine's score; beside a rating, from before any learning or correction. "
        "0 where it said DK or NR, and empty where it failed.",
    ),
    Column("blind", "logical", "Whether sc1 is from a blind check in elva."),
    Column("transcript", "text", "The words that were judged."),
    described("class"),
    Column("sc2", "integer", "The second of the blind ratings and then your table's."),
    Column("sc1_from", "text", "blind: or review: and the rater, or table: and your column."),
    Column("sc2_from", "text", "Likewise for sc2."),
    Column("machine_status", "text", "What went with system: scored, DK, NR or error."),
    Column("final_score", "integer", "The score that counts, as in scores.csv."),
]


@dataclass(frozen=True)
class _Rating:
    source: str
    score: int


def rsmtool_sheet(rows: Sequence[Row], transcripts: bool) -> Sheet:
    """Every answer that the machine or a person took for an attempt."""
    unread: list[str] = []
    tabled = {row.id: _from_table(row, unread) for row in rows}
    kept = [row for row in rows if _is_attempt(row, tabled[row.id])]
    ours = [column for column in _COLUMNS if transcripts or column.name != "transcript"]
    own = own_columns(own_headings(rows) if transcripts else [], ours)
    raters = rater_columns(kept, [*ours, *own.values()])
    several = len({row.classroom for row in rows}) > 1  # each may have a child 01
    lines = [
        _line(row, tabled[row.id], several) | own_cells(row, own) | rater_cells(row, raters)
        for row in kept
    ]
    first, second = (sum(line[name] is not None for line in lines) for name in ("sc1", "sc2"))
    notes = [
        'RSMTool drops every answer with a human score of 0 unless you set "exclude_zero_scores": '
        f"false. Of {len(lines)} attempts, {first} have `sc1` and {second} have `sc2`. "
        f"{len(rows) - len(lines)} DK, NR and unscored answers are left out."
    ]
    if failed := sum(line["system"] is None for line in lines):
        notes.append(f"The machine failed on {failed} of them, which RSMTool will drop and count.")
    if any(rating.score > max(SCORES) for row in kept for rating in tabled[row.id]):
        notes.append("Your table's ratings run 0-3, so 3 is merged into 2.")
    if unread:
        notes.append(f"Ratings that are left out: {len(unread)}. The first is at {unread[0]}")
    return Sheet([*ours, *own.values(), *raters.values()], lines, notes)


def _from_table(row: Row, unread: list[str]) -> list[_Rating]:
    """Its table's ratings. `unread` gains a sentence for each cell that is not a score."""
    answer, given = row.machine, {}
    main, raters = rating_columns(answer.extra)
    for heading in filter(None, (main, *raters)):
        place = f"{answer.student} {answer.word} {answer.task}, “{heading}”".strip()
        try:
            if (score := parse_rating(answer.extra[heading], place)) is not None:
                given[heading] = _Rating(f"table:{heading}", score)
        except InputError as error:
            unread.append(str(error))
    # Beside a first rater's column, `score` is a copy of it or what the raters agreed on.
    by_raters = [given[heading] for heading in raters if heading in given]
    has_first = any(key_of(heading).endswith("1") for heading in raters if heading in given)
    if main in given and len(by_raters) < 2 and not has_first:
        return [given[main], *by_raters]
    return by_raters


def _is_attempt(row: Row, tabled: Sequence[_Rating]) -> bool:
    if row.status == Status.SCORED or blind_scores(row):
        return True
    if row.status == Status.ERROR:
        return bool(tabled)
    # Tables give DK a 0, so only credit says that the rater saw an attempt.
    gave_up = row.status in (Status.DK, Status.NR) and not row.rating
    return gave_up and any(rating.score for rating in tabled)


def _line(row: Row, tabled: Sequence[_Rating], several_classes: bool) -> dict[str, Any]:
    blind = blind_scores(row)
    ratings = [*(_Rating(f"blind:{name}", score) for name, score in blind.items()), *tabled]
    # A reviewer has seen the machine's score, so she is never the independent second rater.
    if not ratings and row.rating and row.score is not None:
        ratings = [_Rating(f"review:{row.rating.reviewer}", row.score)]
    system = row.first if ratings else row.machine  # a later score may copy the person's
    line = {
        "spkitemid": row.id,
        "candidate": f"{row.classroom}/" * several_classes + row.machine.student,
        **{name: getattr(row.machine, name) for name in _LABELS},
        "system": system.score,
        "blind": bool(blind),
        "transcript": row.machine.text,
        "class": row.classroom,
        "machine_status": system.status,
        "final_score": row.score,
        "sc1": None,
        "sc2": None,
    }
    for name, rating in zip(("sc1", "sc2"), ratings, strict=False):
        line |= {name: min(rating.score, max(SCORES)), f"{name}_from": rating.source}
    return line
