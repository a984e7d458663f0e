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
def export(folder: Path, layout: str, out: Path | None, transcripts: bool) -> None:
    """Write the scores for Excel, statistics software or RSMTool."""
    from elva.reports.exports import EXPORTS, default_path
    from elva.reports.folder import ResultsFolder

    results = ResultsFolder(folder)
    path = out or default_path(folder, layout, transcripts)
    own = (results.run_file, results.overrides_file, results.scores_file, results.report_file)
    if path.resolve() in [file.resolve() for file in own]:
        raise click.UsageError(f"{path} is one of the results' own files. Choose another --out.")
    if (path.suffix.lower() == ".xlsx") != (layout == "xlsx"):
        raise click.UsageError(f"{path.name} does not suit --format {layout}.")
    EXPORTS[layout][1](path, results.rows(), transcripts)
    click.echo(path)
