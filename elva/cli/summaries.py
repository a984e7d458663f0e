"""What the commands print when they finish."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from elva import archives
from elva.cli.changes import quoted
from elva.doubts import DUPLICATE
from elva.pipelines.stages import MatchItems
from elva.records import Recording, Response
from elva.reports.folder import ResultsFolder
from elva.reports.tally import tally
from elva.store.gradebook import Gradebook
from elva.store.round_order import order_rounds
from elva.store.rows import Row
from elva.words.items import ItemBank

_SHOWN_PROBLEMS = 5


def run_summary(rows: Sequence[Row], folder: ResultsFolder, template: Path | None) -> str:
    counts = tally(rows)
    lines = [str(counts)]
    problems = [row.machine for row in rows if row.score is None]
    lines += [f"  {_label(r)}: {r.reasons[-1]}" for r in problems[:_SHOWN_PROBLEMS]]
    if len(problems) > _SHOWN_PROBLEMS:
        lines.append(f"  and {len(problems) - _SHOWN_PROBLEMS} more without a score")
    lines += order_lines(folder.book, {row.classroom for row in rows})
    lines += [f"Scores: {folder.scores_file}", f"Report: {folder.report_file}"]
    if template:
        lines.append(f"Fill in {template}, and save it as manifest.csv beside the recordings.")
    # The report and the review cover earlier runs too, so the number given is theirs.
    shown = counts if folder.is_large() else tally(folder.book.stream())
    if doubtful := shown.to_check:
        new = f" ({counts.to_check} from this run)" if counts.to_check != doubtful else ""
        lines.append(
            f"{doubtful} to be checked by a person{new}: elva review {quoted(folder.path)}"
        )
    return "\n".join(lines)


def order_lines(book: Gradebook, classes: Collection[str]) -> list[str]:
    """The order of the rounds of `classes` in `book`. Classes that share one share a line."""
    given = defaultdict(list)
    for known in sorted(book.rounds.all(), key=lambda known: known.position):
        if known.classroom in classes:
            given[known.classroom].append(known)
    stated = defaultdict(list)
    for name, rounds in given.items():
        if order := order_rounds([r.name for r in rounds], [r.date for r in rounds]).statement:
            stated[order].append(name)
    return [
        order
        if len(names) == len(given)
        else f"{', '.join(n or 'No class' for n in names)}: {order}"
        for order, names in stated.items()
    ]


def _label(response: Response) -> str:
    return response.file or f"{response.student} {response.word} {response.task}".strip()


def intake_listing(
    responses: Sequence[Response], items: ItemBank, sessions: bool
) -> tuple[str, bool]:
    """What `--dry-run` prints, and whether everything matched."""
    groups: dict[str, list[str]] = {"Matched": [], "Missing": [], "Duplicate": [], "Unknown": []}
    asked: dict[tuple[str, str], dict[str, set[tuple[str, str]]]] = defaultdict(dict)
    for r in responses if sessions else MatchItems(items)(responses):
        if isinstance(r.audio, Recording) and not archives.exists(Path(r.audio.path)):
            r = r.failed("The file is not there.")
        if r.status:
            groups["Unknown"].append(f"{_label(r)}: {r.reasons[-1]}")
            continue
        child = f"child {r.student or '?'}"
        match = " ".join(filter(None, (r.classroom, child, r.wave, r.word, r.task)))
        groups["Duplicate" if DUPLICATE in r.reasons else "Matched"].append(
            f"{r.file} -> {match}" if r.file else match
        )
        asked[r.classroom, r.wave].setdefault(r.student, set()).add((r.word, r.task))
    for (classroom, wave), children in asked.items():
        expected = set().union(*children.values())
        groups["Missing"] += [
            " ".join(filter(None, (classroom, f"child {student}", wave, *item)))
            for student, answered in children.items()
            for item in sorted(expected - answered)
        ]
    sections = (
        f"{name}: {len(found)}" + "".join(f"\n  {x}" for x in found)
        for name, found in groups.items()
    )
    return "\n".join(sections), not groups["Unknown"]


def figure(value: float | None, places: int = 3) -> str:
    return "undefined" if value is None else f"{value:.{places}f}"


def agreement_line(figures: dict[str, Any]) -> str:
    return (
        f"QWK {figure(figures['qwk'])} "
        f"({figure(figures['qwk_low'])} to {figure(figures['qwk_high'])}), "
        f"exact {figures['exact']:.0%}, SMD {figure(figures['smd'], 2)}, {figures['n']} answers"
    )


def agreement_lines(tasks: dict[str, Any]) -> str:
    return "\n".join(
        f"  {task:10} {language:5} {agreement_line(figures)}"
        for task, result in tasks.items()
        for language, figures in result["groups"]["language"].items()
    )


def left_out_line(left_out: dict[str, int]) -> str:
    return "Left out: " + (", ".join(f"{n} {why}" for why, n in left_out.items()) or "nothing")


def levels_line(figures: dict[str, Any]) -> str:
    return (
        f"MAE {figure(figures['mae'])}, exact {figure(figures['exact'])}, within one "
        f"{figure(figures['within_one'])}, Spearman {figure(figures['spearman'])}, "
        f"{figures['n']} texts"
    )
