"""The `elva` command. Each subcommand imports its libraries only when it runs."""

import io
import logging
import os
import sys
from typing import Any

import click

from elva import __version__
from elva.cli.app import app
from elva.cli.child import child
from elva.cli.classes import classes
from elva.cli.decisions import decisions
from elva.cli.evaluate import evaluate
from elva.cli.export import export
from elva.cli.forget import forget
from elva.cli.grade import grade
from elva.cli.reassign import reassign
from elva.cli.report import report
from elva.cli.restore import restore
from elva.cli.review import review
from elva.cli.score import score
from elva.cli.settle import settle
from elva.cli.train import train
from elva.cli.tune import tune
from elva.cli.validate import validate
from elva.cli.words import words
from elva.errors import ElvaError

NOTHING_DONE, INTERRUPTED = 2, 130


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            click.echo("\nStopped. Run the same command to go on from here.", err=True)
            ctx.exit(INTERRUPTED)
        except Exception as error:
            if os.environ.get("ELVA_DEBUG"):
                raise
            foreseen = isinstance(error, ElvaError | OSError)
            fault = f"{type(error).__name__}: {error}. Set ELVA_DEBUG=1 to see where."
            click.echo(f"Error: {error if foreseen else fault}", err=True)
            ctx.exit(NOTHING_DONE)


class _ToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        click.echo(prefix + record.getMessage(), err=True)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Score children's spoken vocabulary answers, and grade reading passages."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe has no ğ
    logger = logging.getLogger("elva")
    logger.handlers = [_ToStandardError()]
    logger.setLevel(logging.INFO)
    logger.propagate = False


for command in (app, score, words, review, report, export, forget, grade, train, evaluate, tune):
    main.add_command(command)
for study in (validate, settle):
    main.add_command(study)
for upkeep in (classes, child, reassign, decisions, restore):
    main.add_command(upkeep)
