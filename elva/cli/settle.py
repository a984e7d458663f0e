"""elva settle"""

import getpass
from pathlib import Path

import click

from elva.cli import options


@click.command()
@options.results_folder
@click.argument("answer_id", metavar="[ID", required=False)
@click.argument("verdict", metavar="SCORE]", required=False)
@click.option("--reviewer", help="Who settles it.  [default: your login]")
def settle(folder: Path, answer_id: str | None, verdict: str | None, reviewer: str | None) -> None:
    """List the answers that raters disagree on, or give one its final SCORE: 0, 1, 2, DK or NR.

    `elva review --settle` does the same in the browser, with the recordings.
    """
    from elva.cli.changes import answer_label, quoted
    from elva.reports.folder import ResultsFolder
    from elva.reports.tally import counted
    from elva.store.raters import disagreement, settlement

    if answer_id and not verdict:
        raise click.UsageError("After the answer's id, give its score: 0, 1, 2, DK or NR.")
    results = ResultsFolder(folder)
    decisions = results.book.decisions
    rows = {row.id: row for row in decisions.disagreements()}
    if answer_id and verdict:
        if answer_id not in rows:
            raise click.UsageError(f"Raters disagree on no answer with the id {answer_id}.")
        name = decisions.known_as(getpass.getuser() if reviewer is None else reviewer)
        seen = rows[answer_id].decisions[-1].id
        row = decisions.decide(answer_id, name, verdict.upper(), seen=seen, settles=True)
        click.echo(f"{answer_label(row)}: {name} settled it as {verdict.upper()}")
        results.refresh()
        return
    for row in rows.values():
        given = [f"{name} gave {d.verdict}" for name, d in disagreement(row).items()]
        if final := settlement(row):
            given.append(f"{final.reviewer} settled it as {final.verdict}")
        click.echo(f"{row.id}  {answer_label(row)}: “{row.machine.text}”  {', '.join(given)}")
    left = sum(settlement(row) is None for row in rows.values())
    how = f" Use `elva settle {quoted(folder)} ID SCORE --reviewer NAME`." if left else ""
    click.echo(f"{counted(len(rows), 'disagreement')}, {left} to settle.{how}", err=True)
