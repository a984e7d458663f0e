"""The one look of elva's progress bars."""

from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

# Left to itself, tqdm turns a slow rate over, into "2.50s/ answers".
_BAR = "{l_bar}{bar}| {n_fmt}/{total_fmt} [{elapsed}<{remaining}, {rate_noinv_fmt}]"


def progress(label: str, things: str, steps: Iterable[Any] | None = None, **options: Any) -> Any:
    """A bar that counts `things`, such as "answers". `options` are tqdm's."""
    return tqdm(steps, label, unit=f" {things}", bar_format=_BAR, **options)
