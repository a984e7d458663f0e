"""elva child"""

from pathlib import Path

import click

from elva.cli import options

_class = click.option("--class", "classroom", help="The child's class, where several have that id.")


@click.group()
def child() -> None:
    """List, rename, merge or move children. Their answers and decisions follow."""


@child.command("list")
@options.results_folder
@click.option("--class", "classroom", help="Only this class.")
def list_children(folder: Path, classroom: str | None) -> None:
    """List the children, by class."""
    from elva.reports.class_summary import natural
    from elva.reports.folder import ResultsFolder

    roster = ResultsFolder(folder).book.roster
    room = None if classroom is None else roster.find_class(classroom)
    children = roster.children(room, archived=True)
    for each in sorted(children, key=lambda c: (natural(c.classroom), natural(c.name))):
        click.echo(f"{each}{' (archived)' * each.archived}")


@child.command()
@options.results_folder
@click.argument("student")
@click.argument("name")
@_class
def rename(folder: Path, student: str, name: str, classroom: str | None) -> None:
    """Call the child STUDENT by NAME. Files with the old id still reach the child."""
    from elva.reports.folder import ResultsFolder

    results = ResultsFolder(folder)
    before = results.book.roster.find(student, classroom)
    click.echo(f"{before.name} is now {results.book.roster.rename(before.id, name)}.")
    results.refresh()


@child.command()
@options.results_folder
@click.argument("student")
@click.argument("into")
@_class
@click.option("--into-class", help="The class of INTO.  [default: as --class]")
def merge(
    folder: Path, student: str, into: str, classroom: str | None, into_class: str | None
) -> None:
    """Say that STUDENT and INTO are one child, who keeps the id INTO."""
    from elva.doubts import DUPLICATE
    from elva.reports.folder import ResultsFolder
    from elva.reports.tally import counted

    results = ResultsFolder(folder)
    roster = results.book.roster
    first = roster.find(student, classroom)
    kept = roster.merge(
        first.id, roster.find(into, classroom if into_class is None else into_class).id
    )
    rows = results.book.rows(child_id=kept.id)
    click.echo(f"{first} is now {kept}, who has {counted(len(rows), 'answer')}.")
    if twice := sum(DUPLICATE in row.machine.reasons for row in rows):
        click.echo(f"{twice} of them answer the same item in the same round, and are flagged.")
    results.refresh()


@child.command()
@options.results_folder
@click.argument("student")
@click.argument("to_class", metavar="CLASS")
@_class
@click.option("--as", "name", help="A new id, if that class has another child with this one.")
def move(
    folder: Path, student: str, to_class: str, classroom: str | None, name: str | None
) -> None:
    """Move STUDENT to CLASS, which may be new."""
    from elva.reports.folder import ResultsFolder

    results = ResultsFolder(folder)
    roster = results.book.roster
    before = roster.find(student, classroom)
    click.echo(f"{before} is now {roster.move(before.id, roster.spelt(to_class), name)}.")
    results.refresh()
