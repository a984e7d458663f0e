"""What the commands say about a change to a gradebook."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

from elva.records import Response
from elva.reports.folder import ResultsFolder
from elva.reports.neighbours import decided_nearby
from elva.reports.tally import counted
from elva.store.decisions import describe
from elva.store.rows import Decision, Row
from elva.store.runs import Outcome, Run
from elva.store.versions import Version

_SHOWN = 5
_SHOWN_NOTES = 20


def quoted(path: Path) -> str:
    """`path` as it can be pasted into a command."""
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(str(path))


def version_line(version: Version) -> str:
    """What `version` holds."""
    children = counted(version.children, "child", "children")
    line = f"{counted(version.answers, 'answer')} from {children}"
    if version.rounds:
        line += f" ({_some(version.rounds)})"
    return f"{line}, read from {_some(version.sources)}" if version.sources else line


def answer_label(row: Row) -> str:
    """Whose answer `row` is, and to what."""
    answer = row.machine
    child = f"child {answer.student or '?'}"
    return " ".join(filter(None, (row.classroom, child, answer.wave, answer.word, answer.task)))


def decision_line(row: Row, decision: Decision) -> str:
    """Who made `decision` on `row`, and what it was."""
    return f"{answer_label(row)}: {decision.reviewer} gave {describe(decision)}"


def changes_summary(outcome: Outcome, folder: ResultsFolder) -> str:
    """What storing a run in `folder` did to what was there, by its `outcome`. It may be empty."""
    lines, place = outcome.notes[:_SHOWN_NOTES], quoted(folder.path)
    if rest := outcome.notes[_SHOWN_NOTES:]:
        lines.append(f"And {len(rest)} more such notes. `elva child list {place}` shows the ids.")
    if version := outcome.replaced:
        lines.append(f"This run replaced {version_line(version)}.")
        also = " Give it --add to see both." if version.whole and outcome.gone else ""
        lines.append(
            f"They are kept: `elva restore {place} {version.number}` brings them back.{also}"
        )
    if outcome.followed:
        lines.append(
            f"{counted(outcome.followed, 'decision')} followed to a new id, wave or class."
        )
    if left := outcome.left_behind:
        lines.append(f"{counted(len(left), 'review decision')} kept, but no longer applied:")
        lines += [f"  {decision_line(row, decision)}" for row, decision in left[:_SHOWN]]
        if len(left) > _SHOWN:
            lines.append(f"  and {len(left) - _SHOWN} more: elva decisions {place} --unapplied")
    return "\n".join(lines)


def nearby_lines(folder: ResultsFolder, run: Run) -> list[str]:
    """Where decisions on the answers of `run` were left, now that it is in the new `folder`."""
    return [
        f"{other} has {counted(count, 'review decision')} on these same answers, and {folder.path} "
        f"has none. To keep them, score again with --out {quoted(other)}"
        for other, count in decided_nearby(folder.path, run)
    ]


def contents_line(folder: ResultsFolder) -> str:
    """All that `folder` shows."""
    book = folder.book
    children = counted(len(book.roster.children(archived=True)), "child", "children")
    classes = counted(len(book.roster.classes()), "class", "classes")
    return (
        f"The gradebook now has {counted(book.count(), 'answer')}: {children}, {classes}, "
        f"{counted(len(book.rounds.all()), 'round')}."
    )


def nothing_summary(
    scored: Sequence[Response], folder: ResultsFolder, template: Path | None
) -> str:
    """Why none of `scored` was put in `folder`. `template` lists the unmatched recordings."""
    lines = [f"No answer could be scored, so the results in {folder.path} were left as they were."]
    for r in scored[:_SHOWN]:
        label = r.file or f"{r.student} {r.word} {r.task}".strip()
        lines.append(f"  {label}: {' '.join(r.reasons[-1:])}")
    if len(scored) > _SHOWN:
        lines.append(f"  and {len(scored) - _SHOWN} more")
    if template:
        lines.append(f"Fill in {template}, and save it as manifest.csv beside the recordings.")
    return "\n".join(lines)


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _SHOWN} more" if len(names) > _SHOWN else ""
    return ", ".join(names[:_SHOWN]) + more
