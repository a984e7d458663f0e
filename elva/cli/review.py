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
@click.option("--blind", is_flag=True, help="Score a fixed random sample, seeing no other score.")
@click.option(
    "--sample", type=click.IntRange(1), help="Its size.  [default: as before, or else 100]"
)
@click.option("--settle", is_flag=True, help="Settle the answers that other raters disagree on.")
@click.option("--class", "classroom", help="Only this class.")
@options.learns
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: any free one]")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
def review(
    folder: Path,
    reviewer: str | None,
    blind: bool,
    sample: int | None,
    settle: bool,
    classroom: str | None,
    learning: bool | None,
    port: int,
    no_browser: bool,
) -> None:
    """Check doubtful answers in the browser."""
    if sample and not blind:
        raise click.UsageError("--sample is the size of a blind check. Give --blind too.")
    if settle and blind:
        raise click.UsageError("--settle shows the raters' scores, so it cannot be --blind.")

    from elva.cli.changes import quoted
    from elva.cli.summaries import agreement_line
    from elva.reports.folder import ResultsFolder
    from elva.store.samples import USUAL_SIZE
    from elva.web.app import create_app, new_key, open_server
    from elva.web.navigation import SCREENS, Screen
    from elva.web.review import Review
    from elva.web.screens.review import serve
    from elva.web.workspace import Workspace

    results = ResultsFolder(folder)
    roster = results.book.roster  # refuses a wrong folder before a browser is opened
    room = None if classroom is None else roster.find_class(classroom)
    if learning is not None:
        results.book.update_settings(learning=learning)
    space = Workspace(results, results.book.decisions.known_as(reviewer or getpass.getuser()))
    size = (sample or results.book.samples.size(room) or USUAL_SIZE) if blind else 0
    session = Review(space, space.reviewer, size, room)
    if blind:
        log.info(
            "%s has scored %d of the sample's %d answers. Another rater gives her own --reviewer.",
            *(space.reviewer, *session.progress()),
        )
    if results.is_large():
        log.info("This gradebook is large, so scores.csv is brought up to date when you stop.")
    else:
        space.publisher.finish()  # a crash may have left scores.csv behind the decisions
    key = new_key()
    # The other screens would show the scores that a blind check hides.
    screens = (Screen("review", "Blind check", "review"), Screen("scoring")) if blind else SCREENS
    app = create_app(space, key, f"review.{'disagreements' if settle else 'every_round'}", screens)
    serve(app, session)
    server = open_server(app, key, port)
    click.echo(server.link)
    log.info("Open that link. Each decision is saved at once. Press Ctrl-C here to stop.")
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=(server.link,), daemon=True).start()
    space.scoring.wake()  # takes that the app had yet to score
    server.run()
    if problem := space.close():
        log.warning("%s", problem)
    if blind and (figures := session.agreement()):
        click.echo(f"The machine against your blind scores: {agreement_line(figures)}")
        log.info(
            "Those are %s's. `elva validate %s` has every rater's.", space.reviewer, quoted(folder)
        )
