"""Arguments that several public functions take."""

import os
from pathlib import Path

from elva.intake.word_lists import load_items
from elva.words.items import ItemBank


def word_list(items: ItemBank | str | Path | None) -> ItemBank:
    """`items`, read from its file if it is a path. By default, the built-in words."""
    return load_items(items) if isinstance(items, str | os.PathLike) else items or load_items()
