"""elva validate"""

from pathlib import Path

import click

from elva.cli import options
from elva.errors import InputError


@click.command()
@options.results_folder
@click.option(
    "--by",
    metavar="COLUMN",
    multiple=True,
    help="A column of scores.csv to compare by, besides language, class and task. Repeat it.",
)
def validate(folder: Path, by: tuple[str, ...]) -> None:
    """Write the evidence that your blind checks give about the machine's scores."""
    from elva.cli.changes import quoted
    from elva.reports import validation
    from elva.reports import validation_page as page
    from elva.reports.folder import ResultsFolder
    from elva.reports.limits import Figure
    from elva.reports.tally import counted

    def line(name: str, figure: Figure, after: str = "") -> None:
        click.echo(f"  {name:32} {page.decimal(figure.value):>5} ({page.interval(figure)}){after}")

    results = ResultsFolder(folder)
    try:
        found = validation.validate(results.book, by)
    except validation.NothingRated as error:
        raise InputError(
            f"{error} Start with `elva review {quoted(folder)} --blind`. "
            "For ratings in your own table, use `elva evaluate TABLE`."
        ) from error
    path = page.write_validation(results, found)
    children = counted(found.overall.children, "child", "children")
    click.echo(f"{counted(found.overall.n, 'answer')} from {children}, with 95% intervals:")
    for name, limit, check in page.checks(found):
        line(name, check, f", limit {limit}")
    if found.double:
        line("PRMSE", found.double.prmse)
    click.echo("QWK, rater by rater:")
    for pair in found.pairs:
        names = f"{pair.first} and {pair.second or 'the machine'}"
        line(names, pair.qwk, f", {counted(pair.n, 'answer')}")
    click.echo("\n".join([*page.conclusion(found), *page.cautions(found), str(path)]))
