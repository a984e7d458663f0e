"""elva report"""

from pathlib import Path

import click

from elva.cli import options


@click.command()
@options.results_folder
@click.option(
    "--class", "classroom", help="Write the report of this class alone, and nothing else."
)
def report(folder: Path, classroom: str | None) -> None:
    """Write the class report, and bring scores.csv up to date."""
    from elva.reports.folder import ResultsFolder

    results = ResultsFolder(folder)
    if classroom is not None:
        click.echo(results.write_class_report(results.book.roster.find_class(classroom)))
        return
    with results.writing():
        results.publish()
    click.echo(results.report_file)
