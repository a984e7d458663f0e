"""elva report"""

from pathlib import Path

import click

from elva.cli import options


@click.command()
@options.results_folder
def report(folder: Path) -> None:
    """Write the class report, and bring scores.csv up to date."""
    from elva.reports.folder import ResultsFolder

    results = ResultsFolder(folder)
    results.load()
    with results.writing():
        results.publish()
    click.echo(results.report_file)
