"""elva export"""

from pathlib import Path

import click

from elva.cli import options


@click.command()
@options.results_folder
@click.option(
    "--format",
    "layout",
    type=click.Choice(["xlsx", "wide", "jsonl", "rsmtool"]),
    default="xlsx",
    show_default=True,
)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="[default: in FOLDER]")
@click.option("--transcripts/--no-transcripts", default=True, help="Include what children said.")
@click.option("--class", "classroom", help="Only this class.")
def export(
    folder: Path, layout: str, out: Path | None, transcripts: bool, classroom: str | None
) -> None:
    """Write the scores for Excel, statistics software or RSMTool."""
    from elva.reports.exports import EXPORTS, default_path
    from elva.reports.folder import ResultsFolder
    from elva.reports.overwriting import check_replaceable

    results = ResultsFolder(folder)
    book = results.book
    path = out or default_path(folder, layout, transcripts)
    rows = book.rows(None if classroom is None else book.roster.find_class(classroom))
    check_replaceable(path, results, rows, usual=out is None)
    if (path.suffix.lower() == ".xlsx") != (layout == "xlsx"):
        raise click.UsageError(f"{path.name} does not suit --format {layout}.")
    EXPORTS[layout][1](path, rows, transcripts)
    book.files.note_export(path)
    click.echo(path)
