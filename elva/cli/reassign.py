"""elva reassign"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from elva.cli import options
from elva.errors import InputError

if TYPE_CHECKING:
    from elva.store.gradebook import Gradebook
    from elva.store.rows import Row

_TASK = click.Choice(["definition", "sentence"], case_sensitive=False)
_SHOWN = 10


@click.command()
@options.results_folder
@click.option("--child", "student", help="Pick the answer by its child,")
@click.option("--class", "classroom", help="its class,")
@click.option("--wave", help="its round,")
@click.option("--word", help="its word,")
@click.option("--task", type=_TASK, help="its task,")
@click.option("--file", help="its recording, as scores.csv names it,")
@click.option("--id", "answer_id", help="or the id that is listed when several fit.")
@click.option("--all", "every", is_flag=True, help="Take all the answers that fit.")
@click.option("--to-child", help="Whose it is. A new id makes a new child.")
@click.option("--to-class", help="That child's class.  [default: the answer's]")
@click.option("--to-wave", help="Which round it belongs to.")
@click.option("--to-word", help="Which word it answers. It is scored again.")
@click.option("--to-task", type=_TASK, help="Which task it answers. It is scored again.")
def reassign(
    folder: Path,
    every: bool,
    to_child: str | None,
    to_class: str | None,
    to_wave: str | None,
    to_word: str | None,
    to_task: str | None,
    **picked: str | None,
) -> None:
    """Give an answer to another child, round or item. Its decisions follow."""
    from elva.cli.changes import answer_label
    from elva.reports.folder import ResultsFolder
    from elva.reports.reassigning import Target, reassign_rows

    if to_class is not None and not to_child:
        raise click.UsageError("With --to-class, say whose answer it is there, with --to-child.")
    if not any((to_child, to_wave, to_word, to_task)):
        raise click.UsageError("Give --to-child, --to-wave, --to-word or --to-task.")
    results = ResultsFolder(folder)
    book = results.book
    rows = _picked(book, {name: value for name, value in picked.items() if value is not None})
    if len(rows) > 1 and not every:
        lines = [f"\n  {r.id}  {answer_label(r)}: {r.machine.text[:40]}" for r in rows[:_SHOWN]]
        raise InputError(f"{len(rows)} answers fit. Pick one, or give --all:{''.join(lines)}")
    known = {child.id for child in book.roster.children(archived=True)}
    moved = reassign_rows(book, rows, Target(to_child, to_class, to_wave, to_word, to_task))
    for before, after in zip(rows, moved, strict=True):
        new = " (a new child)" if after.child_id and after.child_id not in known else ""
        click.echo(f"{answer_label(before)} -> {answer_label(after)}{new}")
        if before.decision and not after.decision:
            click.echo(
                f"  {before.decision.reviewer}'s score was for the other item, and is set aside."
            )
    results.refresh()


def _picked(book: "Gradebook", wanted: dict[str, str]) -> list["Row"]:
    from elva.store.identity import tidy

    if not wanted:
        raise click.UsageError("Say which answer, with --child, --word, --file or the like.")
    room = book.roster.find_class(wanted.pop("classroom")) if "classroom" in wanted else None
    child = book.roster.find(wanted.pop("student"), room).id if wanted.get("student") else None
    answer_id = wanted.pop("answer_id", None)
    rows = [
        row
        for row in (book.rows_with([answer_id]) if answer_id else book.rows(room, child_id=child))
        if all(getattr(row.machine, k).casefold() == tidy(v).casefold() for k, v in wanted.items())
    ]
    if not rows:
        raise InputError("No answer fits. Give its labels as scores.csv has them.")
    return rows
