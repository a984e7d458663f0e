"""elva export"""

from pathlib import Path

import click

from elva.cli import options


@click.command()
@options.results_folder
@click.option(
    "--format",
    "layout",
    type=click.Choice(["xlsx", "wide", "jsonl", "rsmtool", "codebook"]),
    default="xlsx",
    show_default=True,
)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="[default: in FOLDER]")
@click.option("--transcripts/--no-transcripts", default=True, help="Include what children said.")
@click.option("--class", "classroom", help="Only this class.")
def export(
    folder: Path, layout: str, out: Path | None, transcripts: bool, classroom: str | None
) -> None:
    """Write the scores for Excel, statistics software or RSMTool, or their codebook."""
    from elva.api.results import open_gradebook

    results = open_gradebook(folder)
    click.echo(results.export(layout, out, transcripts=transcripts, classroom=classroom))
