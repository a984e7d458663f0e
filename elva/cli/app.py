"""elva app"""

import contextlib
import getpass
import logging
import os
import threading
import webbrowser
from pathlib import Path
from typing import Any

import click

from elva.cli import classroom, options
from elva.errors import InputError

log = logging.getLogger(__name__)


@click.command()
@click.argument("folder", metavar="[DIR]", type=options.FOLDER, default="elva-gradebook")
@click.option("--reviewer", help="The name saved with each decision.  [default: your login]")
@click.option("--asr", default="small", show_default=True, help="A Whisper size, hub id or folder.")
@options.careful
@options.device
@click.option("--port", type=click.IntRange(0, 65535), help="[default: last time's, or a free one]")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
@classroom.options
def app(
    folder: Path,
    reviewer: str | None,
    asr: str,
    careful: bool,
    device: str,
    port: int | None,
    no_browser: bool,
    **room: Any,
) -> None:
    """Give the test, check it and plan from it, in the browser.

    DIR is the gradebook's folder: elva-gradebook by default, or one that `elva score` wrote.
    """
    from elva.pipelines.presets import scoring_pipeline
    from elva.reports.folder import ResultsFolder
    from elva.web.app import create_app, new_key, open_server
    from elva.web.workspace import Workspace

    def make_pipeline(*items: Any, **chosen: Any) -> Any:
        return scoring_pipeline(*items, asr=asr, careful=careful, device=device, **chosen)

    results = ResultsFolder(folder.resolve())
    results.check_writable()
    space = Workspace(results, reviewer or getpass.getuser(), make_pipeline, device)
    key = new_key()
    teacher, server = create_app(space, key), None
    classroom.open_room(teacher, **room)
    # A browser keeps unsent takes by port, so a restart comes back on the same one.
    if port is None:
        with contextlib.suppress(InputError):
            server = open_server(teacher, key, space.book.settings().get("port", 0))
    server = server or open_server(teacher, key, port or 0)
    space.book.update_settings(port=server.port)
    click.echo(server.link)
    log.info("Open that link. Your work is saved in %s. Press Ctrl-C here to stop.", results.path)
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=(server.link,), daemon=True).start()
    space.start()
    server.run()
    if problem := space.close():
        log.warning("%s", problem)
    if not space.scoring.wait(1):
        os._exit(0)  # Python would wait for a download to end. The next start takes the work up
