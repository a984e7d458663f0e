"""elva decisions"""

from pathlib import Path

import click

from elva.cli import options


@click.command()
@options.results_folder
@click.option("--unapplied", is_flag=True, help="Only those whose answer was replaced or changed.")
@click.option("--reviewer", help="Only this person's.")
def decisions(folder: Path, unapplied: bool, reviewer: str | None) -> None:
    """List every rater's scores and corrections, oldest first."""
    from elva.cli.changes import decision_line
    from elva.reports.folder import ResultsFolder

    count = 0
    for row, decision, applies in ResultsFolder(folder).book.decisions.listing():
        if (unapplied and applies) or reviewer not in (None, decision.reviewer):
            continue
        counts = decision in (row.decision, row.correction)
        note = "" if counts else " (another decision counts)"
        note = note if applies else " (not applied: the answer was replaced or has another word)"
        click.echo(f"{decision.time}  {decision_line(row, decision)}{note}")
        count += 1
    if not count:
        click.echo("There are no such decisions.", err=True)
