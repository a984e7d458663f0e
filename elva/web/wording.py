"""Template filters that put values into plain words."""

import datetime
from collections.abc import Callable


def count(number: int, one: str, many: str = "") -> str:
    """`1 child`, `2 children`. By default, `many` is `one` with an s."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def day(date: str) -> str:
    """The YYYY-MM-DD `date` as `Sep 21, 2025`. An empty one stays empty."""
    if not date:
        return ""
    parsed = datetime.date.fromisoformat(date)
    return f"{parsed:%b} {parsed.day}, {parsed.year}"


def class_name(name: str) -> str:
    """What to call the class `name`, which `elva score` may have left empty."""
    return name or "Unnamed class"


def round_name(name: str) -> str:
    """What to call the round `name`, which `elva score` may have left empty."""
    return name or "Unnamed round"


def task_name(task: str) -> str:
    """What the app calls `task`."""
    return "meaning" if task == "definition" else task


FILTERS: dict[str, Callable[..., str]] = {
    "counted": count,
    "day": day,
    "task_name": task_name,
    "class_name": class_name,
    "round_name": round_name,
}
