"""elva words"""

import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from elva.errors import InputError

if TYPE_CHECKING:
    from elva.intake.word_lists import Word

_GRADES = {"k": "K-1", "1": "K-1", "2": "2-3", "3": "2-3", "4": "4-5", "5": "4-5"}
_GRADES |= {band.lower(): band for band in _GRADES.values()}
_SUBJECTS = {name: name for name in ("academic", "science", "social studies", "mathematics")}
_SUBJECTS |= {"math": "mathematics", "social-studies": "social studies"}


@click.command()
@click.argument("lists", metavar="[LIST]...", nargs=-1)
@click.option("--items", "more", multiple=True, hidden=True)  # as the other commands spell it
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Write a CSV to edit.")
@click.option(
    "--grade",
    type=click.Choice(list(_GRADES), case_sensitive=False),
    help="Browse the bank's words for this grade.",
)
@click.option(
    "--subject",
    type=click.Choice(list(_SUBJECTS), case_sensitive=False),
    help="Browse the bank's words for this subject.",
)
def words(
    lists: tuple[str, ...],
    more: tuple[str, ...],
    out: Path | None,
    grade: str | None,
    subject: str | None,
) -> None:
    """Show what a word list will be scored against.

    LIST is a file, - for standard input, or the words themselves. With none, the 23 built-in words.
    """
    from elva.intake.word_lists import browse, has_rated_answers
    from elva.reports.word_table import browse_line, describe, write_words

    lists += more
    if lists and (grade or subject):
        raise click.UsageError("--grade and --subject browse the bank, so they take no LIST.")
    if out and out.suffix.lower() != ".csv":
        raise click.UsageError("--out must end in .csv. Any spreadsheet opens that.")
    if out and out.exists():
        raise InputError(f"{out} exists, and may hold your edits. Delete it, or name another.")
    if grade or subject:
        found = browse(_GRADES.get(grade or ""), _SUBJECTS.get(subject or ""))
        click.echo("\n".join(map(browse_line, found)))
        click.echo(f"{len(found)} words. A * marks those with model-written answers.")
    else:
        found = _read(lists)
        click.echo("\n\n".join(describe(word, has_rated_answers(word)) for word in found))
    if out:
        write_words(out, found)
        click.echo(f"\nEdit {out}, then give it to `elva score` with --items.")
    if undefined := [word.item.word for word in found if not word.item.definitions]:
        click.echo(f"\nWarning: these need a definition: {', '.join(undefined)}.", err=True)
        sys.exit(1)


def _read(lists: tuple[str, ...]) -> "list[Word]":
    from elva import files
    from elva.intake.word_lists import load_words, parse_words

    if lists == ("-",):
        content = sys.stdin.buffer.read(files.MAX_FILE_BYTES + 1)
        return parse_words(files.decode(content, "Standard input"))
    if lists and not any(os.path.isfile(x) or re.search(r"[/\\]|\.\w+$", x) for x in lists):
        return parse_words("\n".join(lists))
    return load_words(*lists)
