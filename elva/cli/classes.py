"""elva class"""

from pathlib import Path

import click

from elva.cli import options


@click.group("class")
def classes() -> None:
    """List classes and their rounds, rename a class, or name, date or remove a round."""


@classes.command("list")
@options.results_folder
def list_classes(folder: Path) -> None:
    """List each class with its rounds, earliest first."""
    from elva.reports.folder import ResultsFolder
    from elva.reports.tally import counted

    book = ResultsFolder(folder).book
    for name in book.roster.classes():
        children = counted(len(book.roster.children(name)), "child", "children")
        click.echo(f"{name or '(no name)'}: {children}")
        for each in book.rounds.all(name):
            about = ", ".join(filter(None, (each.date, counted(len(each.words), "word"))))
            click.echo(f"  {each.name or '(no name)'}: {about}")


@classes.command()
@options.results_folder
@click.argument("old")
@click.argument("new")
def rename(folder: Path, old: str, new: str) -> None:
    """Call the class OLD by the name NEW. A class without a name is ""."""
    from elva.reports.folder import ResultsFolder

    results = ResultsFolder(folder)
    roster = results.book.roster
    roster.rename_class(roster.find_class(old), new)
    click.echo(f"The class is now called {new.strip()}.")
    results.refresh()


@classes.command("round")
@options.results_folder
@click.argument("wave")
@click.option("--class", "classroom", help="Only in this class.  [default: all that have it]")
@click.option("--name", help="Its new name.")
@click.option("--date", metavar="YYYY-MM-DD", help="The day that it was given.")
@click.option("--remove", is_flag=True, help="Stop showing it. `elva restore` brings it back.")
def change_round(
    folder: Path, wave: str, classroom: str | None, name: str | None, date: str | None, remove: bool
) -> None:
    """Rename, date or remove the round WAVE. A round without a name is ""."""
    from elva.cli.changes import quoted, version_line
    from elva.reports.folder import ResultsFolder
    from elva.reports.tally import counted

    if remove == (name is not None or date is not None):
        raise click.UsageError("Give --name, --date or both, or else --remove.")
    results = ResultsFolder(folder)
    book = results.book
    with book.transaction():
        found = book.rounds.find(
            wave, None if classroom is None else book.roster.find_class(classroom)
        )
        for each in found:
            book.rounds.change(each.id, name=name, date=date)
        kept = book.versions.set_aside([each.id for each in found]) if remove else None
    click.echo(f"{'Removed' if remove else 'Changed'} {counted(len(found), 'round')}.")
    if kept:
        click.echo(
            f"`elva restore {quoted(folder)} {kept.number}` brings back {version_line(kept)}."
        )
    results.refresh()
