"""elva restore"""

from pathlib import Path

import click

from elva.cli import options


@click.command()
@options.results_folder
@click.argument("version", type=click.IntRange(1), required=False)
@click.option("--add", is_flag=True, help="Show it beside what is there now.")
def restore(folder: Path, version: int | None, add: bool) -> None:
    """Bring back results that a later run replaced. Without VERSION, list them."""
    from elva.cli.changes import quoted, version_line
    from elva.reports.folder import ResultsFolder

    results = ResultsFolder(folder)
    versions = results.book.versions
    if version is None:
        kept = versions.all()
        for each in kept:
            click.echo(f"{each.number}. {version_line(each)}. Replaced at {each.replaced_at}.")
        how = f"To bring one back: elva restore {quoted(folder)} NUMBER"
        click.echo(how if kept else "Nothing here has been replaced.", err=True)
        return
    with results.claimed():
        replaced = versions.restore(version, add=add)
    click.echo(f"Brought back {version_line(versions.get(version))}.")
    if replaced:
        click.echo(f"That replaced {version_line(replaced)}, kept as version {replaced.number}.")
    results.refresh()
