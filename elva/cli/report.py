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
    """Write the class report, and bring scores.csv and the exports up to date."""
    from elva.cli.summaries import order_lines
    from elva.reports.folder import ResultsFolder

    results = ResultsFolder(folder)
    if classroom is not None:
        classes = [results.book.roster.find_class(classroom)]
        page = results.write_class_report(classes[0])
    else:
        classes, page = results.book.roster.classes(), results.report_file
        with results.writing():
            results.publish()
            results.exports.refresh()
    for line in order_lines(results.book, classes):
        click.echo(line, err=True)
    click.echo(page)
