"""elva forget"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from elva.errors import ElvaError

if TYPE_CHECKING:
    from elva.reports.forget import Holder

_SHOWN_FILES = 10
_UNLISTED = (
    "elva's list of results folders is kept in ELVA_HOME. It cannot reach a folder that was moved, "
    "or last used before ELVA_HOME was deleted, unless you name it: elva forget ID FOLDER."
)


@click.command()
@click.argument("student")
@click.argument("folders", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--class", "classroom", help="The child's class, where several have that id.")
@click.option("--yes", is_flag=True, help="Do not ask when the id is in several results folders.")
def forget(student: str, folders: tuple[Path, ...], classroom: str | None, yes: bool) -> None:
    """Remove a child from results, decisions, backups and caches. Your recordings are left alone.

    Without FOLDERS, it looks in every results folder that you have used on this machine.
    """
    from elva.reports.forget import Forgetting, holders
    from elva.store.identity import tidy

    student = tidy(student)
    found, searched, unread = [], [], False
    for folder in {path.resolve(): path for path in folders or _every_folder()}.values():
        try:
            found += holders(folder, student, classroom)
            searched.append(folder)
        except ElvaError as error:
            click.echo(f"Not checked: {error}", err=True)
            unread = True
    chosen = _chosen(student, found, trusted=yes or bool(folders), may_ask=not yes)
    job, removed = Forgetting(student), False
    steps = [job.from_gradebooks(chosen)]
    steps += [job.from_files(f, classroom) for f in searched if all(f != h.folder for h in found)]
    for what in (what for step in steps for what in step):
        click.echo(f"Removed {what}")
        removed = True
    _list("Not removed, and still has the child. Delete or edit it yourself:", job.remaining)
    _list("Could not be searched. Check it yourself:", job.unchecked)
    _list(
        f"Answers once filed under {student} were kept under these ids. Forget any that is the "
        "same child:",
        job.relabelled,
    )
    reach = "" if folders else f" {_UNLISTED}"
    if not removed and not job.remaining:
        if not searched:
            raise ElvaError(f"No results folder could be searched for {student!r}.{reach}")
        places = "".join(f"\n  {folder}" for folder in searched)
        raise ElvaError(
            f"{student!r} is not in:{places}\nIds must match exactly: 017 is not 17.{reach}"
        )
    click.echo(
        f"Your recordings, your own tables and any copies elsewhere were not touched.{reach}"
    )
    sys.exit(1 if unread else 0)


def _every_folder() -> list[Path]:
    from elva.reports.folder import known_folders
    from elva.reports.forget import folders_near
    from elva.store.gradebook import Gradebook

    known = known_folders()
    there = [path for path in known if Gradebook.exists(path)]
    _list(
        "Not checked, as it was moved or deleted:", [p for p in known if p not in there], err=True
    )
    return [*there, *folders_near(Path.cwd())]


def _chosen(student: str, found: list["Holder"], trusted: bool, may_ask: bool) -> list["Holder"]:
    """Which of those `found` to remove. `trusted` takes one id in several folders as one child."""
    classes = {holder.child.classroom for holder in found} - {""}
    distinct = len(classes) > 1 or len({holder.folder for holder in found}) < len(found)
    if len(found) < 2 or (trusted and not distinct):
        return found
    places = "".join(f"\n  {n}. {h.child}, in {h.folder}" for n, h in enumerate(found, 1))
    if not may_ask:
        raise ElvaError(f"There is more than one {student}:{places}\nSay which, with --class.")
    everyone = ("all",) if distinct else ("all", "y", "yes")
    click.echo(f"There is more than one {student}:{places}", err=True)
    while True:
        question = "Which child, or which class? Give numbers, `all` if they are one child, or `no`"
        reply = click.prompt(question, default="no", err=True).strip()
        numbers = reply.replace(",", " ").split()
        by_number = {str(number): holder for number, holder in enumerate(found, 1)}
        by_class = [h for h in found if h.child.classroom.casefold() == reply.casefold()]
        if reply.lower() in ("n", "no"):
            raise click.Abort
        if reply.lower() in everyone:
            return found
        if numbers and set(numbers) <= by_number.keys():
            picked = [by_number[number] for number in dict.fromkeys(numbers)]
            if by_class in ([], picked):
                return picked
            raise ElvaError(f"{reply} is both a number here and a class. Say which, with --class.")
        if by_class:
            return by_class


def _list(heading: str, paths: Sequence[Path | str], err: bool = False) -> None:
    if paths := list(dict.fromkeys(paths)):
        more = f"\n  and {len(paths) - _SHOWN_FILES} more" if err and paths[_SHOWN_FILES:] else ""
        shown = paths[:_SHOWN_FILES] if err else paths
        click.echo(heading + "".join(f"\n  {path}" for path in shown) + more, err=err)
