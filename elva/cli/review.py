"""elva review"""

import getpass
import logging
import threading
import webbrowser
from pathlib import Path

import click

from elva.cli import options

log = logging.getLogger(__name__)


@click.command()
@options.results_folder
@click.option("--reviewer", help="The name saved with each decision.  [default: your login]")
@click.option("--blind", is_flag=True, help="Score a random sample without seeing the machine's.")
@click.option("--sample", type=click.IntRange(1), default=100, show_default=True, help="Its size.")
@click.option("--class", "classroom", help="Only this class.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: any free one]")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
def review(
    folder: Path,
    reviewer: str | None,
    blind: bool,
    sample: int,
    classroom: str | None,
    port: int,
    no_browser: bool,
) -> None:
    """Check doubtful answers in the browser."""
    from elva.cli.summaries import agreement_line
    from elva.reports.folder import ResultsFolder
    from elva.web.review import Review
    from elva.web.review_server import open_server

    results = ResultsFolder(folder)
    roster = results.book.roster  # refuses a wrong folder before a browser is opened
    room = None if classroom is None else roster.find_class(classroom)
    session = Review(results, reviewer or getpass.getuser(), sample if blind else 0, room)
    if results.is_large():
        log.info("This gradebook is large, so scores.csv is brought up to date when you stop.")
    else:
        session.finish()  # a review that crashed may have left scores.csv behind its decisions
    server, link = open_server(session, port)
    click.echo(link)
    log.info("Open that link. Each decision is saved at once. Press Ctrl-C here to stop.")
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
    server.run()
    if problem := session.finish():
        log.warning("%s", problem)
    if blind and (figures := session.agreement()):
        click.echo(f"The machine against your blind scores: {agreement_line(figures)}")
