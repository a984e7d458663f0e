"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from elva.devices import DEVICES

F = TypeVar("F", bound=Callable[..., Any])

EXISTING = click.Path(exists=True, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
_LOSSES = ("cce", "qwk", "multi", "supcon")
PAPER_RECIPES = [f"{loss}-{head}" for head in ("dense", "res", "convex") for loss in _LOSSES]
TUNABLE_RECIPES = [*PAPER_RECIPES, "koztam"]
RECIPES = ["ridge", "full", *TUNABLE_RECIPES]

results_folder = click.argument(
    "folder", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
tables = click.argument("tables", metavar="TABLE...", nargs=-1, required=True, type=EXISTING)
items = click.option(
    "--items",
    "item_tables",
    type=EXISTING,
    multiple=True,
    help="Your word list: bare words, or with definitions. Repeat it to merge lists.",
)
careful = click.option(
    "--careful",
    is_flag=True,
    help="Have Whisper's turbo hear the doubtful clips again. Slow, and a 1.6 GB download.",
)
device = click.option("--device", type=click.Choice(DEVICES), default="auto", show_default=True)
learns = click.option(
    "--learning/--no-learning",
    default=None,
    help="Whether decisions in review change other scores. The folder remembers.  [default: on]",
)
settings = click.option("--settings", type=EXISTING, help="The folder that `elva tune` wrote.")


def learning(command: F) -> F:
    """Give `command` what `train`, `evaluate` and `tune` all take."""
    for option in (
        device,
        click.option("--seed", type=click.IntRange(0), default=0, show_default=True),
        click.option(
            "--inputs",
            type=click.Choice(
                ["answer", "answer+reference", "answer+word", "answer+word+reference"]
            ),
            default="answer+reference",
            show_default=True,
            help="What the encoder reads in the paper's recipes.",
        ),
        click.option("--encoder", help="A hub id or folder, for the paper's recipes and koztam."),
        items,
        tables,
    ):
        command = option(command)
    return command


def beside(path: Path, suffix: str) -> Path:
    """The default output folder: in the current one, and named after `path`, with `suffix`."""
    resolved = path.resolve()
    return Path(f"{resolved.name if resolved.is_dir() else resolved.stem}-{suffix}")
